// The pictures of -heatmap, which show the map cut open: its floors coloured by the faces in view
// from them, or with -at what one point sees.
#include "vis/report/report.h"

#include "common/sys/file.h"

#define CUT_EPSILON 0.01 // far under a pixel

// The map where players can go, without ceilings, sky, liquids or anything above `below`.
static Polygons cut_open(Arena *arena, const Bsp *bsp, const PlayArea *area, double below) {
    const Scenery *scenery = &area->scenery;
    const Viewpoints places = area->reached;
    Points floor_points = {0};
    for (int i = 0; i < places.count; i++)
        if (places.at[i].floor.z <= below)
            ARRAY_PUSH(arena, &floor_points, places.at[i].floor);
    Polygons solid = {0};
    for (int i = 0; i < scenery->faces.count; i++) {
        const char *texture =
            bsp_face_texture(bsp, &bsp->faces.at[scenery->faces.at[i].face])->name;
        if (!game_texture_is_sky(texture) && !game_texture_is_liquid(area->game, texture))
            ARRAY_PUSH(arena, &solid, scenery->polygons.at[i]);
    }
    return cutaway_cut(arena, solid, floor_points, area->spacing, below);
}

static ViewAngles choose_view(Worker *worker, const VisOptions *options, Polygons cut,
                              Image image) {
    return isnan(options->yaw) ? cutaway_best_view(worker, cut, image)
                               : (ViewAngles){options->yaw, options->pitch};
}

// No floor in `marked` is left hidden under another.
static Camera draw_cut(Worker *worker, const Poster *poster, ViewAngles view, Polygons cut,
                       Viewpoints marked, double below) {
    const Camera camera = cutaway_camera(cut, view, poster->drawing, POSTER_MARGIN);
    const float *depths = cutaway_draw(poster->arena, worker, poster->drawing, &camera, cut);
    for (int i = marked.count - 1; i >= 0; i--)
        if (marked.at[i].floor.z <= below)
            cutaway_reveal(poster->arena, worker, poster->drawing, &camera, cut, depths,
                           marked.at[i].floor);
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

// The faces in view at the two ends of the colours.
typedef struct {
    int least, range;
} HeatScale;

static double heat_of(HeatScale scale, int faces) {
    return scale.range ? (double)(faces - scale.least) / scale.range : 0.5;
}

typedef struct {
    Arena *arena;
    const MapCost *cost;
    HeatScale scale;
    Vec3 to_eye;
    Polygon floor;
    Polygons painted;
} FloorPainter;

static int paint_part(void *context, const Node *leaf, Winding part) {
    FloorPainter *painter = context;
    Polygon floor = painter->floor;
    floor.winding = winding_moved(painter->arena, part, vec3_neg(painter->to_eye));
    floor.colour =
        contents_are_opaque(leaf->contents.value)
            ? colour_of_hex(POSTER_WALL)
            : heat_colour(heat_of(painter->scale, painter->cost->by_leaf[leaf->number].faces));
    ARRAY_PUSH(painter->arena, &painter->painted, floor);
    return 0;
}

// Cuts each floor where the eye above it passes from leaf to leaf, and colours the parts.
static Polygons paint_floors(Worker *worker, const Game *game, const MapCost *cost, HeatScale scale,
                             Polygons cut) {
    Arena *arena = &worker->arena;
    const Tree tree = tree_from_bsp(arena, cost->bsp, 0);
    FloorPainter painter = {arena, cost, scale, vec3(0, 0, eye_above_floor(game) + 1)};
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

// The colour scale, under a histogram of how much floor has each colour. Of two costs, the first's
// bars are grey, beside the second's.
static void note_legend(Poster *poster, HeatScale scale, const MapCost *costs, int count) {
    enum { BARS = 27, BAR_WIDTH = 12, TALLEST = 72, WIDTH = BARS * BAR_WIDTH };
    int counts[2][BARS] = {{0}}, most = 1;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < costs[k].places.count; i++) {
            const double heat = heat_of(scale, costs[k].by_leaf[costs[k].places.at[i].leaf].faces);
            most = max_int(most, ++counts[k][min_int((int)(heat * BARS), BARS - 1)]);
        }

    poster_heading(poster, "Faces in view");
    const int base = (int)poster->line + 20 + TALLEST, width = (BAR_WIDTH - 2) / count;
    for (int k = 0; k < count; k++)
        for (int i = 0; i < BARS; i++) {
            const int height = (int)ceil((double)counts[k][i] * TALLEST / most);
            draw_rectangle(poster->notes, POSTER_MARGIN + i * BAR_WIDTH + 1 + k * width,
                           base - height, width, height,
                           k == count - 1 ? heat_colour((i + 0.5) / BARS)
                                          : colour_of_hex(POSTER_WALL));
        }
    for (int x = 0; x < WIDTH; x++)
        draw_rectangle(poster->notes, POSTER_MARGIN + x, base + 4, 1, 16,
                       heat_colour(scale.range ? x / (WIDTH - 1.0) : 0.5));
    note_scale(poster, scale.least, scale.range, WIDTH, base + 42);
    poster->line = base + 40;
    poster_row(poster, POSTER_FAINT_INK, 0,
               (const char *[3]){count == 1 ? "bars show the share of the floor"
                                            : "share of the floor; grey is before"});
}

static const char *percent_text(Arena *arena, double percent) {
    return text_print(arena, "%.0f%%", percent);
}

static void note_cost(Poster *poster, Figures figures) {
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "faces", "entities"});
    note_figures(poster, "mean", 0, figures.faces.mean, figures.entities.mean);
    note_figures(poster, "95th percentile", 0, figures.faces.p95, figures.entities.p95);
    note_figures(poster, "worst", 0, figures.faces.worst, figures.entities.worst);
    poster_row(poster, POSTER_INK, 0,
               (const char *[3]){"other players sent", NULL,
                                 percent_text(poster->arena, figures.players_sent)});
}

