// Cuts a level open, and draws it from above one corner.
//
// Ceilings and near walls face away from the camera, and so vanish by themselves. The work is in
// the far walls of near rooms, which would hide the floors beyond: each is cut off a little above
// the highest floor beside it.
#include "common/draw/draw.h"

static const double WALL_HEIGHT = 64;
static const double CLIFF_HEIGHT = 256; // a wall this far under a floor is kept to hold it up
enum { CELLS = 256, CELL_COUNT = CELLS * CELLS };

// Floor points sorted into the cells of a grid.
typedef struct {
    Box bounds;
    int *starts; // of each cell's points
    Vec3 *points;
} FloorGrid;

double floor_spacing(Polygons polygons) {
    double area = 0, spacing = 16;
    for (int i = 0; i < polygons.count; i++) {
        const Vec3 size = box_size(winding_bounds(polygons.at[i].winding));
        if (plane_is_floor(polygons.at[i].plane))
            area += (size.x + spacing) * (size.y + spacing);
    }
    while (area > 1e6 * spacing * spacing && spacing < 1e60)
        spacing *= 2;
    return spacing;
}

// Whether a polygon, seen from above, holds a point.
static bool covers(const Polygon *polygon, double x, double y) {
    const Winding winding = polygon->winding;
    for (int i = 0, before = winding.count - 1; i < winding.count; before = i++) {
        const Vec3 a = winding.points[before], b = winding.points[i];
        if (((b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)) * polygon->plane.normal.z > 1e-3)
            return false;
    }
    return true;
}

void sample_from_above(Arena *arena, const Polygon *polygon, double spacing, Points *points) {
    const double offset = FLOOR_SAMPLE_OFFSET;
    const Box bounds = winding_bounds(polygon->winding);
    int first[2], last[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)ceil((bounds.mins.v[axis] - offset) / spacing);
        last[axis] = (int)floor((bounds.maxs.v[axis] - offset) / spacing);
    }
    for (int row = first[1]; row <= last[1]; row++)
        for (int column = first[0]; column <= last[0]; column++) {
            Vec3 point = vec3(column * spacing + offset, row * spacing + offset, 0);
            point.z = -plane_distance(polygon->plane, point) / polygon->plane.normal.z;
            if (covers(polygon, point.x, point.y))
                ARRAY_PUSH(arena, points, point);
        }
}

static int cell_along(const FloorGrid *grid, Vec3 point, int axis) {
    const double part =
        (point.v[axis] - grid->bounds.mins.v[axis]) / (box_size(grid->bounds).v[axis] + 1);
    return (int)clamp_double(part * CELLS, 0, CELLS - 1);
}

static int cell_of(const FloorGrid *grid, Vec3 point) {
    return cell_along(grid, point, 1) * CELLS + cell_along(grid, point, 0);
}

static FloorGrid sort_into_grid(Arena *arena, Points points) {
    FloorGrid grid = {box_empty(), NEW(arena, int, CELL_COUNT + 1), NEW(arena, Vec3, points.count)};
    for (int i = 0; i < points.count; i++)
        grid.bounds = box_with_point(grid.bounds, points.at[i]);
    for (int i = 0; i < points.count; i++)
        grid.starts[cell_of(&grid, points.at[i])]++;
    for (int i = 0; i < CELL_COUNT; i++)
        grid.starts[i + 1] += grid.starts[i];
    for (int i = 0; i < points.count; i++)
        grid.points[--grid.starts[cell_of(&grid, points.at[i])]] = points.at[i];
    return grid;
}

// Seen from above.
static bool is_beside(Winding wall, Vec3 point, double reach) {
    for (int i = 0, before = wall.count - 1; i < wall.count; before = i++) {
        const Point a = {wall.points[before].x, wall.points[before].y};
        const Point b = {wall.points[i].x, wall.points[i].y};
        if (distance_to_segment((Point){point.x, point.y}, a, b) <= reach)
            return true;
    }
    return false;
}

