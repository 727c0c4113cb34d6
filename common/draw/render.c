// The renderer behind every picture of a map: a depth buffer, and a grid of samples in each pixel.
//
// The picture is drawn in bands. Each finds the nearest polygon at every sample, shades only
// those, lays the see-through polygons on top from far to near, and averages.
#include "common/draw/draw.h"

#include <string.h>

enum { BAND_ROWS = 8, NOTHING = -1 };
static const double NEAR_PLANE = 0.25;

// A polygon in the picture, measured in samples. Nearness is the depth negated, or in perspective
// its reciprocal: either way it is linear across the picture, and larger is nearer.
typedef struct {
    const Polygon *polygon;
    const Point *corners;
    int count;
    double top, bottom;
    double nearness, per_x, per_y;
    double depth; // of its middle
} ScreenPolygon;

typedef ARRAY(ScreenPolygon) ScreenPolygons;

typedef struct {
    Image image;
    Camera camera; // scaled to samples
    RenderStyle style;
    ScreenPolygons solid, blended;
} RenderFrame;

// Rows of samples, with one more above and below for the outlines.
typedef struct {
    const RenderFrame *frame;
    int top, bottom, width;
    int *polygons; // which of the solid ones is nearest
    double *nearness;
    Colour *colours;
} RenderBand;

static Camera camera_facing(double yaw, double pitch, Image image) {
    const Vec3 forward = vec3_of_angles(yaw, pitch), right = vec3_of_angles(yaw - 90, 0);
    return (Camera){.right = right,
                    .down = vec3_cross(forward, right),
                    .forward = forward,
                    .centre = {image.width / 2.0, image.height / 2.0}};
}

Camera camera_perspective(Vec3 eye, double yaw, double pitch, double field, Image image) {
    Camera camera = camera_facing(yaw, pitch, image);
    camera.eye = eye;
    camera.scale = camera.centre.x * cos_degrees(field / 2) / sin_degrees(field / 2);
    camera.perspective = true;
    return camera;
}

Camera camera_parallel(const Vec3 *points, int count, double yaw, double pitch, Image image,
                       double margin) {
    Camera camera = camera_facing(yaw, pitch, image);
    Box seen = count ? box_empty() : (Box){vec3(0, 0, 0), vec3(0, 0, 0)};
    for (int i = 0; i < count; i++)
        seen = box_with_point(seen, vec3(vec3_dot(points[i], camera.right),
                                         vec3_dot(points[i], camera.down),
                                         vec3_dot(points[i], camera.forward)));
    const Vec3 middle = box_centre(seen), size = box_size(box_padded(seen, 1));
    const double stand_back = 65536; // behind whatever else a map could hold
    camera.eye = vec3_add(vec3_scale(camera.right, middle.x), vec3_scale(camera.down, middle.y));
    camera.eye = vec3_step(camera.eye, camera.forward, seen.mins.z - stand_back);
    camera.scale =
        min_double((image.width - 2 * margin) / size.x, (image.height - 2 * margin) / size.y);
    return camera;
}

Point camera_project(const Camera *camera, Vec3 point) {
    const Vec3 to = vec3_sub(point, camera->eye);
    const double scale = camera->scale / (camera->perspective ? vec3_dot(to, camera->forward) : 1);
    return (Point){camera->centre.x + vec3_dot(to, camera->right) * scale,
                   camera->centre.y + vec3_dot(to, camera->down) * scale};
}

// Where the view through a sample meets a plane.
static double nearness_on(const Camera *camera, Plane plane, Point at) {
    const double start = plane_distance(plane, camera_unproject(camera, at, 0));
    const double fall = start - plane_distance(plane, camera_unproject(camera, at, 1));
    return camera->perspective ? fall / start : -start / fall;
}

static bool faces_camera(const Camera *camera, Plane plane) {
    return camera->perspective ? plane_distance(plane, camera->eye) > 1e-3
                               : vec3_dot(plane.normal, camera->forward) < -1e-3;
}

