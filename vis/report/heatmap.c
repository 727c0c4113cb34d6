#include "vis/report/heatmap.h"

#include "common/base/bitset.h"
#include "common/draw/isometric.h"
#include "common/draw/png.h"
#include "common/draw/poster.h"
#include "common/sys/file.h"
#include "vis/report/roofs.h"

enum { SEEN = 0xffb84d, SEEN_WALL = 0xd9803a, UNSEEN = 0x3a4256, ACTOR = 0x4fe0ff };

typedef struct {
    Winding winding;
    int child;
} Piece;

// Cold to hot, and ever lighter, so that it reads without colour vision too.
static Colour heat_colour(double heat) {
    static const uint32_t ramp[] = {0x27408f, 0x6a3fb5, 0xb83f9b, 0xf05a54, 0xfca035, 0xfff06a};
    const double place = clamp_double(heat, 0, 1) * (COUNT_OF(ramp) - 1);
    const int stop = min_int((int)place, COUNT_OF(ramp) - 2);
    return colour_mix(colour_of_hex(ramp[stop]), colour_of_hex(ramp[stop + 1]),
                      (float)(place - stop));
}

static Colour faces_colour(const Cost *cost, int faces) {
    const int range = cost->faces.worst - cost->faces.least;
    return heat_colour(range ? (double)(faces - cost->faces.least) / range : 0.5);
}

// Roofs are left as glass.
static Polygons cut_map(Arena *arena, const Bsp *bsp, const Survey *survey, double below) {
    const Scenery *scenery = &survey->scenery;
    const bool *is_roof = find_roofs(arena, survey);
    int *roof_votes = NEW(arena, int, scenery->faces.count);
    Points footholds = {0};
    for (int i = 0; i < survey->stands.count; i++) {
        const Stand *stand = &survey->stands.at[i];
        roof_votes[stand->polygon] += is_roof[i] ? 1 : -1;
        if (!is_roof[i] && stand->floor.z <= below)
            ARRAY_PUSH(arena, &footholds, stand->floor);
    }

    Polygons solid = {0}, roofs = {0};
    for (int i = 0; i < scenery->faces.count; i++) {
        const char *texture =
            bsp_face_texture(bsp, &bsp->faces.at[scenery->faces.at[i].face])->name;
        Polygons *list = roof_votes[i] > 0 ? &roofs : &solid;
        if (!game_texture_is_sky(texture) && !game_texture_is_liquid(survey->game, texture))
            ARRAY_PUSH(arena, list, scenery->polygons.at[i]);
    }
    Polygons cut = cutaway_cut(arena, solid, footholds, survey->spacing, below);
    roofs = cutaway_cut(arena, roofs, (Points){0}, 0, below);
    for (int i = 0; i < roofs.count; i++) {
        roofs.at[i].finish = FINISH_BLENDED;
        ARRAY_PUSH(arena, &cut, roofs.at[i]);
    }
    return cut;
}

// Cuts a floor where the eye above it passes from leaf to leaf, and colours the parts.
static void paint_floor(Arena *arena, const Bsp *bsp, const Cost *cost, double eye, Polygon floor,
                        Polygons *painted) {
    ARRAY(Piece) stack = {0};
    ARRAY_PUSH(arena, &stack, (Piece){floor.winding, bsp->models.at[0].heads[0]});
    while (stack.count) {
        const Piece piece = stack.at[--stack.count];
        if (piece.child < 0) {
            const int leaf = -1 - piece.child;
            const bool is_open = !contents_are_opaque(bsp->leaves.at[leaf].contents);
            floor.winding = piece.winding;
            floor.colour =
                is_open ? faces_colour(cost, cost->loads[leaf].faces) : colour_of_hex(POSTER_WALL);
            ARRAY_PUSH(arena, painted, floor);
            continue;
        }
        const BspNode *node = &bsp->nodes.at[piece.child];
        Plane plane = bsp_plane(bsp, node->plane);
        plane.dist -= plane.normal.z * eye;
        Winding parts[2];
        if (winding_split(arena, piece.winding, plane, 0.01, &parts[0], &parts[1]) == SIDE_ON)
            parts[0] = piece.winding;
        for (int side = 0; side < 2; side++)
            if (parts[side].count)
                ARRAY_PUSH(arena, &stack, (Piece){parts[side], node->children[side]});
    }
}

