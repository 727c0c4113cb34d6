// Gathers the clipped brushes into x.csg in file order, and numbers the texinfos that survive.
#include "csg/brush.h"

#include <string.h>

typedef struct {
    TextureSet *textures;
    ARRAY(BspTexinfo) texinfos;
    HashTable lookup;
    int *numbers; // for each of the map's textures, its index in the set plus one, or 0
} TexinfoTable;

// Editors leave noise such as 2e-16 where they mean 0, which would keep equal faces from merging.
static float tidy(double value) {
    return fabs(value) < 1e-9 ? 0 : (float)value;
}

static void store_axis(float stored[4], TextureAxis axis) {
    for (int i = 0; i < 3; i++)
        stored[i] = tidy(axis.axis.v[i]);
    stored[3] = tidy(axis.offset);
}

static TextureAxis in_texels(TextureAxis axis, int size) {
    return (TextureAxis){vec3_scale(axis.axis, size), axis.offset * size};
}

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

// The texinfo of a side, of which `face` is a part. A projection that is no use is replaced.
static int texinfo_find(TexinfoTable *table, const CsgScene *scene, const Brush *brush, int side,
                        const CsgFace *face) {
    TextureSet *set = table->textures;
    const TextureRule *rule = side_rule(scene, brush, side);
    int *number = &table->numbers[brush->source->sides[side].texture];
    if (!*number)
        *number = texture_set_find(set, rule->name, side_place(brush->source, side)) + 1;

    const bool unlit = rule->flags & SURF_UNLIT ||
                       (brush->props->unlit_liquids && contents_are_liquid(rule->contents));
    BspTexinfo texinfo = {.texture = *number - 1, .flags = unlit ? TEX_SPECIAL : 0};
    const TextureProjection projection =
        usable_projection(set, brush->source, side, &set->textures.at[texinfo.texture],
                          scene->planes.planes.at[face->plane].normal);
    store_axis(texinfo.axes[0], projection.s);
    store_axis(texinfo.axes[1], projection.t);

    const uint64_t hash = hash_bytes(0, &texinfo, sizeof texinfo);
    for (HashProbe p = hash_probe(&table->lookup, hash); hash_next(&p);)
        if (bytes_equal((Bytes){(const uint8_t *)&table->texinfos.at[p.index], sizeof texinfo},
                        (Bytes){(const uint8_t *)&texinfo, sizeof texinfo}))
            return p.index;
    hash_insert(set->job->arena, &table->lookup, hash, table->texinfos.count);
    return ARRAY_PUSH(set->job->arena, &table->texinfos, texinfo);
}

enum { LIST_VERSION = 1, LISTED_CLIP = -8 };

// Empty if the brush is not to be listed.
static int listed_contents(const Brush *brush) {
    if (!brush->hulls[0].count || brush->props->contents == CONTENTS_ILLUSIONARY)
        return CONTENTS_EMPTY;
    return brush->contents == CONTENTS_CLIP ? LISTED_CLIP : contents_as_stored(brush->contents);
}

static void write_vector(Buffer *out, Vec3 vector) {
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, (float)vector.v[axis]);
}

static int write_brush(Buffer *out, const Brush *brush) {
    write_vector(out, brush->hulls[0].bounds.mins);
    write_vector(out, brush->hulls[0].bounds.maxs);
    buffer_u16(out, (uint16_t)listed_contents(brush));
    const size_t count_at = out->size;
    buffer_u16(out, 0);
    int count = 0;
    for (int i = 0; i < brush->sides.count; i++) {
        const Plane plane = brush->sides.at[i].plane;
        if (box_side_of_normal(plane.normal) < 0) {
            write_vector(out, plane.normal);
            buffer_f32(out, (float)plane.dist);
            count++;
        }
    }
    store_u16(out->data + count_at, (uint16_t)count);
    return count;
}

