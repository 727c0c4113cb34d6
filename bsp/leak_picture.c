// x.leak.png: a cutaway of the map around a leak, with the path and the hole marked.
//
// A map that leaks has no inside, so the picture guesses one: a floor is indoors if there is
// something over it, with room to stand between.
#include "bsp/bsp.h"

enum { FLOOR = 0x4f6fa8, PATH = 0xff4d4d, HOLE = 0xffe14d, START = 0x5be08a, GHOST = 0xdde6ff };
static const double HEADROOM = 48;
static const double SURROUNDINGS = 384; // shown around the path
static const double HOLE_REACH = 96;    // whatever is this near the hole is shown, cut away or not

// Where a vertical line passes through a face.
typedef struct {
    Vec3 at;
    bool is_floor;
} ColumnHit;

static Polygons world_polygons(Arena *arena, const CsgFile *csg) {
    const CsgFaces faces = csg->models.at[0].hulls[0].faces;
    Polygons polygons = {0};
    for (int i = 0; i < faces.count; i++) {
        const CsgFace *face = &faces.at[i];
        const Plane plane = csg->planes.at[face->plane];
        const Colour colour = colour_of_hex(plane_is_floor(plane) ? FLOOR : POSTER_WALL);
        if (face->kind != FACE_HINT && face->kind != FACE_STEER)
            ARRAY_PUSH(arena, &polygons, (Polygon){face->winding, plane, colour});
    }
    return polygons;
}

static int by_column_then_height(const void *a, const void *b, const void *context) {
    (void)context;
    const Vec3 p = ((const ColumnHit *)a)->at, q = ((const ColumnHit *)b)->at;
    return p.x != q.x ? COMPARE(p.x, q.x) : p.y != q.y ? COMPARE(p.y, q.y) : COMPARE(p.z, q.z);
}

// Or all floors, if the map lacks its roof.
static Points indoor_floors(Arena *arena, Polygons polygons, double spacing) {
    ARRAY(ColumnHit) crossings = {0};
    Points points = {0}, all = {0}, indoors = {0};
    for (int i = 0; i < polygons.count; i++) {
        const Plane plane = polygons.at[i].plane;
        points.count = 0;
        if (plane_is_floor(plane) || plane.normal.z < -0.1)
            sample_from_above(arena, &polygons.at[i], spacing, &points);
        for (int k = 0; k < points.count; k++)
            ARRAY_PUSH(arena, &crossings, (ColumnHit){points.at[k], plane_is_floor(plane)});
    }
    sort_stable(arena, crossings.at, crossings.count, sizeof(ColumnHit), by_column_then_height,
                NULL);

    for (int i = 0, below = -1; i < crossings.count; i++) {
        const ColumnHit here = crossings.at[i];
        if (here.is_floor) {
            ARRAY_PUSH(arena, &all, here.at);
            below = i;
        } else if (below >= 0) {
            const Vec3 floor = crossings.at[below].at;
            if (floor.x == here.at.x && floor.y == here.at.y && here.at.z - floor.z >= HEADROOM)
                ARRAY_PUSH(arena, &indoors, floor);
            below = -1;
        }
    }
    return indoors.count > all.count / 8 ? indoors : all;
}

static Polygons within(Arena *arena, Polygons polygons, Box box) {
    Polygons inside = {0};
    for (int i = 0; i < polygons.count; i++) {
        Polygon polygon = polygons.at[i];
        polygon.winding = winding_in_box(arena, polygon.winding, box, 0.01);
        if (polygon.winding.count)
            ARRAY_PUSH(arena, &inside, polygon);
    }
    return inside;
}

// The path as far as the hole: beyond, it may run on to the edge of the world.
static Box path_bounds(const Leak *leak) {
    int nearest = 0;
    for (int i = 1; i < leak->path.count; i++)
        if (vec3_distance(leak->path.at[i], leak->hole) <
            vec3_distance(leak->path.at[nearest], leak->hole))
            nearest = i;
    Box bounds = box_with_point((Box){leak->hole, leak->hole}, leak->path.at[0]);
    for (int i = 1; i < nearest; i++)
        bounds = box_with_point(bounds, leak->path.at[i]);
    return bounds;
}

static void draw_path(Image image, const Camera *camera, const Leak *leak, double width) {
    for (int layer = 0; layer < 2; layer++)
        for (int i = 1; i < leak->path.count; i++)
            draw_line(image, camera_project(camera, leak->path.at[i - 1]),
                      camera_project(camera, leak->path.at[i]), layer ? width : width + 2.5,
                      colour_of_hex(layer ? PATH : POSTER_BACKGROUND));
    const Point hole = camera_project(camera, leak->hole);
    draw_ring(image, hole, 5 * width, width + 2.5, colour_of_hex(POSTER_BACKGROUND));
    draw_ring(image, hole, 5 * width, width, colour_of_hex(HOLE));
}