// No floor in `marked` is left hidden under another.
static Camera draw_map(Run *run, const ReportSettings *settings, const Poster *poster, Polygons cut,
                       Stands marked) {
    const View view = isnan(settings->yaw) ? isometric_best_view(run->worker, cut, poster->drawing)
                                           : (View){settings->yaw, settings->pitch};
    const Camera camera = isometric_camera(cut, view, poster->drawing, POSTER_MARGIN);
    const float *depths = isometric_draw(run->arena, run->worker, poster->drawing, &camera, cut);
    for (int i = marked.count - 1; i >= 0; i--)
        if (marked.at[i].floor.z <= settings->below)
            isometric_reveal(run->arena, run->worker, poster->drawing, &camera, cut, depths,
                             marked.at[i].floor);
    poster_axes(poster, &camera);
    return camera;
}

static void save(Run *run, const ReportSettings *settings, const Poster *poster) {
    png_save(run->log, settings->heatmap, poster->page);
    log_info(run->log, "wrote %s", settings->heatmap);
}

// The colour scale, under a histogram of how much floor has each colour.
static void note_legend(Poster *poster, const Survey *survey, const Cost *cost) {
    enum { BARS = 27, BAR_WIDTH = 12, TALLEST = 72, WIDTH = BARS * BAR_WIDTH };
    const int least = cost->faces.least, range = cost->faces.worst - least;
    int counts[BARS] = {0}, most = 1;
    for (int i = 0; i < survey->stands.count; i++) {
        const int64_t above = cost->loads[survey->stands.at[i].leaf].faces - least;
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
    const int step = range >= 4 ? 1 : 4; // no figure twice
    for (int i = range ? 0 : 2; i <= 4; i += step) {
        const Lettering lettering = {12, colour_of_hex(POSTER_INK),
                                     i == 0   ? ALIGN_LEFT
                                     : i == 4 ? ALIGN_RIGHT
                                              : ALIGN_CENTRE};
        draw_text(poster->notes, (Point){POSTER_MARGIN + WIDTH * i / 4.0, base + 42}, lettering,
                  text_print(poster->arena, "%.0f", least + range * (i / 4.0)));
    }
    poster->line = base + 40;
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){"bars show the share of the floor"});
}

static void note_figures(Poster *poster, const char *label, double indent, double first,
                         double second) {
    poster_row(poster, POSTER_INK, indent,
               (const char *[3]){label, text_print(poster->arena, "%.0f", first),
                                 text_print(poster->arena, "%.0f", second)});
}

static void note_cost(Poster *poster, const Cost *cost) {
    poster_heading(poster, "Over the whole map");
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "faces", "entities"});
    note_figures(poster, "mean", 0, cost->faces.mean, cost->entities.mean);
    note_figures(poster, "95th percentile", 0, cost->faces.p95, cost->entities.p95);
    note_figures(poster, "worst", 0, cost->faces.worst, cost->entities.worst);
}

static const char *coordinates(Arena *arena, Vec3 point) {
    return text_print(arena, "%.6g  %.6g  %.6g", VEC3_PARTS(point));
}

static void note_worst(Poster *poster, const Camera *camera, const Cost *cost, double below) {
    const double indent = 34;
    poster_heading(poster, "Worst places");
    poster_row(poster, POSTER_FAINT_INK, indent, (const char *[3]){"x  y  z", "faces", "entities"});
    Pin pins[WORST_PLACES];
    int shown = 0;
    for (int i = 0; i < cost->worst.count; i++) {
        const Stand *stand = &cost->worst.at[i];
        const Load load = cost->loads[stand->leaf];
        const bool is_shown = stand->floor.z <= below;
        const Pin pin = {stand->floor, text_print(poster->arena, "%d", i + 1),
                         colour_of_hex(is_shown ? POSTER_INK : POSTER_WALL)};
        note_figures(poster, coordinates(poster->arena, stand->eye), indent, load.faces,
                     load.entities);
        draw_badge(poster->notes, (Point){POSTER_MARGIN + 12, poster->line - 6}, pin.label,
                   pin.colour);
        if (is_shown)
            pins[shown++] = pin;
    }
    poster_pins(poster, camera, pins, shown);
}