static void note_change(Poster *poster, Figures before, Figures after) {
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "before", "after"});
    note_figures(poster, "faces, mean", 0, before.faces.mean, after.faces.mean);
    note_figures(poster, "95th percentile", 0, before.faces.p95, after.faces.p95);
    note_figures(poster, "worst", 0, before.faces.worst, after.faces.worst);
    note_figures(poster, "entities, mean", 0, before.entities.mean, after.entities.mean);
    poster_row(poster, POSTER_INK, 0,
               (const char *[3]){"other players sent",
                                 percent_text(poster->arena, before.players_sent),
                                 percent_text(poster->arena, after.players_sent)});
}

// Lists the first cost's worst places, and gives a pin for each that is not above the cut.
static int note_worst(Poster *poster, const MapCost *costs, int count, double below, Pin *pins) {
    const double indent = 34;
    poster_heading(poster, "Worst places");
    poster_row(poster, POSTER_FAINT_INK, indent,
               (const char *[3]){"x  y  z", count == 1 ? "faces" : "before",
                                 count == 1 ? "entities" : "after"});
    int shown = 0;
    for (int i = 0; i < costs[0].worst.count; i++) {
        const Viewpoint *viewpoint = &costs[0].worst.at[i];
        const LeafCost here = costs[0].by_leaf[viewpoint->leaf];
        const int second =
            count == 1 ? here.entities
                       : costs[1].by_leaf[bsp_leaf_at(costs[1].bsp, 0, viewpoint->eye)].faces;
        const bool is_shown = viewpoint->floor.z <= below;
        const Pin pin = {viewpoint->floor, text_print(poster->arena, "%d", i + 1),
                         colour_of_hex(is_shown ? POSTER_INK : POSTER_WALL)};
        note_figures(poster, coordinates_text(poster->arena, viewpoint->eye), indent, here.faces,
                     second);
        draw_badge(poster->notes, (Point){POSTER_MARGIN + 12, poster->line - 6}, pin.label,
                   pin.colour);
        if (is_shown)
            pins[shown++] = pin;
    }
    return shown;
}

// One of two panels, side by side or one above the other, whichever shows the map larger.
static Image half_of(Image image, int index, Polygons cut, ViewAngles view) {
    const Image beside =
        image_part(image, index * (image.width / 2), 0, image.width / 2, image.height);
    const Image above =
        image_part(image, 0, index * (image.height / 2), image.width, image.height / 2);
    return cutaway_camera(cut, view, beside, POSTER_MARGIN).scale >
                   cutaway_camera(cut, view, above, POSTER_MARGIN).scale
               ? beside
               : above;
}

Image heatmap_of_cost(Worker *worker, const VisOptions *options, const CompiledMap *map,
                      const PlayArea *area, const MapCost *costs, int count) {
    Arena *arena = &worker->arena;
    const Figures first = costs[0].figures, last = costs[count - 1].figures;
    const int least = min_int(first.faces.least, last.faces.least);
    const HeatScale scale = {least, max_int(first.faces.worst, last.faces.worst) - least};
    Poster poster = poster_new(arena, path_name(map->path),
                               "Floors are coloured by how many faces the PVS holds for a player "
                               "who stands there");
    note_legend(&poster, scale, costs, count);
    poster_heading(&poster, "Where players can go");
    if (count == 1)
        note_cost(&poster, first);
    else
        note_change(&poster, first, last);
    Pin pins[WORST_PLACES];
    const int pin_count = note_worst(&poster, costs, count, options->below, pins);

    const Polygons cut = cut_open(arena, &map->bsp, area, options->below);
    const ViewAngles view = choose_view(worker, options, cut, poster.drawing);
    for (int i = 0; i < count; i++) {
        Poster panel = poster;
        panel.drawing = count == 1 ? poster.drawing : half_of(poster.drawing, i, cut, view);
        const Polygons painted = paint_floors(worker, area->game, &costs[i], scale, cut);
        const Camera camera =
            draw_cut(worker, &panel, view, painted, costs[0].worst, options->below);
        poster_pins(&panel, &camera, pins, pin_count);
        if (count > 1)
            draw_text(panel.drawing, (Point){POSTER_MARGIN, 40},
                      (TextStyle){18, colour_of_hex(POSTER_INK), .bold = true},
                      i ? "Tightened" : "Before");
        if (i == count - 1)
            poster_axes(&panel, &camera);
    }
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
        const Vec3 centre = box_centre(area->sent.at[index].box);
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
    const Polygons cut = cut_open(arena, bsp, area, options->below);
    const Polygons seen = colour_seen(arena, area, view, cut);
    Poster poster = poster_new(arena, path_name(map->path),
                               text_print(arena, "What the PVS holds for an eye at  %s",
                                          coordinates_text(arena, view->at)));
    const Camera camera =
        draw_cut(worker, &poster, choose_view(worker, options, cut, poster.drawing), cut,
                 (Viewpoints){0}, options->below);
    poster_axes(&poster, &camera);
    cutaway_draw(arena, worker, poster.drawing, &camera, seen); // over what hides it
    dot_entities(&poster, &camera, area, view, options->below);
    poster_pins(&poster, &camera, &(Pin){view->at, "+", colour_of_hex(POSTER_INK)}, 1);
    note_viewpoint(&poster, bsp, area, view);
    return poster.page;
}
