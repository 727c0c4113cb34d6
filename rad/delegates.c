// Thousands of emitters reach a face, and most bring it a few hundredths of a level. So faint ones
// that lie together are taken in groups, and one of each, its delegate, shines for them all. It is
// drawn by lot, with a chance in proportion to its light, so the mean is true whatever the shadows.
//
// Groups are formed face by face. An emitter keeps its luck, so neighbouring faces draw mostly the
// same delegates, and agree along their edges. The PVS has no say in the groups or the draw, so the
// light is the same with or without it.
#include "common/base/bitset.h"
#include "rad/lights.h"

// The most light that a group of several can bring a sample; and the same where only the mean over
// a face counts. The first was tuned on LibreQuake's maps, where it moves the mean luxel by a fifth
// to a half of a byte.
#define GROUP_LIGHT 0.6f
#define ROUGH_GROUP_LIGHT 3.0f

// What the emitters of a block must share.
static int compare_manners(const Scene *scene, const Light *a, const Light *b) {
    const float keys[][2] = {{(float)a->style, (float)b->style},
                             {pvs_covers(scene, a->leaf), pvs_covers(scene, b->leaf)},
                             {a->shines_all_ways, b->shines_all_ways},
                             {a->angle_share, b->angle_share},
                             {a->fade, b->fade},
                             {a->near, b->near},
                             {a->setback, b->setback},
                             {a->bounce_scale, b->bounce_scale}};
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

typedef struct {
    const Scene *scene;
    const Light *lights;
} EmitterOrder;

static int compare_emitters(const void *a, const void *b, const void *context) {
    const EmitterOrder *by = context;
    return compare_manners(by->scene, &by->lights[*(const int *)a], &by->lights[*(const int *)b]);
}

// By manner, and then by leaf. Leaves are numbered along the tree, so this order keeps together
// what no wall parts.
static Ints order_emitters(Arena *arena, const Scene *scene, const LightSet *set) {
    uint64_t *keys = NEW_RAW(arena, uint64_t, set->roots.count);
    Ints order = {NEW_RAW(arena, int, set->roots.count)};
    for (int i = 0; i < set->roots.count; i++) {
        const Light *light = &set->lights.at[set->roots.at[i]];
        if (light_can_delegate(scene, light))
            keys[order.count++] = (uint64_t)(light->leaf - ALL_LEAVES) << 32 | (uint32_t)i;
    }
    sort_u64(arena, keys, order.count);
    for (int i = 0; i < order.count; i++)
        order.at[i] = set->roots.at[(uint32_t)keys[i]];
    sort_stable(arena, order.at, order.count, sizeof(int), compare_emitters,
                &(EmitterOrder){scene, set->lights.at});
    return order;
}

// Of waits that are drawn like this, each divided by a rate, the shortest is any one's with a
// chance in proportion to its rate.
static float draw_luck(int seed) {
    const double chance = random_between(&(Random){hash_join(0, (uint64_t)seed)}, 1e-9, 1 - 1e-9);
    return (float)(-1 / log2_portable(chance));
}

static void block_add(EmitterBlock *block, const LightSet *set, int index) {
    const Light *light = &set->lights.at[index];
    const int i = block->count++;
    const Vec3 origin = vec3_widen(light->origin);
    block->reach = box_union(block->reach, box_padded((Box){origin, origin}, light_range(light)));
    block->lights[i] = index;
    block->leaves[i] = light->leaf;
    block->powers[i] = mean_of(light->colour);
    block->hues[i] = vec3f_scale(light->colour, 1 / block->powers[i]);
    block->gates[i] = light->gate;
    for (int axis = 0; axis < 3; axis++) {
        block->origins[axis][i] = light->origin.v[axis];
        block->axes[axis][i] = light->axis.v[axis];
    }
}

bool light_can_delegate(const Scene *scene, const Light *light) {
    return light->kind == LIGHT_EMITTER && light->effect == LIGHT_ADDS &&
           mean_of(light->colour) > 1e-9f && !scene->options.every_ray;
}

void delegates_prepare(Arena *arena, const Scene *scene, LightSet *set) {
    const Light *lights = set->lights.at;
    Arena scratch = {0};
    const Ints order = order_emitters(&scratch, scene, set);
    EmitterBlock *block = NULL;
    for (int i = 0; i < order.count; i++) {
        if (!block || block->count == BLOCK_EMITTERS ||
            compare_manners(scene, &lights[block->lights[0]], &lights[order.at[i]])) {
            const int last = ARRAY_PUSH(arena, &set->blocks, (EmitterBlock){box_empty()});
            block = &set->blocks.at[last];
            for (int k = 0; k < BLOCK_EMITTERS; k++)
                block->lucks[k] = draw_luck(last * BLOCK_EMITTERS + k);
            block->heeds_pvs = pvs_covers(scene, lights[order.at[i]].leaf);
        }
        block_add(block, set, order.at[i]);
    }
    arena_free(&scratch);
}

static bool may_be_in_pvs(const EmitterBlock *block, const uint64_t *pvs) {
    return !pvs || !block->heeds_pvs ||
           pvs_has_any(pvs, block->leaves[0] - 1, block->leaves[block->count - 1] - 1);
}

typedef struct {
    const Scene *scene;
    const LightSet *set;
    const Samples *samples;
    unsigned shuffle; // moves the lucks on among the emitters
    const EmitterBlock *block;
    float most[BLOCK_EMITTERS]; // that each of the block's can bring a sample
    Delegates drawn;
} DelegateDraw;

typedef struct {
    Vec3f light; // the most that it can bring a sample
    float total; // the mean of that
    float best;  // the winner's light times its luck
    int winner;  // in the block
} EmitterGroup;

static inline void group_add(const DelegateDraw *draw, EmitterGroup *group, int member) {
    const float most = draw->most[member],
                score =
                    most * draw->block->lucks[((unsigned)member + draw->shuffle) % BLOCK_EMITTERS];
    group->light = vec3f_step(group->light, draw->block->hues[member], most);
    group->total += most;
    group->winner = score > group->best ? member : group->winner;
    group->best = max_float(score, group->best);
}

static inline void group_close(DelegateDraw *draw, EmitterGroup group) {
    const uint64_t *pvs = draw->block->heeds_pvs ? draw->samples->pvs : NULL;
    if (group.total <= 0 || (pvs && !bitset_has(pvs, draw->block->leaves[group.winner] - 1)))
        return;
    const int index = draw->block->lights[group.winner];
    const float scale = mean_of(draw->set->lights.at[index].colour) / draw->most[group.winner];
    ARRAY_PUSH(draw->samples->arena, &draw->drawn,
               (Delegate){index, vec3f_scale(group.light, scale), group.total});
}

static void draw_from_block(DelegateDraw *draw) {
    const EmitterBlock *block = draw->block;
    uint64_t reaching[BLOCK_EMITTERS / 64] = {0};
    SIMD_PICK(draw->scene->run->simd, bound_emitters)
    (block, &draw->set->lights.at[block->lights[0]], draw->samples, draw->most, reaching);
    const float limit = draw->samples->is_rough ? ROUGH_GROUP_LIGHT : GROUP_LIGHT;
    EmitterGroup group = {0};
    for (int word = 0; word < COUNT_OF(reaching); word++)
        for (uint64_t left = reaching[word]; left; left &= left - 1) {
            const int member = 64 * word + lowest_bit(left);
            if (draw->most[member] > limit) {
                EmitterGroup alone = {0};
                group_add(draw, &alone, member);
                group_close(draw, alone);
                continue;
            }
            if (group.total + draw->most[member] > limit) {
                group_close(draw, group);
                group = (EmitterGroup){0};
            }
            group_add(draw, &group, member);
        }
    group_close(draw, group);
}

Delegates delegates_draw(const Scene *scene, const LightSet *set, const Samples *samples) {
    if (!set->blocks.count)
        return (Delegates){0};
    const Box box = {vec3_widen(samples->bounds.mins), vec3_widen(samples->bounds.maxs)};
    // Means have no edges to agree on, and their errors cancel if each face draws its own way.
    DelegateDraw draw = {scene, set, samples,
                         samples->is_rough ? (unsigned)samples->grid->face->index : 0};
    for (int i = 0; i < set->blocks.count; i++) {
        draw.block = &set->blocks.at[i];
        if (box_overlaps(box, draw.block->reach) && may_be_in_pvs(draw.block, samples->pvs))
            draw_from_block(&draw);
    }
    return draw.drawn;
}
