#include "vis/report/heatmap.h"

#include "common/sys/file.h"
#include "vis/report/drawing.h"

#define CUT_EPSILON 0.01 // far under a pixel

// A part of a floor, on its way down the tree.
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
        if (winding_split(arena, piece.winding, plane, CUT_EPSILON, &parts[0], &parts[1]) ==
            SIDE_ON)
            parts[0] = piece.winding;
        for (int side = 0; side < 2; side++)
            if (parts[side].count)
                ARRAY_PUSH(arena, &stack, (Piece){parts[side], node->children[side]});
    }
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
    note_scale(poster, least, range, WIDTH, base + 42);
    poster->line = base + 40;
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){"bars show the share of the floor"});
}

static void note_cost(Poster *poster, const Cost *cost) {
    poster_heading(poster, "Over the whole map");
    poster_row(poster, POSTER_FAINT_INK, 0, (const char *[3]){NULL, "faces", "entities"});
    note_figures(poster, "mean", 0, cost->faces.mean, cost->entities.mean);
    note_figures(poster, "95th percentile", 0, cost->faces.p95, cost->entities.p95);
    note_figures(poster, "worst", 0, cost->faces.worst, cost->entities.worst);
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
        note_figures(poster, coordinates_text(poster->arena, stand->eye), indent, load.faces,
                     load.entities);
        draw_badge(poster->notes, (Point){POSTER_MARGIN + 12, poster->line - 6}, pin.label,
                   pin.colour);
        if (is_shown)
            pins[shown++] = pin;
    }
    poster_pins(poster, camera, pins, shown);
}

void heatmap_draw(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                  const Cost *cost) {
    run_pass(run, "heat map");
    Polygons cut = drawing_cut(run->arena, bsp, survey, settings->below), painted = {0};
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
    const Camera camera = drawing_paint(run, settings, &poster, painted, cost->worst);
    note_legend(&poster, survey, cost);
    note_cost(&poster, cost);
    note_worst(&poster, &camera, cost, settings->below);
    drawing_save(run, settings, &poster);
}
