#include "vis/report/drawing.h"

#include "common/draw/draw.h"
#include "vis/report/roofs.h"

Polygons drawing_cut(Arena *arena, const Bsp *bsp, const Survey *survey, double below) {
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
        roofs.at[i].blend = BLEND_ALPHA;
        ARRAY_PUSH(arena, &cut, roofs.at[i]);
    }
    return cut;
}

Camera drawing_paint(Run *run, const ReportSettings *settings, const Poster *poster, Polygons cut,
                     Stands marked) {
    const ViewAngles view = isnan(settings->yaw)
                                ? cutaway_best_view(run->worker, cut, poster->drawing)
                                : (ViewAngles){settings->yaw, settings->pitch};
    const Camera camera = cutaway_camera(cut, view, poster->drawing, POSTER_MARGIN);
    const float *depths = cutaway_draw(run->arena, run->worker, poster->drawing, &camera, cut);
    for (int i = marked.count - 1; i >= 0; i--)
        if (marked.at[i].floor.z <= settings->below)
            cutaway_reveal(run->arena, run->worker, poster->drawing, &camera, cut, depths,
                           marked.at[i].floor);
    poster_axes(poster, &camera);
    return camera;
}

void drawing_save(Run *run, const ReportSettings *settings, const Poster *poster) {
    png_save(run->log, settings->heatmap, poster->page);
    log_info(run->log, "wrote %s", settings->heatmap);
}

void note_figures(Poster *poster, const char *label, double indent, double first, double second) {
    poster_row(poster, POSTER_INK, indent,
               (const char *[3]){label, text_print(poster->arena, "%.0f", first),
                                 text_print(poster->arena, "%.0f", second)});
}

const char *coordinates_text(Arena *arena, Vec3 point) {
    return text_print(arena, "%.6g  %.6g  %.6g", VEC3_PARTS(point));
}