// The BSPX lump with which FTE and others collide boxes of any size against the brushes.
// For each model: version 1, its number, and its counts of brushes and planes. For each brush: its
// bounds, contents and count of planes, and then the planes that its bounds do not imply.
static BspxLump brush_list_lump(const CsgJob *job, const CsgScene *scene) {
    Buffer out = {.arena = job->arena};
    for (int m = 0; m < scene->models.count; m++) {
        const BrushModel *model = &scene->models.at[m];
        buffer_u32(&out, LIST_VERSION);
        buffer_i32(&out, m);
        const size_t counts_at = out.size;
        buffer_extend(&out, 2 * sizeof(uint32_t));
        int brushes = 0, planes = 0;
        for (int i = 0; i < model->brush_count; i++) {
            const Brush *brush = &scene->brushes.at[model->first_brush + i];
            if (listed_contents(brush) != CONTENTS_EMPTY) {
                planes += write_brush(&out, brush);
                brushes++;
            }
        }
        store_u32(out.data + counts_at, (uint32_t)brushes);
        store_u32(out.data + counts_at + sizeof(uint32_t), (uint32_t)planes);
    }
    return (BspxLump){"BRUSHLIST", buffer_bytes(&out)};
}

static void add_faces(TexinfoTable *table, const CsgScene *scene, const Brush *brush,
                      const CsgFaces *own, CsgFaces *all) {
    int side = -1, texinfo = -1;
    for (int i = 0; i < own->count; i++) {
        CsgFace face = own->at[i];
        if (face.texinfo >= 0) {
            if (face.texinfo != side) { // the fragments of a side come together
                side = face.texinfo;
                texinfo = texinfo_find(table, scene, brush, side, &face);
            }
            face.texinfo = texinfo;
        }
        all->at[all->count++] = face;
    }
}

static CsgHull assemble_hull(Arena *arena, TexinfoTable *table, const CsgScene *scene,
                             const BrushModel *model, int hull, const ClippedBrush *clipped) {
    const int first = model->first_brush, end = first + model->brush_count;
    int face_count = 0;
    for (int i = first; i < end; i++)
        face_count += clipped[i * MAX_HULLS + hull].faces.count;
    CsgHull result = {{NEW_RAW(arena, CsgBrush, model->brush_count), 0, model->brush_count},
                      {NEW_RAW(arena, CsgFace, face_count), 0, face_count}};
    for (int i = first; i < end; i++) {
        const ClippedBrush *own = &clipped[i * MAX_HULLS + hull];
        if (own->volume.sides.count)
            result.brushes.at[result.brushes.count++] = own->volume;
        add_faces(table, scene, &scene->brushes.at[i], &own->faces, &result.faces);
    }
    return result;
}

CsgFile csg_assemble(const Map *map, CsgScene *scene, const ClippedBrush *clipped,
                     TextureSet *set) {
    const CsgJob *job = set->job;
    const WadSources *wads = set->wads;
    Arena *arena = job->arena;
    CsgFile file = {.planes = scene->planes.planes, .groups = scene->groups};
    memcpy(file.hull_boxes, job->hulls, sizeof file.hull_boxes);
    file.wide_format = job->options->wide_format || scene->needs_wide_format;
    if (file.wide_format && !job->options->wide_format)
        log_notice(job->log, NOWHERE, "the map reaches beyond +-%d, so it is BSP2", NARROW_REACH);

    TexinfoTable table = {set, .numbers = NEW(arena, int, map->textures.count)};
    ARRAY_NEW(arena, &file.models, scene->models.count);
    for (int i = 0; i < scene->models.count; i++) {
        const BrushModel *model = &scene->models.at[i];
        file.models.at[i] = (CsgModel){model->entity, model->bounds};
        for (int hull = 0; hull < MAX_HULLS; hull++)
            file.models.at[i].hulls[hull] =
                assemble_hull(arena, &table, scene, model, hull, clipped);
    }
    file.texinfos.at = table.texinfos.at;
    file.texinfos.count = file.texinfos.capacity = table.texinfos.count;
    texture_set_finish(set, &scene->entities.at[0]);
    file.texture_lump = texture_lump_write(arena, &set->textures);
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
