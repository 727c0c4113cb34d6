// The picture is drawn in bands. Each finds the nearest polygon at every sample, shades only
// those, lays the see-through polygons on top from far to near, and averages.
#include "common/draw/render.h"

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
} Shape;

typedef ARRAY(Shape) Shapes;

typedef struct {
    Image image;
    Camera camera; // scaled to samples
    RenderStyle style;
    Shapes solid, see_through;
} Frame;

// Rows of samples, with one more above and below for the outlines.
typedef struct {
    const Frame *frame;
    int top, bottom, width;
    int *shapes;
    double *nearness;
    Colour *colours;
} Band;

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

static void add_shape(Arena *arena, Frame *frame, const Polygon *polygon) {
    const Camera *camera = &frame->camera;
    if (!faces_camera(camera, polygon->plane))
        return;
    const Plane near = {camera->forward, vec3_dot(camera->forward, camera->eye) + NEAR_PLANE};
    const Winding ahead = winding_behind(arena, polygon->winding, plane_flipped(near), 1e-6);
    if (ahead.count < 3)
        return;

    Point *corners = NEW_RAW(arena, Point, ahead.count);
    Shape shape = {polygon, corners, ahead.count, .top = HUGE_VAL, .bottom = -HUGE_VAL};
    for (int i = 0; i < ahead.count; i++) {
        corners[i] = camera_project(camera, ahead.points[i]);
        shape.top = min_double(shape.top, corners[i].y);
        shape.bottom = max_double(shape.bottom, corners[i].y);
        shape.depth += plane_distance(near, ahead.points[i]) / ahead.count;
    }
    const double far = 1024; // slopes taken over a long way keep their digits
    shape.nearness = nearness_on(camera, polygon->plane, (Point){0, 0});
    shape.per_x = (nearness_on(camera, polygon->plane, (Point){far, 0}) - shape.nearness) / far;
    shape.per_y = (nearness_on(camera, polygon->plane, (Point){0, far}) - shape.nearness) / far;
    Shapes *list = polygon->finish <= FINISH_MASKED ? &frame->solid : &frame->see_through;
    ARRAY_PUSH(arena, list, shape);
}

static double nearness_at(const Shape *shape, int x, int y) {
    return shape->nearness + shape->per_x * (x + 0.5) + shape->per_y * (y + 0.5);
}

// The samples of a row that a shape covers, from span[0] to before span[1].
static void find_span(const Shape *shape, int y, int width, int span[2]) {
    double left = HUGE_VAL, right = -HUGE_VAL;
    for (int i = 0, before = shape->count - 1; i < shape->count; before = i++) {
        // Taken from its upper end, an edge falls alike for the shapes on both of its sides.
        const bool falls = shape->corners[before].y < shape->corners[i].y;
        const Point a = shape->corners[falls ? before : i], b = shape->corners[falls ? i : before];
        if (a.y > y + 0.5 || b.y <= y + 0.5)
            continue;
        const double x = a.x + (b.x - a.x) * (y + 0.5 - a.y) / (b.y - a.y);
        left = min_double(left, x);
        right = max_double(right, x);
    }
    // Solid shapes overlap a little, which closes the cracks at T-junctions.
    const double overlap = shape->polygon->finish <= FINISH_MASKED ? 0.02 : 0;
    span[0] = (int)ceil(clamp_double(left - 0.5 - overlap, 0, width));
    span[1] = (int)ceil(clamp_double(right - 0.5 + overlap, 0, width));
}

static double depth_of(const Camera *camera, double nearness) {
    return camera->perspective ? 1 / max_double(nearness, 1e-9) : -nearness;
}

static Colour shade(const Frame *frame, const Shape *shape, int x, int y) {
    if (!frame->style.shader)
        return shape->polygon->colour;
    const Camera *camera = &frame->camera;
    const double depth = depth_of(camera, nearness_at(shape, x, y));
    const Vec3 point = camera_unproject(camera, (Point){x + 0.5, y + 0.5}, depth);

    // A slanted surface stretches the samples one way; the root is the mean of the two ways.
    const Plane plane = shape->polygon->plane;
    const double slant = camera->perspective ? plane_distance(plane, camera->eye) / depth
                                             : -vec3_dot(plane.normal, camera->forward);
    const double spacing = (camera->perspective ? depth : 1) / (camera->scale * sqrt(slant));
    return frame->style.shader(frame->style.context, shape->polygon, point, spacing);
}

static int sample_index(const Band *band, int x, int y) {
    return (y - band->top) * band->width + x;
}

static void draw_sample(const Band *band, const Shape *shape, int x, int y) {
    const int at = sample_index(band, x, y);
    const double nearness = nearness_at(shape, x, y);
    if (nearness + fabs(nearness) * 1e-6 < band->nearness[at])
        return;
    const Finish finish = shape->polygon->finish;
    if (finish == FINISH_OPAQUE ||
        (finish == FINISH_MASKED && shade(band->frame, shape, x, y).a > 0.5f)) {
        band->nearness[at] = nearness;
        band->shapes[at] = (int)(shape - band->frame->solid.at);
    } else if (finish != FINISH_MASKED) {
        const Colour over = shade(band->frame, shape, x, y), under = band->colours[at];
        const Colour sum = {under.r + over.r, under.g + over.g, under.b + over.b, 1};
        band->colours[at] = colour_mix(under, finish == FINISH_ADDED ? sum : over, over.a);
    }
}

