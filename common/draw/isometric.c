// The shades, sizes and distances here were chosen by eye, for a drawing about 1,200 pixels wide.
#include "common/draw/isometric.h"

static const double PITCH = -50; // steeper than true isometry, to see into corridors
static const double SLAB_THICKNESS = 14;
static const float GLASS_OPACITY = 0.27f;
enum { WINDOW_RADIUS = 20 };

Camera isometric_camera(Polygons cut, View view, Image image, double margin) {
    Arena arena = {0};
    Points corners = {0};
    for (int i = 0; i < cut.count; i++)
        for (int k = 0; k < cut.at[i].winding.count; k++)
            ARRAY_PUSH(&arena, &corners, cut.at[i].winding.points[k]);
    const Camera camera =
        camera_parallel(corners.at, corners.count, view.yaw, view.pitch, image, margin);
    arena_free(&arena);
    return camera;
}

static Colour mark_floors(const void *context, const Polygon *polygon, Vec3 point, double spacing) {
    (void)context, (void)point, (void)spacing;
    return (Colour){plane_is_floor(polygon->plane), 0, 0, 1};
}

View isometric_best_view(Worker *worker, Polygons cut, Image image) {
    Arena arena = {0};
    View best = {45, PITCH};
    double most = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        const View view = {45 + 90 * quarter, PITCH};
        const Image trial = image_new(&arena, image.width / 4, image.height / 4, colour_of_hex(0));
        const Camera camera = isometric_camera(cut, view, trial, 0);
        render(worker, trial, &camera, cut, (RenderStyle){.samples = 1, .shader = mark_floors});
        double shown = 0;
        for (int y = 0; y < trial.height; y++)
            for (int x = 0; x < trial.width; x++)
                shown += image_get(trial, x, y).r;
        if (shown > most * 1.02) { // north stays nearly up unless another view is clearly better
            most = shown;
            best = view;
        }
    }
    arena_free(&arena);
    return best;
}

// Gives a floor sides. Those between two floors are hidden by them.
static void add_slab(Arena *arena, const Polygon *floor, Polygons *polygons) {
    const Vec3 drop = vec3(0, 0, -SLAB_THICKNESS);
    const Winding top = floor->winding;
    for (int i = 0, before = top.count - 1; i < top.count; before = i++) {
        const Vec3 a = top.points[before], b = top.points[i];
        const Vec3 corners[] = {b, a, vec3_add(a, drop), vec3_add(b, drop)};
        const Vec3 out = vec3_unit(vec3_cross(vec3_sub(b, a), drop));
        const Polygon side = {{COPY(arena, Vec3, corners, 4), 4},
                              {out, vec3_dot(out, a) - 0.25},
                              colour_dimmed(floor->colour, 0.75f)};
        ARRAY_PUSH(arena, polygons, side);
    }
}

static int index_at(Image image, int x, int y) {
    return clamp_int(y, 0, image.height - 1) * image.width + clamp_int(x, 0, image.width - 1);
}

// How much of what surrounds a pixel stands before it. The depths on its two sides are taken
// together, so that a flat surface counts for nothing however it slants.
static float enclosure(Image image, const float *depths, int x, int y, double scale) {
    static const int reaches[][2] = {{2, 0}, {0, 2},  {3, 3},   {3, -3}, {6, 1},  {-1, 6},
                                     {7, 5}, {5, -7}, {11, -2}, {2, 11}, {8, 12}, {12, -8}};
    const float own = depths[index_at(image, x, y)];
    float sum = 0;
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        const int dx = reaches[i][0], dy = reaches[i][1];
        const float limit = (float)(2 * sqrt(dx * dx + dy * dy) / scale);
        const float one = min_float(depths[index_at(image, x + dx, y + dy)] - own, limit);
        const float other = min_float(depths[index_at(image, x - dx, y - dy)] - own, limit);
        sum += clamp_float(-(one + other) / limit - 0.05f, 0, 1);
    }
    return sum / COUNT_OF(reaches);
}