void heatmap_of_cost(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                     const Cost *cost) {
    run_pass(run, "heat map");
    Polygons cut = cut_map(run->arena, bsp, survey, settings->below), painted = {0};
    for (int i = 0; i < cut.count; i++) {
        cut.at[i].colour = colour_of_hex(POSTER_WALL);
        if (plane_is_floor(cut.at[i].plane))
            paint_floor(run->arena, bsp, cost, eye_above_floor(survey->game) + 1, cut.at[i],
                        &painted);
        else
            ARRAY_PUSH(run->arena, &painted, cut.at[i]);
    }

    Poster poster = poster_new(run->arena, path_name(run_input(run, ".bsp")),
                               "Floors are coloured by how many faces the PVS holds for a player "
                               "who stands there");
    const Camera camera = draw_map(run, settings, &poster, painted, cost->worst);
    note_legend(&poster, survey, cost);
    note_cost(&poster, cost);
    note_worst(&poster, &camera, cost, settings->below);
    save(run, settings, &poster);
}

static void note_viewpoint(Poster *poster, const Bsp *bsp, const Survey *survey,
                           const Viewpoint *view) {
    enum { MOST_CLASSES = 16 };
    poster_heading(poster, "Key");
    poster_key(poster, SEEN, "in the PVS");
    poster_key(poster, UNSEEN, "hidden");
    poster_key(poster, ACTOR, "entity in the PVS");

    poster_heading(poster, text_print(poster->arena, "From leaf %d", view->leaf));
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "in view", "in all"});
    note_figures(poster, "leaves", 0, view->load.leaves, bsp->models.at[0].visleafs);
    note_figures(poster, "faces", 0, view->load.faces, bsp->models.at[0].face_count);
    note_figures(poster, "entities", 0, view->load.entities, survey->actors.count);

    if (view->classes.count)
        poster_heading(poster, "Commonest entities in view");
    for (int i = 0; i < min_int(view->classes.count, MOST_CLASSES); i++) {
        const ClassCount class = view->classes.at[i];
        poster_row(
            poster, POSTER_INK, 0,
            (const char *[3]){class.name, NULL, text_print(poster->arena, "%d", class.count)});
    }
}

void heatmap_of_viewpoint(Run *run, const ReportSettings *settings, const Bsp *bsp,
                          const Survey *survey, const Viewpoint *view) {
    run_pass(run, "heat map");
    bool *is_sent = NEW(run->arena, bool, survey->entities.count);
    const int actor_words = bitset_words(survey->actors.count);
    BITSET_EACH(actor, view->sight.actors, actor_words)
        is_sent[survey->actors.at[actor].entity] = true;
    const Polygons cut = cut_map(run->arena, bsp, survey, settings->below);
    Polygons seen = {0};
    for (int i = 0; i < cut.count; i++) {
        const SceneryFace placed = survey->scenery.faces.at[cut.at[i].tag];
        const bool is_seen =
            placed.entity < 0 ? bitset_has(view->sight.faces, placed.face) : is_sent[placed.entity];
        const uint32_t colour = plane_is_floor(cut.at[i].plane) ? SEEN : SEEN_WALL;
        cut.at[i].colour = colour_of_hex(is_seen ? colour : UNSEEN);
        if (is_seen)
            ARRAY_PUSH(run->arena, &seen, cut.at[i]);
    }

    Poster poster = poster_new(run->arena, path_name(run_input(run, ".bsp")),
                               text_print(run->arena, "What the PVS holds for an eye at  %s",
                                          coordinates(run->arena, view->at)));
    const Camera camera = draw_map(run, settings, &poster, cut, (Stands){0});
    isometric_draw(run->arena, run->worker, poster.drawing, &camera, seen); // over what hides it
    BITSET_EACH(actor, view->sight.actors, actor_words) {
        const Vec3 centre = survey->actors.at[actor].centre;
        if (centre.z > settings->below)
            continue;
        const Point at = camera_project(&camera, centre);
        draw_disc(poster.drawing, at, 6, colour_of_hex(POSTER_BACKGROUND));
        draw_disc(poster.drawing, at, 4.2, colour_of_hex(ACTOR));
    }
    poster_pins(&poster, &camera, &(Pin){view->at, "+", colour_of_hex(POSTER_INK)}, 1);
    note_viewpoint(&poster, bsp, survey, view);
    save(run, settings, &poster);
}
