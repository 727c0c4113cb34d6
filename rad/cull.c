// Which of many lights can reach some samples, by the PVS and by each light's range.
#include "common/base/bitset.h"
#include "rad/lights.h"

// A root, as one of the places that it shines from lists it.
typedef struct {
    Vec3f origin;
    float range;
    int root;
    int home; // a leaf's bit in a PVS; or after those, the sky, and then everywhere
} LightReach;

typedef ARRAY(LightReach) LightReaches;

struct LightIndex {
    LightReach *reaches; // home i has reaches[firsts[i]] up to reaches[firsts[i + 1]]
    int *firsts;
    uint64_t *leaves; // that have any, as in a PVS
    Box *boxes;       // for each word of those, all that its lights reach
    int leaf_count;
    unsigned effects;
};

float light_range(const Light *light) {
    if (light->kind == LIGHT_EMITTER)
        return 1 / max_float(sqrtf(light->gate) * light->fade, 1 / ENDLESS);
    if (light->kind == LIGHT_SUN)
        return ENDLESS;
    const float ratio = light->level / max_float(light->gate, 1e-9f);
    const float fade = max_float(light->fade, 1e-9f);
    switch (light->falloff) {
    case FALLOFF_LINEAR:
        return light->level / fade;
    case FALLOFF_INVERSE:
        return min_float(FALLOFF_UNIT * ratio / fade, ENDLESS);
    case FALLOFF_SQUARE:
    case FALLOFF_SOFT_SQUARE:
        return min_float(FALLOFF_UNIT * sqrtf(ratio) / fade, ENDLESS);
    default:
        return ENDLESS;
    }
}

static void find_homes(Arena *scratch, const Scene *scene, const LightSet *set, const Light *light,
                       Ints *homes) {
    const int sky = scene->bsp.models.at[0].visleafs, everywhere = sky + 1;
    for (int i = 0; i < light->count; i++)
        find_homes(scratch, scene, set, &set->lights.at[light->first + i], homes);
    const bool is_walled_in = light->leaf == 0 && scene->rules->shadows == SHADOWS_FROM_CONTENTS;
    if (light->count || is_walled_in ||
        (light->kind == LIGHT_SUN && !tracer_has_sky(scene->tracer)))
        return;
    if (pvs_covers(scene, light->leaf))
        ints_add_once(scratch, homes, light->leaf - 1);
    else
        ints_add_once(scratch, homes, light->leaf == SKY_LEAVES ? sky : everywhere);
}

static LightReaches find_reaches(Arena *scratch, const Scene *scene, const LightSet *set) {
    LightReaches reaches = {0};
    Ints homes = {0};
    for (int root = 0; root < set->roots.count; root++) {
        const Light *light = &set->lights.at[set->roots.at[root]];
        if (light_can_delegate(scene, light))
            continue;
        homes.count = 0;
        find_homes(scratch, scene, set, light, &homes);
        for (int i = 0; i < homes.count; i++)
            ARRAY_PUSH(scratch, &reaches,
                       (LightReach){light->origin, light_range(light), root, homes.at[i]});
    }
    return reaches;
}

void light_set_close(Arena *arena, const Scene *scene, LightSet *set) {
    if (!set->roots.count)
        return;
    delegates_prepare(arena, scene, set);
    Arena scratch = {0};
    const LightReaches found = find_reaches(&scratch, scene, set);
    const int leaf_count = scene->bsp.models.at[0].visleafs, words = bitset_words(leaf_count);
    LightIndex index = {NEW_RAW(arena, LightReach, found.count), NEW(arena, int, leaf_count + 4),
                        NEW(arena, uint64_t, words), NEW_RAW(arena, Box, words), leaf_count};
    index.effects = set->blocks.count ? 1u << LIGHT_ADDS : 0;
    for (int word = 0; word < words; word++)
        index.boxes[word] = box_empty();
    for (int i = 0; i < found.count; i++) {
        const LightReach *reach = &found.at[i];
        const Vec3 origin = vec3_widen(reach->origin);
        index.effects |= 1u << set->lights.at[set->roots.at[reach->root]].effect;
        // Counted two places on, so that filling, which advances each start, leaves them in place.
        index.firsts[reach->home + 2]++;
        if (reach->home >= leaf_count)
            continue;
        bitset_add(index.leaves, reach->home);
        Box *box = &index.boxes[reach->home / 64];
        *box = box_union(*box, box_padded((Box){origin, origin}, reach->range));
    }
    for (int home = 0; home <= leaf_count; home++)
        index.firsts[home + 2] += index.firsts[home + 1];
    for (int i = 0; i < found.count; i++)
        index.reaches[index.firsts[found.at[i].home + 1]++] = found.at[i];
    arena_free(&scratch);
    set->index = COPY(arena, LightIndex, &index, 1);
}

static void mark_in_range(const LightIndex *index, int home, Bounds bounds, uint64_t *marks) {
    const LightReach *end = index->reaches + index->firsts[home + 1];
    for (const LightReach *reach = index->reaches + index->firsts[home]; reach < end; reach++) {
        bool in_range = reach->range == ENDLESS;
        if (!in_range) {
            const Vec3f gap = vec3f_sub(bounds_nearest(bounds, reach->origin), reach->origin);
            in_range = vec3f_dot(gap, gap) < reach->range * reach->range;
        }
        marks[reach->root >> 6] |= (uint64_t)in_range << (reach->root & 63);
    }
}

LightList cull_lights(const Scene *scene, const LightSet *set, const Samples *samples) {
    const LightIndex *index = set->index;
    if (!index || !samples->tile_count || samples->material->ignores_lights)
        return (LightList){set};
    const int words = bitset_words(set->roots.count);
    uint64_t *marks = NEW(samples->arena, uint64_t, words), sky = !samples->pvs;
    const Box box = {vec3_widen(samples->bounds.mins), vec3_widen(samples->bounds.maxs)};
    for (int word = 0; word < bitset_words(index->leaf_count); word++) {
        const uint64_t visible = samples->pvs ? samples->pvs[word] : UINT64_MAX;
        uint64_t seen = index->leaves[word] & visible;
        sky |= scene->sky_leaves[word] & visible;
        if (!seen || !box_overlaps(box, index->boxes[word]))
            continue;
        for (; seen; seen &= seen - 1)
            mark_in_range(index, word * 64 + lowest_bit(seen), samples->bounds, marks);
    }
    if (sky)
        mark_in_range(index, index->leaf_count, samples->bounds, marks);
    mark_in_range(index, index->leaf_count + 1, samples->bounds, marks);

    Ints found = {NEW_RAW(samples->arena, int, bitset_count(marks, words))};
    for (int word = 0; word < words; word++)
        for (uint64_t left = marks[word]; left; left &= left - 1)
            found.at[found.count++] = set->roots.at[word * 64 + lowest_bit(left)];
    return (LightList){set, found, index->effects, delegates_draw(scene, set, samples)};
}