static void draw_shapes(const Band *band, Shapes shapes) {
    for (const Shape *shape = shapes.at; shape && shape < shapes.at + shapes.count; shape++) {
        const int top = (int)floor(clamp_double(shape->top, band->top, band->bottom));
        const int bottom = (int)ceil(clamp_double(shape->bottom, band->top, band->bottom));
        for (int y = top; y < bottom; y++) {
            int span[2];
            find_span(shape, y, band->width, span);
            for (int x = span[0]; x < span[1]; x++)
                draw_sample(band, shape, x, y);
        }
    }
}

// How strong a line lies between a shape's sample and its neighbour at (x, y).
static float edge_strength(const Band *band, int own, int x, int y) {
    const int other = x < 0 || x >= band->width ? own : band->shapes[sample_index(band, x, y)];
    if (other == own)
        return 0;
    if (other == NOTHING)
        return 1;
    const Shape *a = &band->frame->solid.at[own], *b = &band->frame->solid.at[other];
    // Surfaces that meet differ here by no more than their slopes make over a sample or two.
    const double slopes = fabs(a->per_x) + fabs(a->per_y) + fabs(b->per_x) + fabs(b->per_y);
    if (fabs(nearness_at(a, x, y) - nearness_at(b, x, y)) > 2 * slopes)
        return 1;
    return vec3_dot(a->polygon->plane.normal, b->polygon->plane.normal) < 0.8 ? 0.5f : 0;
}

static Colour solid_colour(const Band *band, int x, int y) {
    const Frame *frame = band->frame;
    const int own = band->shapes[sample_index(band, x, y)];
    if (own == NOTHING)
        return image_get(frame->image, x / frame->style.samples, y / frame->style.samples);
    const Colour colour = shade(frame, &frame->solid.at[own], x, y);
    if (frame->style.ink <= 0)
        return colour;
    const float across =
        max_float(edge_strength(band, own, x - 1, y), edge_strength(band, own, x + 1, y));
    const float along =
        max_float(edge_strength(band, own, x, y - 1), edge_strength(band, own, x, y + 1));
    return colour_dimmed(colour, 1 - frame->style.ink * max_float(across, along));
}

static Colour mean_colour(const Band *band, int x, int y) {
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

static void draw_band(void *context, int index, Worker *worker) {
    const Frame *frame = context;
    const int samples = frame->style.samples;
    const int first = index * BAND_ROWS, last = min_int(first + BAND_ROWS, frame->image.height);
    Band band = {frame, first * samples - 1, last * samples + 1, frame->image.width * samples};
    const int count = (band.bottom - band.top) * band.width;
    band.shapes = NEW_RAW(&worker->scratch, int, count);
    band.nearness = NEW_RAW(&worker->scratch, double, count);
    band.colours = NEW(&worker->scratch, Colour, count);
    for (int i = 0; i < count; i++) {
        band.shapes[i] = NOTHING;
        band.nearness[i] = -HUGE_VAL;
    }

    draw_shapes(&band, frame->solid);
    for (int y = band.top + 1; y < band.bottom - 1; y++)
        for (int x = 0; x < band.width; x++)
            band.colours[sample_index(&band, x, y)] = solid_colour(&band, x, y);
    draw_shapes(&band, frame->see_through);
    for (int y = first; y < last; y++)
        for (int x = 0; x < frame->image.width; x++) {
            image_blend(frame->image, x, y, mean_colour(&band, x, y));
            const int middle =
                sample_index(&band, x * samples + samples / 2, y * samples + samples / 2);
            if (frame->style.depths)
                frame->style.depths[y * frame->image.width + x] =
                    band.shapes[middle] == NOTHING
                        ? HUGE_VALF
                        : (float)depth_of(&frame->camera, band.nearness[middle]);
        }
}

static int further_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const Shape *)b)->depth, ((const Shape *)a)->depth);
}

void render(Worker *worker, Image image, const Camera *camera, Polygons polygons,
            RenderStyle style) {
    Arena arena = {0};
    Frame frame = {image, *camera, style};
    frame.camera.scale *= style.samples;
    frame.camera.centre.x *= style.samples;
    frame.camera.centre.y *= style.samples;
    for (int i = 0; i < polygons.count; i++)
        add_shape(&arena, &frame, &polygons.at[i]);
    sort_stable(&arena, frame.see_through.at, frame.see_through.count, sizeof(Shape), further_first,
                NULL);
    parallel_for(worker, (image.height + BAND_ROWS - 1) / BAND_ROWS, draw_band, &frame);
    arena_free(&arena);
}
