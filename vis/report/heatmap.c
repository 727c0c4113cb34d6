// The pictures of -heatmap, which show the map cut open: its floors coloured by the faces in view
// from them, or with -at what one point sees.
#include "vis/report/report.h"

#include "common/sys/file.h"

#define CUT_EPSILON 0.01 // far under a pixel

// The map without ceilings, sky, liquids or anything above `below`. Roofs are left as glass.
static Polygons drawing_cut(Arena *arena, const Bsp *bsp, const PlayArea *area, double below) {
    const Scenery *scenery = &area->scenery;
    const bool *is_roof = find_roofs(arena, area);
    int *roof_votes = NEW(arena, int, scenery->faces.count);
    Points footholds = {0};
    for (int i = 0; i < area->viewpoints.count; i++) {
        const Viewpoint *viewpoint = &area->viewpoints.at[i];
        roof_votes[viewpoint->polygon] += is_roof[i] ? 1 : -1;
        if (!is_roof[i] && viewpoint->floor.z <= below)
            ARRAY_PUSH(arena, &footholds, viewpoint->floor);
    }

    Polygons solid = {0}, roofs = {0};
    for (int i = 0; i < scenery->faces.count; i++) {
        const char *texture =
            bsp_face_texture(bsp, &bsp->faces.at[scenery->faces.at[i].face])->name;
        Polygons *list = roof_votes[i] > 0 ? &roofs : &solid;
        if (!game_texture_is_sky(texture) && !game_texture_is_liquid(area->game, texture))
            ARRAY_PUSH(arena, list, scenery->polygons.at[i]);
    }
    Polygons cut = cutaway_cut(arena, solid, footholds, area->spacing, below);
    roofs = cutaway_cut(arena, roofs, (Points){0}, 0, below);
    for (int i = 0; i < roofs.count; i++) {
        roofs.at[i].blend = BLEND_ALPHA;
        ARRAY_PUSH(arena, &cut, roofs.at[i]);
    }
    return cut;
}

// Draws the cut map on the poster. No floor in `marked` is left hidden under another.
static Camera drawing_paint(Worker *worker, const VisOptions *options, const Poster *poster,
                            Polygons cut, Viewpoints marked) {
    const ViewAngles view = isnan(options->yaw) ? cutaway_best_view(worker, cut, poster->drawing)
                                                : (ViewAngles){options->yaw, options->pitch};
    const Camera camera = cutaway_camera(cut, view, poster->drawing, POSTER_MARGIN);
    const float *depths = cutaway_draw(poster->arena, worker, poster->drawing, &camera, cut);
    for (int i = marked.count - 1; i >= 0; i--)
        if (marked.at[i].floor.z <= options->below)
            cutaway_reveal(poster->arena, worker, poster->drawing, &camera, cut, depths,
                           marked.at[i].floor);
    poster_axes(poster, &camera);
    return camera;
}

// A row of the margin, with two whole numbers.
static void note_figures(Poster *poster, const char *label, double indent, double first,
                         double second) {
    poster_row(poster, POSTER_INK, indent,
               (const char *[3]){label, text_print(poster->arena, "%.0f", first),
                                 text_print(poster->arena, "%.0f", second)});
}

static const char *coordinates_text(Arena *arena, Vec3 point) {
    return text_print(arena, "%.6g  %.6g  %.6g", VEC3_PARTS(point));
}

// Cold to hot, and ever lighter, so that it reads without colour vision too.
static Colour heat_colour(double heat) {
    static const uint32_t ramp[] = {0x27408f, 0x6a3fb5, 0xb83f9b, 0xf05a54, 0xfca035, 0xfff06a};
    const double place = clamp_double(heat, 0, 1) * (COUNT_OF(ramp) - 1);
    const int stop = min_int((int)place, COUNT_OF(ramp) - 2);
    return colour_mix(colour_of_hex(ramp[stop]), colour_of_hex(ramp[stop + 1]),
                      (float)(place - stop));
}

static Colour faces_colour(const MapCost *cost, int faces) {
    const int range = cost->faces.worst - cost->faces.least;
    return heat_colour(range ? (double)(faces - cost->faces.least) / range : 0.5);
}

typedef struct {
    Arena *arena;
    const MapCost *cost;
    Vec3 to_eye;
    Polygon floor;
    Polygons painted;
} FloorPainter;

static int paint_part(void *context, const Node *leaf, Winding part) {
    FloorPainter *painter = context;
    Polygon floor = painter->floor;
    floor.winding = winding_moved(painter->arena, part, vec3_neg(painter->to_eye));
    floor.colour = contents_are_opaque(leaf->contents.value)
                       ? colour_of_hex(POSTER_WALL)
                       : faces_colour(painter->cost, painter->cost->by_leaf[leaf->number].faces);
    ARRAY_PUSH(painter->arena, &painter->painted, floor);
    return 0;
}