// How high the polygon is kept, going by the floor points within `reach` of it.
static double cut_height(const FloorGrid *grid, const Polygon *polygon, double reach) {
    const Box bounds = winding_bounds(polygon->winding), around = box_padded(bounds, reach);
    const bool is_floor = plane_is_floor(polygon->plane);
    const int left = cell_along(grid, around.mins, 0);
    const int right = cell_along(grid, around.maxs, 0);
    const int last_row = cell_along(grid, around.maxs, 1);
    double height = -HUGE_VAL, ledge = -HUGE_VAL;
    for (int row = cell_along(grid, around.mins, 1); row <= last_row; row++)
        for (int i = grid->starts[row * CELLS + left]; i < grid->starts[row * CELLS + right + 1];
             i++) {
            const Vec3 foot = grid->points[i];
            if (!box_holds(around, vec3(foot.x, foot.y, bounds.mins.z)) ||
                (!is_floor && !is_beside(polygon->winding, foot, reach)))
                continue;
            const bool is_before = plane_distance(polygon->plane, foot) > 0;
            if (is_floor ? foot.z <= around.maxs.z : is_before && foot.z < bounds.maxs.z)
                height = max_double(height, foot.z + WALL_HEIGHT);
            else if (!is_floor && !is_before && foot.z > bounds.maxs.z - 1 &&
                     foot.z < bounds.maxs.z + CLIFF_HEIGHT)
                ledge = max_double(ledge, foot.z);
        }
    return height > -HUGE_VAL ? max_double(height, ledge) : height;
}

Polygons cutaway_cut(Arena *arena, Polygons polygons, Points floor_points, double spacing,
                     double top) {
    const FloorGrid grid = sort_into_grid(arena, floor_points);
    const double reach = 24 + spacing; // a player's half width, and some trim along the wall
    Polygons cut = {0};
    for (int i = 0; i < polygons.count; i++) {
        Polygon polygon = polygons.at[i];
        if (polygon.plane.normal.z < -0.1) // a ceiling, or a wall that leans in by over 6 degrees
            continue;
        const double height =
            floor_points.count ? min_double(cut_height(&grid, &polygon, reach), top) : top;
        if (height == -HUGE_VAL)
            continue;
        if (height < HUGE_VAL)
            polygon.winding =
                winding_behind(arena, polygon.winding, (Plane){vec3(0, 0, 1), height}, 0.01);
        if (polygon.winding.count)
            ARRAY_PUSH(arena, &cut, polygon);
    }
    return cut;
}

// The shades, sizes and distances from here on were chosen by eye, for a drawing 1,200 pixels wide.
static const double PITCH = -50; // steeper than true isometry, to see into corridors
static const double SLAB_THICKNESS = 14;
static const float GLASS_OPACITY = 0.27f;
enum { WINDOW_RADIUS = 20 };