static void project_polygon(Arena *arena, RenderFrame *frame, const Polygon *polygon) {
    const Camera *camera = &frame->camera;
    if (!faces_camera(camera, polygon->plane))
        return;
    const Plane near = {camera->forward, vec3_dot(camera->forward, camera->eye) + NEAR_PLANE};
    const Winding ahead = winding_behind(arena, polygon->winding, plane_flipped(near), 1e-6);
    if (ahead.count < 3)
        return;

    Point *corners = NEW_RAW(arena, Point, ahead.count);
    ScreenPolygon projected = {polygon, corners, ahead.count, .top = HUGE_VAL, .bottom = -HUGE_VAL};
    for (int i = 0; i < ahead.count; i++) {
        corners[i] = camera_project(camera, ahead.points[i]);
        projected.top = min_double(projected.top, corners[i].y);
        projected.bottom = max_double(projected.bottom, corners[i].y);
        projected.depth += plane_distance(near, ahead.points[i]) / ahead.count;
    }
    const double far = 1024; // slopes taken over a long way keep their digits
    projected.nearness = nearness_on(camera, polygon->plane, (Point){0, 0});
    projected.per_x =
        (nearness_on(camera, polygon->plane, (Point){far, 0}) - projected.nearness) / far;
    projected.per_y =
        (nearness_on(camera, polygon->plane, (Point){0, far}) - projected.nearness) / far;
    ScreenPolygons *list = polygon->blend <= BLEND_ALPHA_TEST ? &frame->solid : &frame->blended;
    ARRAY_PUSH(arena, list, projected);
}

static double nearness_at(const ScreenPolygon *projected, int x, int y) {
    return projected->nearness + projected->per_x * (x + 0.5) + projected->per_y * (y + 0.5);
}

// The samples of a row that a polygon covers, from span[0] to before span[1].
static void find_span(const ScreenPolygon *projected, int y, int width, int span[2]) {
    double left = HUGE_VAL, right = -HUGE_VAL;
    for (int i = 0, before = projected->count - 1; i < projected->count; before = i++) {
        // Taken from its upper end, an edge falls alike for the polygons on both of its sides.
        const bool falls = projected->corners[before].y < projected->corners[i].y;
        const Point a = projected->corners[falls ? before : i],
                    b = projected->corners[falls ? i : before];
        if (a.y > y + 0.5 || b.y <= y + 0.5)
            continue;
        const double x = a.x + (b.x - a.x) * (y + 0.5 - a.y) / (b.y - a.y);
        left = min_double(left, x);
        right = max_double(right, x);
    }
    // Solid polygons overlap a little, which closes the cracks at T-junctions.
    const double overlap = projected->polygon->blend <= BLEND_ALPHA_TEST ? 0.02 : 0;
    span[0] = (int)ceil(clamp_double(left - 0.5 - overlap, 0, width));
    span[1] = (int)ceil(clamp_double(right - 0.5 + overlap, 0, width));
}

static double depth_of(const Camera *camera, double nearness) {
    return camera->perspective ? 1 / max_double(nearness, 1e-9) : -nearness;
}

static Colour shade(const RenderFrame *frame, const ScreenPolygon *projected, int x, int y) {
    if (!frame->style.shader)
        return projected->polygon->colour;
    const Camera *camera = &frame->camera;
    const double depth = depth_of(camera, nearness_at(projected, x, y));
    const Vec3 point = camera_unproject(camera, (Point){x + 0.5, y + 0.5}, depth);

    // A slanted surface stretches the samples one way; the root is the mean of the two ways.
    const Plane plane = projected->polygon->plane;
    const double slant = camera->perspective ? plane_distance(plane, camera->eye) / depth
                                             : -vec3_dot(plane.normal, camera->forward);
    const double spacing = (camera->perspective ? depth : 1) / (camera->scale * sqrt(slant));
    return frame->style.shader(frame->style.context, projected->polygon, point, spacing);
}

static int sample_index(const RenderBand *band, int x, int y) {
    return (y - band->top) * band->width + x;
}