static void draw_close_up(Worker *worker, const Poster *poster, Polygons cut, Polygons by_hole,
                          ViewAngles view, const Leak *leak) {
    for (int i = 0; i < by_hole.count; i++) {
        Polygon ghost = by_hole.at[i];
        ghost.colour = colour_of_hex(GHOST);
        ghost.blend = BLEND_ALPHA;
        ARRAY_PUSH(poster->arena, &cut, ghost);
    }
    const Vec3 ends[] = {leak->path.at[0], leak->hole};
    ARRAY_PUSH(poster->arena, &cut, (Polygon){.winding = {ends, COUNT_OF(ends)}});
    const Camera camera = cutaway_camera(cut, view, poster->drawing, 2 * POSTER_MARGIN);
    cut.count--; // the ends are only to be in the frame
    cutaway_draw(poster->arena, worker, poster->drawing, &camera, cut);
    draw_path(poster->drawing, &camera, leak, 3);
    const Pin pins[] = {{ends[0], "1", colour_of_hex(START)}, {ends[1], "2", colour_of_hex(HOLE)}};
    poster_pins(poster, &camera, pins, COUNT_OF(pins));
    poster_axes(poster, &camera);
}

static void draw_overview(Worker *worker, Poster *poster, Polygons cut, ViewAngles view,
                          Leaks leaks) {
    poster_heading(poster,
                   leaks.count == 1
                       ? "The whole map"
                       : text_print(poster->arena, "The whole map, with %d leaks", leaks.count));
    const int side = poster->notes.width;
    const Image image = image_part(poster->notes, 0, (int)poster->line + 12, side, side);
    const Camera camera = cutaway_camera(cut, view, image, POSTER_MARGIN);
    cutaway_draw(poster->arena, worker, image, &camera, cut);
    for (int i = leaks.count - 1; i >= 0; i--)
        draw_path(image, &camera, &leaks.at[i], 2);
}

static void note_end(Poster *poster, const char *label, uint32_t colour, const char *what,
                     Vec3 at) {
    const double indent = 34;
    poster_row(poster, POSTER_INK, indent, (const char *[3]){what});
    draw_badge(poster->notes, (Point){POSTER_MARGIN + 12, poster->line - 6}, label,
               colour_of_hex(colour));
    poster_row(
        poster, POSTER_FAINT_INK, indent,
        (const char *[3]){text_print(poster->arena, "at  %.0f  %.0f  %.0f", VEC3_PARTS(at))});
}

static void note_leak(Poster *poster, const Leak *leak, const Entity *entity, int hull) {
    poster_heading(poster,
                   hull ? text_print(poster->arena, "The leak, in hull %d", hull) : "The leak");
    note_end(poster, "1", START,
             entity->place.line ? text_print(poster->arena, "%s, line %d", entity_class(entity),
                                             entity->place.line)
                                : text_print(poster->arena, "%s, entity %d", entity_class(entity),
                                             entity->place.entity),
             leak->path.at[0]);
    note_end(poster, "2", HOLE, "the hole", leak->hole);
    poster_key(poster, PATH, "the way out");
    poster_key(poster, GHOST, "brushes by the hole");
}

Image leak_picture(Arena *arena, Worker *worker, const char *title, const CsgFile *csg, Leaks leaks,
                   int hull) {
    const Leak *leak = &leaks.at[0];
    const Polygons world = world_polygons(arena, csg);
    const double spacing = floor_spacing(world);
    const Points floors = indoor_floors(arena, world, spacing);

    const Box route = path_bounds(leak);
    const Polygons nearby = within(arena, world, box_padded(route, SURROUNDINGS));
    const Polygons cut = cutaway_cut(arena, nearby, floors, spacing, route.maxs.z + HEADROOM);
    const Polygons by_hole =
        within(arena, nearby, box_padded((Box){leak->hole, leak->hole}, HOLE_REACH));

    Poster poster =
        poster_new(arena, title, "Close the hole with a world brush, or move the entity inside");
    const ViewAngles view = cutaway_best_view(worker, cut, poster.drawing);
    draw_close_up(worker, &poster, cut, by_hole, view, leak);
    note_leak(&poster, leak, &csg->entities.at[leak->entity], hull);
    draw_overview(worker, &poster, cutaway_cut(arena, world, floors, spacing, HUGE_VAL), view,
                  leaks);
    return poster.page;
}
