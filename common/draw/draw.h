// Pictures of maps: for a leak, for vis's report and for rad's preview. Each part below names the
// file that does its work.
#pragma once

#include "common/cli/log.h"
#include "common/format/bspquery.h"
#include "common/format/entities.h"
#include "common/game/game.h"
#include "common/sys/parallel.h"

// ---- image.c: pictures in memory, and flat shapes with smooth edges. Pixel (x, y) covers x to
// x + 1 and y to y + 1, from the top left. Whatever falls outside the picture is dropped.

// As a screen shows them, from 0 to 1. `a` is opacity.
typedef struct {
    float r, g, b, a;
} Colour;

typedef struct {
    double x, y;
} Point;

typedef struct {
    uint8_t *pixels; // RGB
    int width, height;
    size_t stride; // bytes from one row to the next
} Image;

static inline Colour colour_of_hex(uint32_t rgb) {
    return (Colour){(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255,
                    (float)(rgb & 255) / 255, 1};
}

static inline Colour colour_mix(Colour a, Colour b, float t) {
    return (Colour){a.r + (b.r - a.r) * t, a.g + (b.g - a.g) * t, a.b + (b.b - a.b) * t,
                    a.a + (b.a - a.a) * t};
}

static inline Colour colour_dimmed(Colour colour, float factor) {
    return (Colour){colour.r * factor, colour.g * factor, colour.b * factor, colour.a};
}

static inline Colour colour_faded(Colour colour, float opacity) {
    return (Colour){colour.r, colour.g, colour.b, opacity};
}

Image image_new(Arena *arena, int width, int height, Colour background);

// A rectangle within the picture, sharing its pixels.
Image image_part(Image image, int x, int y, int width, int height);

Colour image_get(Image image, int x, int y);
void image_blend(Image image, int x, int y, Colour colour);

void draw_rectangle(Image image, int x, int y, int width, int height, Colour colour);
void draw_line(Image image, Point a, Point b, double width, Colour colour); // with round ends
void draw_disc(Image image, Point centre, double radius, Colour colour);
void draw_ring(Image image, Point centre, double radius, double width, Colour colour);

double distance_to_segment(Point point, Point a, Point b);

// How much of a pixel a stroke covers, given how far the pixel's centre is from its middle line.
static inline float stroke_coverage(double distance, double width) {
    return (float)clamp_double(width / 2 + 0.5 - distance, 0, 1);
}

// ---- png.c: PNG files, of 8-bit RGB

Bytes png_write(Arena *arena, Image image);
void png_save(Log *log, const char *path, Image image);

// Appends a stream of RFC 1951. Working memory comes from `scratch`, which is not out's arena.
void deflate(Arena *scratch, Bytes input, Buffer *out);

// ---- font.c: text, in a font of pen strokes that serves at any size

typedef enum { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT } TextAlign; // by halves of the width

typedef struct {
    double size; // the height of a capital, in pixels
    Colour colour;
    TextAlign alignment;
    bool bold;
} TextStyle;

// `at` is on the baseline. A character beyond printable ASCII is shown as a question mark.
void draw_text(Image image, Point at, TextStyle style, const char *text);
double text_width(TextStyle style, const char *text);

// The text, cut short and ended with dots if it is wider than `width`.
const char *text_fitted(Arena *arena, TextStyle style, const char *text, double width);

// ---- render.c: convex polygons through a camera, in perspective or in parallel

typedef struct {
    Vec3 eye, right, down, forward;
    Point centre; // where `forward` meets the picture
    double scale; // pixels to a unit; in perspective, at a depth of 1
    bool perspective;
} Camera;

// Yaw turns from +x towards +y and pitch looks up. `field` is the angle from left to right.
Camera camera_perspective(Vec3 eye, double yaw, double pitch, double field, Image image);

// Shows all the points as large as will fit, `margin` pixels from the picture's edges.
Camera camera_parallel(const Vec3 *points, int count, double yaw, double pitch, Image image,
                       double margin);

// In perspective, the point must lie ahead of the eye.
Point camera_project(const Camera *camera, Vec3 point);

// The point at a depth, measured along `forward`, that lands on a place in the picture.
static inline Vec3 camera_unproject(const Camera *camera, Point at, double depth) {
    const double size = (camera->perspective ? depth : 1) / camera->scale;
    Vec3 point = vec3_step(camera->eye, camera->forward, depth);
    point = vec3_step(point, camera->right, (at.x - camera->centre.x) * size);
    return vec3_step(point, camera->down, (at.y - camera->centre.y) * size);
}

typedef enum {
    BLEND_OPAQUE,
    BLEND_ALPHA_TEST, // opaque wherever its colour is more than half so
    BLEND_ALPHA,      // mixed with what lies behind, by its opacity
    BLEND_ADDITIVE,   // brightens what lies behind
} BlendMode;

// Seen from the front only. Of two polygons on one plane, the later shows.
typedef struct {
    Winding winding;
    Plane plane;
    Colour colour; // unless there is a shader
    BlendMode blend;
    int tag; // the caller's own
} Polygon;

typedef ARRAY(Polygon) Polygons;

// The colour at a point of a polygon, where samples lie about `spacing` units apart. It is called
// on several threads at once.
typedef Colour (*Shader)(const void *context, const Polygon *polygon, Vec3 point, double spacing);

typedef struct {
    int samples;    // along each side of a pixel
    float outlines; // how much outlines and creases are darkened, from 0 to 1
    Shader shader;  // or null
    const void *context;
    float *depths; // null, or set for each pixel, row by row: infinite where nothing solid shows
} RenderStyle;

// Draws over what the image holds. It gives the same pixels on any number of threads.
void render(Worker *worker, Image image, const Camera *camera, Polygons polygons,
            RenderStyle style);

// ---- scenery.c: the faces of a BSP that a game would draw, where they stand when the map starts

typedef struct {
    int face;
    int entity;  // -1 for the world
    Vec3 origin; // how far the face was moved
} SceneryFace;

typedef struct {
    Polygons polygons; // each tagged with its index; the world's come first
    ARRAY(SceneryFace) faces;
} Scenery;

Scenery scenery_of_bsp(Arena *arena, Log *log, const Bsp *bsp, const Entities *entities);

// ---- cutaway.c: a level as an architect's model, without ceilings or near walls

typedef ARRAY(Vec3) Points;

// Of the squares that floors are sampled in: 16 units, or more where that would give millions.
double floor_spacing(Polygons polygons);

enum { FLOOR_SAMPLE_OFFSET = 7 }; // of the point in its square; an odd one misses brushes' edges

// Appends the point of each square that lies on a polygon, which is not upright.
void sample_from_above(Arena *arena, const Polygon *polygon, double spacing, Points *points);

// Keeps the floors that hold `floor_points`, which lie `spacing` apart, and what stands low around
// those. With no points it keeps all but the ceilings. Nothing above `top` is kept.
Polygons cutaway_cut(Arena *arena, Polygons polygons, Points floor_points, double spacing,
                     double top);

typedef struct {
    double yaw, pitch;
} ViewAngles;

// The diagonal from which most floor shows, in a picture of this shape.
ViewAngles cutaway_best_view(Worker *worker, Polygons cut, Image image);

// Frames all of the polygons.
Camera cutaway_camera(Polygons cut, ViewAngles view, Image image, double margin);

// Draws them with outlines and soft shadows; an open, level floor keeps its colour exactly.
// Blended polygons are glass. Returns the depth of each pixel.
const float *cutaway_draw(Arena *arena, Worker *worker, Image image, const Camera *camera,
                          Polygons cut);

// If that drawing hides a point on a floor, opens a round window onto it.
void cutaway_reveal(Arena *arena, Worker *worker, Image image, const Camera *camera, Polygons cut,
                    const float *depths, Vec3 floor);

// ---- poster.c: the page around a cutaway, with a title and a column of notes at its right

enum {
    POSTER_BACKGROUND = 0x14171f,
    POSTER_PANEL = 0x1d222d,
    POSTER_INK = 0xf2f4f8,
    POSTER_FAINT_INK = 0x9aa4b8,
    POSTER_WALL = 0x8d97ad,
    POSTER_MARGIN = 28,
};

typedef struct {
    Arena *arena;
    Image page;
    Image drawing, notes; // parts of the page
    double line;          // how far down the notes have come
} Poster;

Poster poster_new(Arena *arena, const char *title, const char *subtitle);

// Each adds a line to the notes. A row has up to three cells, which may be null: one at the left,
// `indent` from the margin, and two that end at the right.
void poster_heading(Poster *poster, const char *text);
void poster_row(Poster *poster, uint32_t ink, double indent, const char *const cells[3]);
void poster_key(Poster *poster, uint32_t colour, const char *meaning);

// A label in a disc.
void draw_badge(Image image, Point centre, const char *label, Colour colour);

typedef struct {
    Vec3 at;
    const char *label;
    Colour colour;
} Pin;

// Badges on stalks, which lean and grow so that none covers another or its foot.
void poster_pins(const Poster *poster, const Camera *camera, const Pin *pins, int count);

// The directions of x and y and a scale, in the drawing's corner.
void poster_axes(const Poster *poster, const Camera *camera);