static void draw_sample(const RenderBand *band, const ScreenPolygon *projected, int x, int y) {
    const int at = sample_index(band, x, y);
    const double nearness = nearness_at(projected, x, y);
    if (nearness + fabs(nearness) * 1e-6 < band->nearness[at])
        return;
    const BlendMode blend = projected->polygon->blend;
    if (blend == BLEND_OPAQUE ||
        (blend == BLEND_ALPHA_TEST && shade(band->frame, projected, x, y).a > 0.5f)) {
        band->nearness[at] = nearness;
        band->polygons[at] = (int)(projected - band->frame->solid.at);
    } else if (blend != BLEND_ALPHA_TEST) {
        const Colour over = shade(band->frame, projected, x, y), under = band->colours[at];
        const Colour sum = {under.r + over.r, under.g + over.g, under.b + over.b, 1};
        band->colours[at] = colour_mix(under, blend == BLEND_ADDITIVE ? sum : over, over.a);
    }
}

static void rasterise(const RenderBand *band, ScreenPolygons polygons) {
    ARRAY_EACH(const ScreenPolygon, projected, &polygons) {
        const int top = (int)floor(clamp_double(projected->top, band->top, band->bottom));
        const int bottom = (int)ceil(clamp_double(projected->bottom, band->top, band->bottom));
        for (int y = top; y < bottom; y++) {
            int span[2];
            find_span(projected, y, band->width, span);
            for (int x = span[0]; x < span[1]; x++)
                draw_sample(band, projected, x, y);
        }
    }
}

// How strong a line lies between a polygon's sample and its neighbour at (x, y).
static float edge_strength(const RenderBand *band, int own, int x, int y) {
    const int other = x < 0 || x >= band->width ? own : band->polygons[sample_index(band, x, y)];
    if (other == own)
        return 0;
    if (other == NOTHING)
        return 1;
    const ScreenPolygon *a = &band->frame->solid.at[own], *b = &band->frame->solid.at[other];
    // Surfaces that meet differ here by no more than their slopes make over a sample or two.
    const double slopes = fabs(a->per_x) + fabs(a->per_y) + fabs(b->per_x) + fabs(b->per_y);
    if (fabs(nearness_at(a, x, y) - nearness_at(b, x, y)) > 2 * slopes)
        return 1;
    return vec3_dot(a->polygon->plane.normal, b->polygon->plane.normal) < 0.8 ? 0.5f : 0;
}

static Colour solid_colour(const RenderBand *band, int x, int y) {
    const RenderFrame *frame = band->frame;
    const int own = band->polygons[sample_index(band, x, y)];
    if (own == NOTHING)
        return image_get(frame->image, x / frame->style.samples, y / frame->style.samples);
    const Colour colour = shade(frame, &frame->solid.at[own], x, y);
    if (frame->style.outlines <= 0)
        return colour;
    const float across =
        max_float(edge_strength(band, own, x - 1, y), edge_strength(band, own, x + 1, y));
    const float along =
        max_float(edge_strength(band, own, x, y - 1), edge_strength(band, own, x, y + 1));
    return colour_dimmed(colour, 1 - frame->style.outlines * max_float(across, along));
}

static Colour mean_colour(const RenderBand *band, int x, int y) {
    const int samples = band->frame->style.samples;
    Colour sum = {0, 0, 0, 1};
    for (int row = y * samples; row < (y + 1) * samples; row++)
        for (int column = x * samples; column < (x + 1) * samples; column++) {
            const Colour colour = band->colours[sample_index(band, column, row)];
            sum.r += min_float(colour.r, 1);
            sum.g += min_float(colour.g, 1);
            sum.b += min_float(colour.b, 1);
        }
    return colour_dimmed(sum, 1 / (float)(samples * samples));
}

