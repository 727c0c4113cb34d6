#include "csg/texture/texinfo.h"

#include "csg/map/projection.h"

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

static Projection usable_projection(const TextureSet *set, const MapBrush *brush, int side,
                                    const Miptex *texture, Vec3 normal) {
    Projection projection = brush->sides[side].projection;
    if (brush->sides[side].in_tiles)
        projection = (Projection){in_texels(projection.s, texture->width),
                                  in_texels(projection.t, texture->height)};
    if (projection_covers(projection, normal))
        return projection;
    log_warning(set->job->log, side_place(brush, side),
                "%s cannot lie on face %d, as an axis is perpendicular to the face or out of "
                "range, so it is aligned to the world; align it again",
                texture->name, side);
    return projection_standard(normal, PLAIN_ALIGNMENT, false);
}

int texinfo_find(TexinfoTable *table, const Scene *scene, const Brush *brush, int side,
                 const CsgFace *face) {
    TextureSet *set = &table->textures;
    const TextureRule *rule = side_rule(scene, brush, side);
    int *number = &table->numbers[brush->source->sides[side].texture];
    if (!*number)
        *number = texture_set_find(set, rule->name, side_place(brush->source, side)) + 1;

    const bool unlit = rule->flags & SIDE_UNLIT ||
                       (brush->treatment->unlit_liquids && matter_is_liquid(rule->matter));
    BspTexinfo texinfo = {.texture = *number - 1, .flags = unlit ? TEX_SPECIAL : 0};
    const Projection projection =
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
