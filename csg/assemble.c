// Gathers the clipped brushes into x.csg in file order, and numbers the texinfos that survive.
#include "csg/csg.h"

#include <string.h>

// A side of a brush, of which some face is left to be stored.
typedef struct {
    BspTexinfo texinfo; // its `texture` is still one of the map's
    int side, plane;
    bool is_settled; // its projection is usable, and does not depend on the texture's size
    int number;      // of its texinfo in the end
} ShownSide;

typedef ARRAY(ShownSide) ShownSides;

typedef struct {
    const CsgScene *scene;
    const ClippedBrush *drawn;
    CsgPackedBrush *packed;
    ShownSides *shown; // for each brush
    TextureSet *textures;
    int *texture_numbers; // for each of the map's textures, its index in the set plus one, or 0
    ARRAY(BspTexinfo) texinfos;
    HashTable lookup;
} Assembler;

// Editors leave noise such as 2e-16 where they mean 0, which would keep equal faces from merging.
static float tidy(double value) {
    return fabs(value) < 1e-9 ? 0 : (float)value;
}

static void store_projection(BspTexinfo *texinfo, const TextureProjection *projection) {
    for (int k = 0; k < 2; k++) {
        const TextureAxis *axis = k ? &projection->t : &projection->s;
        for (int i = 0; i < 3; i++)
            texinfo->axes[k][i] = tidy(axis->axis.v[i]);
        texinfo->axes[k][3] = tidy(axis->offset);
    }
}

static ShownSide show_side(const CsgScene *scene, const Brush *brush, int side, int plane) {
    const MapSide *source = &brush->source->sides[side];
    const TextureRule *rule = side_rule(scene, brush, side);
    const bool unlit = rule->flags & SURF_UNLIT ||
                       (brush->props->unlit_liquids && contents_are_liquid(rule->contents));
    ShownSide shown = {{.texture = source->texture, .flags = unlit ? TEX_SPECIAL : 0}, side, plane};
    shown.is_settled = !source->in_tiles &&
                       projection_covers(source->projection, scene->planes.planes.at[plane].normal);
    if (shown.is_settled)
        store_projection(&shown.texinfo, &source->projection);
    return shown;
}

// Leaves each stored face's `texinfo` an index into its brush's shown sides.
static void show_task(void *context, int index, Worker *worker) {
    const Assembler *assembler = context;
    const Brush *brush = &assembler->scene->brushes.at[index];
    const CsgFaces *faces = &assembler->drawn[index].faces;
    ShownSide *sides = NEW_RAW(&worker->scratch, ShownSide, faces->count);
    int count = 0;
    for (int i = 0; i < faces->count; i++) {
        CsgFace *face = &faces->at[i];
        if (face->texinfo < 0)
            continue;
        if (!count || sides[count - 1].side != face->texinfo) // a side's fragments come together
            sides[count++] = show_side(assembler->scene, brush, face->texinfo, face->plane);
        face->texinfo = count - 1;
    }
    assembler->shown[index] =
        (ShownSides){COPY(&worker->arena, ShownSide, sides, count), count, count};
}

static void read_textures_ahead(const Assembler *assembler, const Map *map) {
    Arena *arena = assembler->textures->job->arena;
    bool *listed = NEW(arena, bool, map->textures.count);
    Strings names = {0};
    for (int b = 0; b < assembler->scene->brushes.count; b++)
        for (int i = 0; i < assembler->shown[b].count; i++) {
            const int texture = assembler->shown[b].at[i].texinfo.texture;
            if (!listed[texture])
                ARRAY_PUSH(arena, &names, map->textures.at[texture]);
            listed[texture] = true;
        }
    texture_set_read_ahead(assembler->textures, names);
}

static TextureAxis in_texels(TextureAxis axis, int size) {
    return (TextureAxis){vec3_scale(axis.axis, size), axis.offset * size};
}

// A projection that is no use is replaced.
static TextureProjection usable_projection(const TextureSet *set, const MapBrush *brush, int side,
                                           const Miptex *texture, Vec3 normal) {
    TextureProjection projection = brush->sides[side].projection;
    if (brush->sides[side].in_tiles)
        projection = (TextureProjection){in_texels(projection.s, texture->width),
                                         in_texels(projection.t, texture->height)};
    if (projection_covers(projection, normal))
        return projection;
    log_warning(set->job->log, side_place(brush, side),
                "%s cannot lie on face %d, as an axis is perpendicular to the face or out of "
                "range, so it is aligned to the world; align it again",
                texture->name, side);
    return projection_standard(normal, PLAIN_ALIGNMENT, false);
}