// Soft shadows in corners and under edges tell one storey from the next. Each pixel's is smoothed
// with those of its neighbours at about its depth.
static void add_shadows(Arena *arena, Image image, const float *depths, double scale) {
    enum { BLUR = 2 };
    const int pixels = image.width * image.height;
    float *shadows = NEW(arena, float, pixels);
    for (int i = 0; i < pixels; i++)
        if (depths[i] < HUGE_VALF)
            shadows[i] = enclosure(image, depths, i % image.width, i / image.width, scale);
    for (int i = 0; i < pixels; i++) {
        const int x = i % image.width, y = i / image.width;
        float sum = 0, count = 0;
        for (int dy = -BLUR; dy <= BLUR && depths[i] < HUGE_VALF; dy++)
            for (int dx = -BLUR; dx <= BLUR; dx++) {
                const int near = index_at(image, x + dx, y + dy);
                if (fabsf(depths[near] - depths[i]) * scale < 3 * BLUR) {
                    sum += shadows[near];
                    count++;
                }
            }
        if (sum > 0)
            image_blend(image, x, y, (Colour){.a = 0.5f * sum / count});
    }
}

const float *isometric_draw(Arena *arena, Worker *worker, Image image, const Camera *camera,
                            Polygons cut) {
    Polygons lit = {0};
    for (int i = 0; i < cut.count; i++)
        if (plane_is_floor(cut.at[i].plane) && cut.at[i].finish == FINISH_OPAQUE)
            add_slab(arena, &cut.at[i], &lit);
    for (int i = 0; i < cut.count; i++)
        ARRAY_PUSH(arena, &lit, cut.at[i]);
    for (int i = 0; i < lit.count; i++) {
        const Vec3 normal = lit.at[i].plane.normal;
        const double light = 0.76 + 0.24 * normal.z - 0.2 * vec3_dot(normal, camera->right);
        lit.at[i].colour = colour_dimmed(lit.at[i].colour, (float)light);
        lit.at[i].colour.a = lit.at[i].finish == FINISH_OPAQUE ? 1 : GLASS_OPACITY;
    }

    const int pixels = image.width * image.height;
    float *depths = NEW(arena, float, pixels);
    render(worker, image, camera, lit, (RenderStyle){.samples = 3, .ink = 0.55f, .depths = depths});
    add_shadows(arena, image, depths, camera->scale);
    return depths;
}

void isometric_reveal(Arena *arena, Worker *worker, Image image, const Camera *camera, Polygons cut,
                      const float *depths, Vec3 floor) {
    const Point at = camera_project(camera, floor);
    const int x = (int)clamp_double(at.x, 0, image.width);
    const int y = (int)clamp_double(at.y, 0, image.height);
    const double depth = vec3_dot(vec3_sub(floor, camera->eye), camera->forward);
    if (depths[index_at(image, x, y)] > depth - 32 - 2 / camera->scale)
        return;

    const int half = WINDOW_RADIUS + 1;
    const Image window = image_new(arena, 2 * half, 2 * half, image_get(image, 0, 0));
    Camera shifted = *camera;
    shifted.centre = (Point){camera->centre.x + half - x, camera->centre.y + half - y};
    Arena scratch = {0};
    isometric_draw(&scratch, worker, window, &shifted,
                   cutaway_cut(&scratch, cut, (Points){0}, 0, floor.z + 20));
    arena_free(&scratch);
    for (int row = -half; row < half; row++)
        for (int column = -half; column < half; column++)
            if (row * row + column * column < WINDOW_RADIUS * WINDOW_RADIUS)
                image_blend(image, x + column, y + row,
                            image_get(window, half + column, half + row));
    draw_ring(image, (Point){x + 0.5, y + 0.5}, WINDOW_RADIUS, 2, colour_of_hex(0xffffff));
}
