// Ceilings and near walls face away from the camera, and so vanish by themselves. The work is in
// the far walls of near rooms, which would hide the floors beyond: each is cut off a little above
// the highest floor beside it.
#include "common/draw/cutaway.h"

static const double WALL_HEIGHT = 64;
static const double CLIFF_HEIGHT = 256; // a wall this far under a floor is kept to hold it up
enum { CELLS = 256, COLUMN_COUNT = CELLS * CELLS };

// Footholds sorted into columns.
typedef struct {
    Box bounds;
    int *starts; // of each cell's points
    Vec3 *points;
} Columns;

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
    const double offset = 7, world = 1 << 20; // an odd offset misses the edges of brushes
    const Box bounds = box_intersection(winding_bounds(polygon->winding),
                                        box_padded((Box){vec3(0, 0, 0), vec3(0, 0, 0)}, world));
    if (box_is_empty(bounds))
        return;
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

static int cell_along(const Columns *columns, Vec3 point, int axis) {
    const double part =
        (point.v[axis] - columns->bounds.mins.v[axis]) / (box_size(columns->bounds).v[axis] + 1);
    return (int)clamp_double(part * CELLS, 0, CELLS - 1);
}

static int cell_of(const Columns *columns, Vec3 point) {
    return cell_along(columns, point, 1) * CELLS + cell_along(columns, point, 0);
}

static Columns sort_into_columns(Arena *arena, Points points) {
    Columns columns = {box_empty(), NEW(arena, int, COLUMN_COUNT + 1),
                       NEW(arena, Vec3, points.count)};
    for (int i = 0; i < points.count; i++)
        columns.bounds = box_with_point(columns.bounds, points.at[i]);
    for (int i = 0; i < points.count; i++)
        columns.starts[cell_of(&columns, points.at[i])]++;
    for (int i = 0; i < COLUMN_COUNT; i++)
        columns.starts[i + 1] += columns.starts[i];
    for (int i = 0; i < points.count; i++)
        columns.points[--columns.starts[cell_of(&columns, points.at[i])]] = points.at[i];
    return columns;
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

// How high the polygon is kept, going by the footholds within `reach` of it.
static double cut_height(const Columns *columns, const Polygon *polygon, double reach) {
    const Box bounds = winding_bounds(polygon->winding), around = box_padded(bounds, reach);
    const bool is_floor = plane_is_floor(polygon->plane);
    const int left = cell_along(columns, around.mins, 0);
    const int right = cell_along(columns, around.maxs, 0);
    const int last_row = cell_along(columns, around.maxs, 1);
    double height = -HUGE_VAL, ledge = -HUGE_VAL;
    for (int row = cell_along(columns, around.mins, 1); row <= last_row; row++)
        for (int i = columns->starts[row * CELLS + left];
             i < columns->starts[row * CELLS + right + 1]; i++) {
            const Vec3 foot = columns->points[i];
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

Polygons cutaway_cut(Arena *arena, Polygons polygons, Points footholds, double spacing,
                     double top) {
    const Columns columns = sort_into_columns(arena, footholds);
    const double reach = 24 + spacing; // a player's half width, and some trim along the wall
    Polygons cut = {0};
    for (int i = 0; i < polygons.count; i++) {
        Polygon polygon = polygons.at[i];
        if (polygon.plane.normal.z < -0.1) // a ceiling, or a wall that leans in by over 6 degrees
            continue;
        const double height =
            footholds.count ? min_double(cut_height(&columns, &polygon, reach), top) : top;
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