static int texinfo_find(Assembler *assembler, const Brush *brush, const ShownSide *shown) {
    const CsgScene *scene = assembler->scene;
    TextureSet *set = assembler->textures;
    BspTexinfo texinfo = shown->texinfo;
    int *number = &assembler->texture_numbers[texinfo.texture];
    if (!*number)
        *number = texture_set_find(set, scene->textures[texinfo.texture].name,
                                   side_place(brush->source, shown->side)) +
                  1;
    texinfo.texture = *number - 1;
    if (!shown->is_settled) {
        const TextureProjection projection =
            usable_projection(set, brush->source, shown->side, &set->textures.at[texinfo.texture],
                              scene->planes.planes.at[shown->plane].normal);
        store_projection(&texinfo, &projection);
    }

    const uint64_t hash = hash_bytes(0, &texinfo, sizeof texinfo);
    for (HashProbe p = hash_probe(&assembler->lookup, hash); hash_next(&p);)
        if (!memcmp((const uint8_t *)&assembler->texinfos.at[p.index], (const uint8_t *)&texinfo,
                    sizeof texinfo))
            return p.index;
    hash_insert(set->job->arena, &assembler->lookup, hash, assembler->texinfos.count);
    return ARRAY_PUSH(set->job->arena, &assembler->texinfos, texinfo);
}

static void pack_task(void *context, int index, Worker *worker) {
    const Assembler *assembler = context;
    const ClippedBrush *drawn = &assembler->drawn[index];
    for (int i = 0; i < drawn->faces.count; i++) {
        CsgFace *face = &drawn->faces.at[i];
        if (face->texinfo >= 0)
            face->texinfo = assembler->shown[index].at[face->texinfo].number;
    }
    assembler->packed[index] = csg_brush_pack(worker, &drawn->volume, &drawn->faces);
}

// Gives the faces of hull 0 their texinfos, and packs them.
static void finish_drawn_hull(const Map *map, const CsgScene *scene, const ClippedBrush *drawn,
                              TextureSet *set, CsgPackedBrush *packed, CsgFile *file) {
    const CsgJob *job = set->job;
    const int count = scene->brushes.count;
    Assembler assembler = {scene,  drawn,
                           packed, NEW_RAW(job->arena, ShownSides, count),
                           set,    NEW(job->arena, int, map->textures.count)};
    brushes_each(job, count, show_task, &assembler);
    read_textures_ahead(&assembler, map);
    for (int b = 0; b < count; b++)
        for (int i = 0; i < assembler.shown[b].count; i++) {
            ShownSide *shown = &assembler.shown[b].at[i];
            shown->number = texinfo_find(&assembler, &scene->brushes.at[b], shown);
        }
    brushes_each(job, count, pack_task, &assembler);
    file->texinfos.at = assembler.texinfos.at;
    file->texinfos.count = file->texinfos.capacity = assembler.texinfos.count;
}

CsgFile csg_assemble(const Map *map, CsgScene *scene, const ClippedBrush *drawn, TextureSet *set,
                     CsgPackedBrush *const packed[MAX_HULLS]) {
    const CsgJob *job = set->job;
    const WadSources *wads = set->wads;
    Arena *arena = job->arena;
    CsgFile file = {.groups = scene->groups};
    memcpy(file.hull_boxes, job->hulls, sizeof file.hull_boxes);
    file.wide_format = job->options->wide_format || scene->needs_wide_format;
    if (file.wide_format && !job->options->wide_format)
        log_notice(job->log, NOWHERE, "the map reaches beyond +-%d, so it is BSP2", NARROW_REACH);

    finish_drawn_hull(map, scene, drawn, set, packed[0], &file);
    ARRAY_NEW(arena, &file.models, scene->models.count);
    for (int i = 0; i < scene->models.count; i++) {
        const BrushModel *model = &scene->models.at[i];
        file.models.at[i] = (CsgModel){model->entity, model->bounds};
        for (int hull = 0; hull < MAX_HULLS; hull++) {
            file.models.at[i].packed[hull].at = packed[hull] + model->first_brush;
            file.models.at[i].packed[hull].count = model->brush_count;
        }
    }
    texture_set_finish(set, &scene->entities.at[0]);
    file.textures = set->textures;
    file.entities = scene->entities;

    for (int i = 0; i < wads->count; i++)
        if (!wads->at[i].fault)
            ARRAY_PUSH(arena, &file.wads, platform_absolute_path(arena, wads->at[i].wad.path));
    for (int i = 0; i < job->search->folders.count; i++)
        ARRAY_PUSH(arena, &file.folders, platform_absolute_path(arena, job->search->folders.at[i]));
    ARRAY_PUSH(arena, &file.folders, platform_absolute_path(arena, job->search->map_folder));
    if (job->options->brush_list)
        ARRAY_PUSH(arena, &file.bspx, brush_list_lump(job, scene));
    return file;
}
