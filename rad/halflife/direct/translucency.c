// info_translucent: a point takes a share of its light from a twin behind its face.
#include "rad/halflife/direct/shine.h"

Receivers backs_of(const Level *level, const Receivers *fronts) {
    Receivers backs = receivers_new(fronts->arena, fronts->count);
    for (int t = 0; t < fronts->count; t++) {
        const Facing *facing = &fronts->facings[t];
        receivers_next_tile(&backs);
        for (int i = 0; i < fronts->tiles[t].count; i++) {
            const int surface = facing->surface[i];
            const Vec3f point =
                vec3f_add(tile_point(&fronts->tiles[t], i), step_behind(level, surface));
            const int leaf = bsp_leaf_at(&level->scene->bsp, 0, vec3_widen(point));
            const bool takes_light =
                leaf > 0 && !is_black(material_of(level, surface)->translucency);
            // Without a normal it takes none, but keeps its entry.
            receivers_add(&backs, point,
                          takes_light ? vec3f_neg(facing_normal(facing, i)) : vec3f(0, 0, 0),
                          surface);
            if (takes_light)
                ARRAY_PUSH(backs.arena, &backs.leaves, leaf);
        }
    }
    return backs;
}

void mix_sides(const Level *level, const Receivers *receivers, Layers *front, Layers *back) {
    for (int i = 0; i < back->list.count; i++)
        layers_get(front, back->list.at[i].style);
    for (int l = 0; l < front->list.count; l++) {
        const Layer near = front->list.at[l], far = layers_get(back, near.style);
        for (int t = 0; t < receivers->count; t++)
            for (int i = 0; i < receivers->tiles[t].count; i++) {
                const Vec3f share =
                    material_of(level, receivers->facings[t].surface[i])->translucency;
                const int entry = t * TILE_POINTS + i;
                for (int c = 0; c < 3; c++)
                    near.rgb[c][entry] += share.v[c] * (far.rgb[c][entry] - near.rgb[c][entry]);
            }
    }
}

bool has_translucent_point(const Level *level, const Receivers *receivers) {
    for (int t = 0; t < receivers->count; t++)
        for (int i = 0; i < receivers->tiles[t].count; i++)
            if (!is_black(material_of(level, receivers->facings[t].surface[i])->translucency))
                return true;
    return false;
}
