#include "vis/report/viewmap.h"

#include "common/base/bitset.h"
#include "common/draw/draw.h"
#include "common/sys/file.h"
#include "vis/report/drawing.h"

enum { SEEN = 0xffb84d, SEEN_WALL = 0xd9803a, UNSEEN = 0x3a4256, ACTOR = 0x4fe0ff };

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

// Colours the polygons by whether the PVS holds them, and gives those that it does.
static Polygons colour_seen(Arena *arena, const Survey *survey, const Viewpoint *view,
                            Polygons cut) {
    bool *is_sent = NEW(arena, bool, survey->entities.count);
    BITSET_EACH(actor, view->seen.actors, bitset_words(survey->actors.count))
        is_sent[survey->actors.at[actor].entity] = true;
    Polygons seen = {0};
    for (int i = 0; i < cut.count; i++) {
        const SceneryFace placed = survey->scenery.faces.at[cut.at[i].tag];
        const bool is_seen =
            placed.entity < 0 ? bitset_has(view->seen.faces, placed.face) : is_sent[placed.entity];
        const uint32_t colour = plane_is_floor(cut.at[i].plane) ? SEEN : SEEN_WALL;
        cut.at[i].colour = colour_of_hex(is_seen ? colour : UNSEEN);
        if (is_seen)
            ARRAY_PUSH(arena, &seen, cut.at[i]);
    }
    return seen;
}

static void dot_actors(const Poster *poster, const Camera *camera, const Survey *survey,
                       const Viewpoint *view, double below) {
    const double radius = 4.2, outlined_radius = 6; // in pixels
    BITSET_EACH(actor, view->seen.actors, bitset_words(survey->actors.count)) {
        const Vec3 centre = survey->actors.at[actor].centre;
        if (centre.z > below)
            continue;
        const Point at = camera_project(camera, centre);
        draw_disc(poster->drawing, at, outlined_radius, colour_of_hex(POSTER_BACKGROUND));
        draw_disc(poster->drawing, at, radius, colour_of_hex(ACTOR));
    }
}

void viewmap_draw(Run *run, const ReportSettings *settings, const Bsp *bsp, const Survey *survey,
                  const Viewpoint *view) {
    run_pass(run, "heat map");
    const Polygons cut = drawing_cut(run->arena, bsp, survey, settings->below);
    const Polygons seen = colour_seen(run->arena, survey, view, cut);
    Poster poster = poster_new(run->arena, path_name(run_input(run, ".bsp")),
                               text_print(run->arena, "What the PVS holds for an eye at  %s",
                                          coordinates_text(run->arena, view->at)));
    const Camera camera = drawing_paint(run, settings, &poster, cut, (Stands){0});
    cutaway_draw(run->arena, run->worker, poster.drawing, &camera, seen); // over what hides it
    dot_actors(&poster, &camera, survey, view, settings->below);
    poster_pins(&poster, &camera, &(Pin){view->at, "+", colour_of_hex(POSTER_INK)}, 1);
    note_viewpoint(&poster, bsp, survey, view);
    drawing_save(run, settings, &poster);
}
