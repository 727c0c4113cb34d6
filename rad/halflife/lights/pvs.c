// Which lights each leaf may see, from the PVS.
#include "common/base/bitset.h"
#include "rad/halflife/lights/lights.h"

typedef struct {
    const Level *level;
    const LightSet *set;
    Arena arena;
    int leaves;         // that the PVS has a bit for
    Ints *roots_in;     // for each of them, the roots that shine from there
    uint64_t *occupied; // a bit for each that has any
    uint64_t *seen;
} Sight;

static void note_leaf(Sight *sight, int root, int leaf) {
    if (leaf < 1 || leaf > sight->leaves)
        return;
    Ints *roots = &sight->roots_in[leaf - 1];
    if (!roots->count || roots->at[roots->count - 1] != root)
        ARRAY_PUSH(&sight->arena, roots, root);
    bitset_add(sight->occupied, leaf - 1);
}

static void note_light(Sight *sight, int root, const Light *light) {
    const Ints *sky = &sight->level->sky_leaves;
    if (light->kind == LIGHT_CLUSTER)
        for (int i = 0; i < light->count; i++)
            note_light(sight, root, &sight->set->lights.at[light->first + i]);
    else if (light->leaf == SKY_LEAVES)
        for (int i = 0; i < sky->count; i++)
            note_leaf(sight, root, sky->at[i]);
    else
        note_leaf(sight, root, light->leaf);
}

static void look_from(void *context, int leaf, Worker *worker) {
    const Sight *sight = context;
    const int words = bitset_words(sight->leaves);
    uint64_t *seen = sight->seen + (size_t)leaf * sight->set->words;
    uint64_t *pvs = NEW_RAW(&worker->scratch, uint64_t, words);
    bsp_leaf_pvs(&sight->level->scene->bsp, leaf, pvs);
    for (int i = 0; i < words; i++)
        pvs[i] &= sight->occupied[i];
    BITSET_EACH(other, pvs, words)
        for (int i = 0; i < sight->roots_in[other].count; i++)
            bitset_add(seen, sight->roots_in[other].at[i]);
}

void light_set_close(const Level *level, LightSet *set) {
    if (!set->roots.count)
        return;
    const Bsp *bsp = &level->scene->bsp;
    Sight sight = {level, set, .leaves = bsp->models.at[0].visleafs};
    set->words = bitset_words(set->roots.count);
    set->seen = sight.seen =
        NEW(level->run->arena, uint64_t, (size_t)bsp->leaves.count * set->words);
    sight.roots_in = NEW(&sight.arena, Ints, sight.leaves);
    sight.occupied = NEW(&sight.arena, uint64_t, bitset_words(sight.leaves));
    for (int root = 0; root < set->roots.count; root++)
        note_light(&sight, root, &set->lights.at[set->roots.at[root]]);
    parallel_for(level->run->worker, min_int(sight.leaves + 1, bsp->leaves.count), look_from,
                 &sight);
    arena_free(&sight.arena);
}