Camera cutaway_camera(Polygons cut, ViewAngles view, Image image, double margin) {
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

ViewAngles cutaway_best_view(Worker *worker, Polygons cut, Image image) {
    Arena arena = {0};
    ViewAngles best = {45, PITCH};
    double most = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        const ViewAngles view = {45 + 90 * quarter, PITCH};
        const Image trial = image_new(&arena, image.width / 4, image.height / 4, colour_of_hex(0));
        const Camera camera = cutaway_camera(cut, view, trial, 0);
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

enum { DEPTH_BORDER = 12, OCCLUSION_TAPS = 12, OCCLUSION_BLUR = 2 };

typedef struct {
    int step;    // to a neighbour, and backwards to the opposite one
    float limit; // the most that a difference in depth counts
} OcclusionTap;

// How much of what surrounds a pixel stands before it. The depths on its two sides are taken
// together, so that a flat surface counts for nothing however it slants.
static float ambient_occlusion(const float *depth, const OcclusionTap *taps) {
    float sum = 0;
    for (const OcclusionTap *tap = taps; tap < taps + OCCLUSION_TAPS; tap++) {
        const float one = min_float(depth[tap->step] - *depth, tap->limit);
        const float other = min_float(depth[-tap->step] - *depth, tap->limit);
        if (one + other < 0)
            sum += clamp_float(-(one + other) / tap->limit - 0.05f, 0, 1);
    }
    return sum / OCCLUSION_TAPS;
}

// The mean occlusion of the neighbours that lie at about a pixel's depth.
static float blurred_occlusion(Image image, const float *depths, const float *occlusion, int x,
                               int y, double scale) {
    const float own = depths[index_at(image, x, y)];
    float sum = 0, count = 0;
    for (int dy = -OCCLUSION_BLUR; dy <= OCCLUSION_BLUR; dy++)
        for (int dx = -OCCLUSION_BLUR; dx <= OCCLUSION_BLUR; dx++) {
            const int near = index_at(image, x + dx, y + dy);
            if (fabsf(depths[near] - own) * scale < 3 * OCCLUSION_BLUR) {
                sum += occlusion[near];
                count++;
            }
        }
    return sum > 0 ? sum / count : 0;
}

// Soft shadows in corners and under edges tell one storey from the next.
static void add_shadows(Arena *arena, Image image, const float *depths, double scale) {
    static const int offsets[OCCLUSION_TAPS][2] = {{2, 0},   {0, 2},  {3, 3},  {3, -3},
                                                   {6, 1},   {-1, 6}, {7, 5},  {5, -7},
                                                   {11, -2}, {2, 11}, {8, 12}, {12, -8}};
    const int width = image.width + 2 * DEPTH_BORDER, height = image.height + 2 * DEPTH_BORDER;
    OcclusionTap taps[OCCLUSION_TAPS];
    for (int i = 0; i < OCCLUSION_TAPS; i++) {
        const int dx = offsets[i][0], dy = offsets[i][1];
        taps[i] = (OcclusionTap){dy * width + dx, (float)(2 * sqrt(dx * dx + dy * dy) / scale)};
    }
    // The edges are repeated so far out that no tap needs a test.
    float *bordered = NEW_RAW(arena, float, width *height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            bordered[y * width + x] = depths[index_at(image, x - DEPTH_BORDER, y - DEPTH_BORDER)];

    float *occlusion = NEW(arena, float, image.width *image.height);
    bool *is_near_shadow = NEW(arena, bool, image.width *image.height);
    for (int y = 0, i = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++, i++) {
            if (depths[i] < HUGE_VALF)
                occlusion[i] = ambient_occlusion(
                    &bordered[(y + DEPTH_BORDER) * width + x + DEPTH_BORDER], taps);
            for (int dy = -OCCLUSION_BLUR; dy <= OCCLUSION_BLUR && occlusion[i] > 0; dy++)
                for (int dx = -OCCLUSION_BLUR; dx <= OCCLUSION_BLUR; dx++)
                    is_near_shadow[index_at(image, x + dx, y + dy)] = true;
        }
    for (int y = 0, i = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++, i++)
            if (is_near_shadow[i] && depths[i] < HUGE_VALF)
                image_blend(
                    image, x, y,
                    (Colour){.a = 0.5f * blurred_occlusion(image, depths, occlusion, x, y, scale)});
}

const float *cutaway_draw(Arena *arena, Worker *worker, Image image, const Camera *camera,
                          Polygons cut) {
    Polygons lit = {0};
    for (int i = 0; i < cut.count; i++)
        if (plane_is_floor(cut.at[i].plane) && cut.at[i].blend == BLEND_OPAQUE)
            add_slab(arena, &cut.at[i], &lit);
    for (int i = 0; i < cut.count; i++)
        ARRAY_PUSH(arena, &lit, cut.at[i]);
    for (int i = 0; i < lit.count; i++) {
        const Vec3 normal = lit.at[i].plane.normal;
        const double light = 0.76 + 0.24 * normal.z - 0.2 * vec3_dot(normal, camera->right);
        lit.at[i].colour = colour_dimmed(lit.at[i].colour, (float)light);
        lit.at[i].colour.a = lit.at[i].blend == BLEND_OPAQUE ? 1 : GLASS_OPACITY;
    }

    const int pixels = image.width * image.height;
    float *depths = NEW(arena, float, pixels);
    render(worker, image, camera, lit,
           (RenderStyle){.samples = 3, .outlines = 0.55f, .depths = depths});
    add_shadows(arena, image, depths, camera->scale);
    return depths;
}

void cutaway_reveal(Arena *arena, Worker *worker, Image image, const Camera *camera, Polygons cut,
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
    cutaway_draw(&scratch, worker, window, &shifted,
                 cutaway_cut(&scratch, cut, (Points){0}, 0, floor.z + 20));
    arena_free(&scratch);
    for (int row = -half; row < half; row++)
        for (int column = -half; column < half; column++)
            if (row * row + column * column < WINDOW_RADIUS * WINDOW_RADIUS)
                image_blend(image, x + column, y + row,
                            image_get(window, half + column, half + row));
    draw_ring(image, (Point){x + 0.5, y + 0.5}, WINDOW_RADIUS, 2, colour_of_hex(0xffffff));
}