// Cuts each floor where the eye above it passes from leaf to leaf, and colours the parts.
static Polygons paint_floors(Worker *worker, const CompiledMap *map, const MapCost *cost,
                             Polygons cut) {
    Arena *arena = &worker->arena;
    const Tree tree = tree_from_bsp(arena, &map->bsp, 0);
    FloorPainter painter = {arena, cost, vec3(0, 0, eye_above_floor(map->target.game) + 1)};
    const TreeFilter filter = {&worker->scratch, CUT_EPSILON, painter.to_eye, paint_part, &painter};
    for (int i = 0; i < cut.count; i++) {
        painter.floor = cut.at[i];
        painter.floor.colour = colour_of_hex(POSTER_WALL);
        if (plane_is_floor(cut.at[i].plane))
            tree_filter_winding(&filter, tree.root,
                                winding_moved(arena, cut.at[i].winding, painter.to_eye));
        else
            ARRAY_PUSH(arena, &painter.painted, painter.floor);
    }
    return painter.painted;
}

// A figure at each quarter of the colour scale, or fewer if some would be the same.
static void note_scale(Poster *poster, int least, int range, int width, int y) {
    static const TextAlign aligns[] = {ALIGN_LEFT, ALIGN_CENTRE, ALIGN_CENTRE, ALIGN_CENTRE,
                                       ALIGN_RIGHT};
    const int step = range >= 4 ? 1 : 4;
    for (int quarter = range ? 0 : 2; quarter <= 4; quarter += step)
        draw_text(poster->notes, (Point){POSTER_MARGIN + width * quarter / 4.0, y},
                  (TextStyle){12, colour_of_hex(POSTER_INK), aligns[quarter]},
                  text_print(poster->arena, "%.0f", least + range * (quarter / 4.0)));
}

// The colour scale, under a histogram of how much floor has each colour.
static void note_legend(Poster *poster, const PlayArea *area, const MapCost *cost) {
    enum { BARS = 27, BAR_WIDTH = 12, TALLEST = 72, WIDTH = BARS * BAR_WIDTH };
    const int least = cost->faces.least, range = cost->faces.worst - least;
    int counts[BARS] = {0}, most = 1;
    for (int i = 0; i < area->viewpoints.count; i++) {
        const int64_t above = cost->by_leaf[area->viewpoints.at[i].leaf].faces - least;
        const int bar = range ? min_int((int)(above * BARS / range), BARS - 1) : BARS / 2;
        most = max_int(most, ++counts[bar]);
    }

    poster_heading(poster, "Faces in view");
    const int base = (int)poster->line + 20 + TALLEST;
    for (int i = 0; i < BARS; i++) {
        const int height = (int)ceil((double)counts[i] * TALLEST / most);
        draw_rectangle(poster->notes, POSTER_MARGIN + i * BAR_WIDTH + 1, base - height,
                       BAR_WIDTH - 2, height, heat_colour((i + 0.5) / BARS));
    }
    for (int x = 0; x < WIDTH; x++)
        draw_rectangle(poster->notes, POSTER_MARGIN + x, base + 4, 1, 16,
                       heat_colour(range ? x / (WIDTH - 1.0) : 0.5));
    note_scale(poster, least, range, WIDTH, base + 42);
    poster->line = base + 40;
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){"bars show the share of the floor"});
}

static void note_cost(Poster *poster, const MapCost *cost) {
    poster_heading(poster, "Over the whole map");
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "faces", "entities"});
    note_figures(poster, "mean", 0, cost->faces.mean, cost->entities.mean);
    note_figures(poster, "95th percentile", 0, cost->faces.p95, cost->entities.p95);
    note_figures(poster, "worst", 0, cost->faces.worst, cost->entities.worst);
}

static void note_worst(Poster *poster, const Camera *camera, const MapCost *cost, double below) {
    const double indent = 34;
    poster_heading(poster, "Worst places");
    poster_row(poster, POSTER_FAINT_INK, indent, (const char *[3]){"x  y  z", "faces", "entities"});
    Pin pins[WORST_PLACES];
    int shown = 0;
    for (int i = 0; i < cost->worst.count; i++) {
        const Viewpoint *viewpoint = &cost->worst.at[i];
        const LeafCost here = cost->by_leaf[viewpoint->leaf];
        const bool is_shown = viewpoint->floor.z <= below;
        const Pin pin = {viewpoint->floor, text_print(poster->arena, "%d", i + 1),
                         colour_of_hex(is_shown ? POSTER_INK : POSTER_WALL)};
        note_figures(poster, coordinates_text(poster->arena, viewpoint->eye), indent, here.faces,
                     here.entities);
        draw_badge(poster->notes, (Point){POSTER_MARGIN + 12, poster->line - 6}, pin.label,
                   pin.colour);
        if (is_shown)
            pins[shown++] = pin;
    }
    poster_pins(poster, camera, pins, shown);
}

