#include "csg/assemble.h"

#include "csg/brush/brushlist.h"
#include "csg/texture/texinfo.h"

#include <string.h>

static void add_faces(TexinfoTable *table, const Scene *scene, const Brush *brush,
                      const CsgFaces *own, CsgFaces *all) {
    int side = -1, texinfo = -1;
    for (int i = 0; i < own->count; i++) {
        CsgFace face = own->at[i];
        if (face.texinfo >= 0) {
            if (face.texinfo != side) { // the pieces of a side come together
                side = face.texinfo;
                texinfo = texinfo_find(table, scene, brush, side, &face);
            }
            face.texinfo = texinfo;
        }
        all->at[all->count++] = face;
    }
}

static CsgHull assemble_hull(Arena *arena, TexinfoTable *table, const Scene *scene,
                             const Model *model, int hull, const Remains *remains) {
    const int first = model->first_brush, end = first + model->brush_count;
    int face_count = 0;
    for (int i = first; i < end; i++)
        face_count += remains[i * MAX_HULLS + hull].faces.count;
    CsgHull result = {{NEW_RAW(arena, CsgBrush, model->brush_count), 0, model->brush_count},
                      {NEW_RAW(arena, CsgFace, face_count), 0, face_count}};
    for (int i = first; i < end; i++) {
        const Remains *own = &remains[i * MAX_HULLS + hull];
        if (own->volume.sides.count)
            result.brushes.at[result.brushes.count++] = own->volume;
        add_faces(table, scene, &scene->brushes.at[i], &own->faces, &result.faces);
    }
    return result;
}

CsgFile csg_assemble(const Job *job, const Map *map, Scene *scene, Wads *wads,
                     const Remains *remains) {
    Arena *arena = job->arena;
    CsgFile file = {
        .target = run_target(job->run), .planes = scene->planes.planes, .groups = scene->groups};
    memcpy(file.hull_boxes, job->hulls, sizeof file.hull_boxes);
    file.wide_format = job->settings->wide_format || scene->needs_wide_format;
    if (file.wide_format && !job->settings->wide_format)
        log_notice(job->log, NOWHERE, "the map reaches beyond +-%d, so it is BSP2", NARROW_REACH);

    TexinfoTable table = {{job, wads}, .numbers = NEW(arena, int, map->textures.count)};
    ARRAY_NEW(arena, &file.models, scene->models.count);
    for (int i = 0; i < scene->models.count; i++) {
        const Model *model = &scene->models.at[i];
        file.models.at[i] = (CsgModel){model->entity, model->bounds};
        for (int hull = 0; hull < MAX_HULLS; hull++)
            file.models.at[i].hulls[hull] =
                assemble_hull(arena, &table, scene, model, hull, remains);
    }
    file.texinfos.at = table.texinfos.at;
    file.texinfos.count = file.texinfos.capacity = table.texinfos.count;
    texture_set_finish(&table.textures, &scene->entities.at[0]);
    file.texture_lump = texture_lump_write(arena, &table.textures.textures);
    file.entities = scene->entities;

    for (int i = 0; i < wads->count; i++)
        if (!wads->at[i].fault)
            ARRAY_PUSH(arena, &file.wads, platform_absolute_path(arena, wads->at[i].wad.path));
    if (job->settings->brush_list)
        ARRAY_PUSH(arena, &file.bspx, brush_list_lump(job, scene));

    run_tally(job->run, "textures", table.textures.textures.count, 0);
    run_tally(job->run, "brushes", scene->brushes.count, 0);
    return file;
}