// Without a shader, most pixels of a row need no colouring: one polygon, or none, fills the pixel,
// the one before it and the samples around both, and nothing see-through lies on top.
static void find_repeats(const RenderBand *band, int y, bool *repeats) {
    const int samples = band->frame->style.samples, width = band->width;
    const int *top = band->polygons + sample_index(band, 0, y * samples - 1);
    for (int pixel = 0, x = 1, run = 0; pixel + 1 < band->frame->image.width; pixel++) {
        for (; x <= (pixel + 1) * samples; x++) {
            bool is_alike = top[x] == top[x - 1];
            for (int k = 1; k < samples + 2; k++)
                is_alike &= top[k * width + x] == top[x];
            run = is_alike ? run + 1 : 0;
        }
        repeats[pixel] = run >= 2 * samples + 2;
    }
    for (int i = 0; i < band->frame->blended.count; i++) {
        const ScreenPolygon *over = &band->frame->blended.at[i];
        for (int row = y * samples; row < (y + 1) * samples; row++) {
            int span[2] = {0, 0};
            if (row + 1 > over->top && row < over->bottom)
                find_span(over, row, width, span);
            for (int x = span[0]; span[0] < span[1] && x < min_int(span[1] + samples, width); x++)
                repeats[x / samples] = false;
        }
    }
}

static void draw_band(void *context, int index, Worker *worker) {
    const RenderFrame *frame = context;
    const int samples = frame->style.samples;
    const int first = index * BAND_ROWS, last = min_int(first + BAND_ROWS, frame->image.height);
    RenderBand band = {frame, first * samples - 1, last * samples + 1,
                       frame->image.width * samples};
    const int count = (band.bottom - band.top) * band.width;
    band.polygons = NEW_RAW(&worker->scratch, int, count);
    band.nearness = NEW_RAW(&worker->scratch, double, count);
    band.colours = NEW(&worker->scratch, Colour, count);
    for (int i = 0; i < count; i++) {
        band.polygons[i] = NOTHING;
        band.nearness[i] = -HUGE_VAL;
    }

    rasterise(&band, frame->solid);
    const int width = frame->image.width;
    bool *repeats = NEW(&worker->scratch, bool, BAND_ROWS *width);
    for (int y = first; y < last; y++) {
        bool *row = repeats + (y - first) * width;
        if (!frame->style.shader)
            find_repeats(&band, y, row);
        for (int x = 0; x < width; x++)
            for (int k = 0; k < samples * samples && !row[x]; k++) {
                const int across = x * samples + k % samples, down = y * samples + k / samples;
                band.colours[sample_index(&band, across, down)] = solid_colour(&band, across, down);
            }
    }
    rasterise(&band, frame->blended);
    for (int y = first; y < last; y++)
        for (int x = 0; x < width; x++) {
            const int middle =
                sample_index(&band, x * samples + samples / 2, y * samples + samples / 2);
            const bool is_solid = band.polygons[middle] != NOTHING;
            uint8_t *pixel = frame->image.pixels + y * frame->image.stride + 3 * x;
            if (!repeats[(y - first) * width + x])
                image_blend(frame->image, x, y, mean_colour(&band, x, y));
            else if (is_solid)
                memcpy(pixel, pixel - 3, 3);
            if (frame->style.depths)
                frame->style.depths[y * width + x] =
                    is_solid ? (float)depth_of(&frame->camera, band.nearness[middle]) : HUGE_VALF;
        }
}

static int further_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const ScreenPolygon *)b)->depth, ((const ScreenPolygon *)a)->depth);
}

void render(Worker *worker, Image image, const Camera *camera, Polygons polygons,
            RenderStyle style) {
    Arena arena = {0};
    RenderFrame frame = {image, *camera, style};
    frame.camera.scale *= style.samples;
    frame.camera.centre.x *= style.samples;
    frame.camera.centre.y *= style.samples;
    for (int i = 0; i < polygons.count; i++)
        project_polygon(&arena, &frame, &polygons.at[i]);
    sort_stable(&arena, frame.blended.at, frame.blended.count, sizeof(ScreenPolygon), further_first,
                NULL);
    parallel_for(worker, (image.height + BAND_ROWS - 1) / BAND_ROWS, draw_band, &frame);
    arena_free(&arena);
}
