// Which of many lights can reach some samples, by the PVS, each light's range, and the way that
// the samples face.
#include "common/base/bitset.h"
#include "rad/lights.h"

// A root, as one of the places that it shines from lists it.
typedef struct {
    int root;
    int home; // a leaf's bit in a PVS; or after those, the sky, and then everywhere
} LightHome;

typedef ARRAY(LightHome) LightHomes;

typedef struct {
    ReachBlock lanes;
    bool of_suns;
    Box reach;                                      // of all their light
    int roots[BLOCK_REACHES], homes[BLOCK_REACHES]; // the homes in rising order
} LightBlock;

struct LightIndex {
    ARRAY(LightBlock) blocks;
    int leaf_count;
    Bounds sky; // of all of it
    unsigned effects;
};

// Stands for no slope at all, so that a sun's way has an inverse along each axis.
#define LEAST_SLOPE 1e-9f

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

static int compare_homes(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const LightHome *)a)->home, ((const LightHome *)b)->home);
}

// Those of the suns, or of the other roots, in order.
static LightHomes list_homes(Arena *scratch, const Scene *scene, const LightSet *set,
                             bool of_suns) {
    LightHomes all = {0};
    Ints homes = {0};
    for (int root = 0; root < set->roots.count; root++) {
        const Light *light = &set->lights.at[set->roots.at[root]];
        if ((light->kind == LIGHT_SUN) != of_suns || light_can_delegate(scene, light))
            continue;
        homes.count = 0;
        find_homes(scratch, scene, set, light, &homes);
        for (int i = 0; i < homes.count; i++)
            ARRAY_PUSH(scratch, &all, (LightHome){root, homes.at[i]});
    }
    sort_stable(scratch, all.at, all.count, sizeof *all.at, compare_homes, NULL);
    return all;
}

static void block_add(const Scene *scene, LightBlock *block, const Light *light, LightHome home) {
    ReachBlock *lanes = &block->lanes;
    const int i = lanes->count++;
    const float range = light_range(light);
    const Vec3 origin = vec3_widen(light->origin);
    block->reach = box_union(block->reach, box_padded((Box){origin, origin}, range));
    block->roots[i] = home.root;
    block->homes[i] = home.home;
    lanes->ranges[i] = range;
    lanes->depths[i] = light_depth(scene, light);
    for (int axis = 0; axis < 3; axis++) {
        const float slope = -light->axis.v[axis];
        lanes->places[axis][i] = !block->of_suns              ? light->origin.v[axis]
                                 : fabsf(slope) > LEAST_SLOPE ? slope
                                                              : LEAST_SLOPE;
    }
}

void light_set_close(Arena *arena, const Scene *scene, LightSet *set) {
    if (!set->roots.count)
        return;
    delegates_prepare(arena, scene, set);
    Arena scratch = {0};
    const LightHomes kinds[] = {list_homes(&scratch, scene, set, false),
                                list_homes(&scratch, scene, set, true)};
    LightIndex index = {.leaf_count = scene->bsp.models.at[0].visleafs,
                        .sky = tracer_sky_bounds(scene->tracer),
                        .effects = set->blocks.count ? 1u << LIGHT_ADDS : 0};
    ARRAY_RESERVE(arena, &index.blocks, (kinds[0].count + kinds[1].count) / BLOCK_REACHES + 2);
    for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        for (int i = 0; i < kinds[kind].count; i++) {
            const LightHome home = kinds[kind].at[i];
            const Light *light = &set->lights.at[set->roots.at[home.root]];
            if (i % BLOCK_REACHES == 0)
                ARRAY_PUSH(arena, &index.blocks,
                           (LightBlock){.of_suns = kind, .reach = box_empty()});
            block_add(scene, &index.blocks.at[index.blocks.count - 1], light, home);
            index.effects |= 1u << light->effect;
        }
    arena_free(&scratch);
    set->index = COPY(arena, LightIndex, &index, 1);
}

bool pvs_has_any(const uint64_t *pvs, int first, int last) {
    for (int word = first / 64; word <= last / 64; word++) {
        const uint64_t from = word == first / 64 ? UINT64_MAX << first % 64 : UINT64_MAX;
        const uint64_t to = word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX;
        if (pvs[word] & from & to)
            return true;
    }
    return false;
}

// The samples' PVS, with a bit for each other home too.
static const uint64_t *homes_in_sight(const Scene *scene, const LightIndex *index,
                                      const Samples *samples) {
    const int sky = index->leaf_count, words = bitset_words(sky);
    uint64_t *seen = NEW_RAW(samples->arena, uint64_t, words + 1), seen_sky = !samples->pvs;
    for (int word = 0; word < words; word++) {
        seen[word] = samples->pvs ? samples->pvs[word] : UINT64_MAX;
        seen_sky |= seen[word] & scene->sky_leaves[word];
    }
    seen[words] = 0;
    (seen_sky ? bitset_add : bitset_remove)(seen, sky);
    bitset_add(seen, sky + 1);
    return seen;
}

LightList cull_lights(const Scene *scene, const LightSet *set, const Samples *samples) {
    const LightIndex *index = set->index;
    if (!index || !samples->tile_count || samples->material->ignores_lights)
        return (LightList){set};
    const Simd simd = scene->run->simd;
    const int words = index->blocks.count ? bitset_words(set->roots.count) : 0;
    uint64_t *marks = NEW(samples->arena, uint64_t, words);
    const uint64_t *seen = words ? homes_in_sight(scene, index, samples) : NULL;
    const Box box = {vec3_widen(samples->bounds.mins), vec3_widen(samples->bounds.maxs)};
    for (int i = 0; i < index->blocks.count; i++) {
        const LightBlock *block = &index->blocks.at[i];
        if (!box_overlaps(box, block->reach) ||
            !pvs_has_any(seen, block->homes[0], block->homes[block->lanes.count - 1]))
            continue;
        uint64_t near = block->of_suns
                            ? SIMD_PICK(simd, suns_in_sight)(&block->lanes, samples, index->sky)
                            : SIMD_PICK(simd, lights_in_range)(&block->lanes, samples);
        for (; near; near &= near - 1) {
            const int root = block->roots[lowest_bit(near)];
            marks[root >> 6] |= (uint64_t)bitset_has(seen, block->homes[lowest_bit(near)])
                                << (root & 63);
        }
    }

    Ints found = {NEW_RAW(samples->arena, int, bitset_count(marks, words))};
    for (int word = 0; word < words; word++)
        for (uint64_t left = marks[word]; left; left &= left - 1)
            found.at[found.count++] = set->roots.at[word * 64 + lowest_bit(left)];
    return (LightList){set, found, index->effects, delegates_draw(scene, set, samples)};
}