Image heatmap_of_cost(Worker *worker, const VisOptions *options, const CompiledMap *map,
                      const PlayArea *area, const MapCost *cost) {
    Arena *arena = &worker->arena;
    const Polygons painted =
        paint_floors(worker, map, cost, drawing_cut(arena, &map->bsp, area, options->below));
    Poster poster = poster_new(arena, path_name(map->path),
                               "Floors are coloured by how many faces the PVS holds for a player "
                               "who stands there");
    const Camera camera = drawing_paint(worker, options, &poster, painted, cost->worst);
    note_legend(&poster, area, cost);
    note_cost(&poster, cost);
    note_worst(&poster, &camera, cost, options->below);
    return poster.page;
}

enum { SEEN = 0xffb84d, SEEN_WALL = 0xd9803a, UNSEEN = 0x3a4256, SENT = 0x4fe0ff };

static void note_viewpoint(Poster *poster, const Bsp *bsp, const PlayArea *area,
                           const PointView *view) {
    enum { MOST_CLASSES = 16 };
    poster_heading(poster, "Key");
    poster_key(poster, SEEN, "in the PVS");
    poster_key(poster, UNSEEN, "hidden");
    poster_key(poster, SENT, "entity in the PVS");

    poster_heading(poster, text_print(poster->arena, "From leaf %d", view->leaf));
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "in view", "in all"});
    note_figures(poster, "leaves", 0, view->cost.leaves, bsp->models.at[0].visleafs);
    note_figures(poster, "faces", 0, view->cost.faces, bsp->models.at[0].face_count);
    note_figures(poster, "entities", 0, view->cost.entities, area->sent.count);

    if (view->classes.count)
        poster_heading(poster, "Commonest entities in view");
    for (int i = 0; i < min_int(view->classes.count, MOST_CLASSES); i++) {
        const ClassCount class = view->classes.at[i];
        poster_row(
            poster, POSTER_INK, 0,
            (const char *[3]){class.name, NULL, text_print(poster->arena, "%d", class.count)});
    }
}

// Colours the polygons by whether the PVS holds them, and gives those that it does.
static Polygons colour_seen(Arena *arena, const PlayArea *area, const PointView *view,
                            Polygons cut) {
    bool *is_sent = NEW(arena, bool, area->entities.count);
    BITSET_EACH(index, view->seen.sent, bitset_words(area->sent.count))
        is_sent[area->sent.at[index].entity] = true;
    Polygons seen = {0};
    for (int i = 0; i < cut.count; i++) {
        const SceneryFace placed = area->scenery.faces.at[cut.at[i].tag];
        const bool is_seen =
            placed.entity < 0 ? bitset_has(view->seen.faces, placed.face) : is_sent[placed.entity];
        const uint32_t colour = plane_is_floor(cut.at[i].plane) ? SEEN : SEEN_WALL;
        cut.at[i].colour = colour_of_hex(is_seen ? colour : UNSEEN);
        if (is_seen)
            ARRAY_PUSH(arena, &seen, cut.at[i]);
    }
    return seen;
}

static void dot_entities(const Poster *poster, const Camera *camera, const PlayArea *area,
                         const PointView *view, double below) {
    const double radius = 4.2, outlined_radius = 6; // in pixels
    BITSET_EACH(index, view->seen.sent, bitset_words(area->sent.count)) {
        const Vec3 centre = area->sent.at[index].centre;
        if (centre.z > below)
            continue;
        const Point at = camera_project(camera, centre);
        draw_disc(poster->drawing, at, outlined_radius, colour_of_hex(POSTER_BACKGROUND));
        draw_disc(poster->drawing, at, radius, colour_of_hex(SENT));
    }
}

Image heatmap_of_point(Worker *worker, const VisOptions *options, const CompiledMap *map,
                       const PlayArea *area, const PointView *view) {
    Arena *arena = &worker->arena;
    const Bsp *bsp = &map->bsp;
    const Polygons cut = drawing_cut(arena, bsp, area, options->below);
    const Polygons seen = colour_seen(arena, area, view, cut);
    Poster poster = poster_new(arena, path_name(map->path),
                               text_print(arena, "What the PVS holds for an eye at  %s",
                                          coordinates_text(arena, view->at)));
    const Camera camera = drawing_paint(worker, options, &poster, cut, (Viewpoints){0});
    cutaway_draw(arena, worker, poster.drawing, &camera, seen); // over what hides it
    dot_entities(&poster, &camera, area, view, options->below);
    poster_pins(&poster, &camera, &(Pin){view->at, "+", colour_of_hex(POSTER_INK)}, 1);
    note_viewpoint(&poster, bsp, area, view);
    return poster.page;
}
