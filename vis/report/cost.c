// How much a PVS shows: from one leaf, from one point, and over all the places where players stand.
#include "vis/report/report.h"

// The worst places are a room apart, or in a small map as little as a player's width. Those that
// share a row of the PVS cost exactly the same, and are kept further apart still.
enum { ROOM_APART = 256, LEAST_APART = 32, SAME_ROW_FACTOR = 4 };

// Every pair of these is tried, which puts the share sent within about 2% of itself.
enum { MOST_PLAYERS = 1024 };

typedef struct {
    const Bsp *bsp;
    const PlayArea *area;
    Ints leaves; // one for each distinct row
    LeafCost *by_leaf;
} LeafMeasures;

static InView in_view_from(Arena *arena, const Bsp *bsp, const PlayArea *area, int leaf) {
    const int visleafs = bsp->models.at[0].visleafs, words = bitset_words(visleafs);
    const InView view = {NEW(arena, uint64_t, words),
                         NEW(arena, uint64_t, bitset_words(bsp->faces.count)),
                         NEW(arena, uint64_t, bitset_words(area->sent.count))};
    bsp_leaf_pvs(bsp, leaf, view.leaves);
    BITSET_EACH(bit, view.leaves, words) {
        const BspLeaf *seen = &bsp->leaves.at[bit + 1];
        for (int i = 0; i < seen->mark_count; i++)
            bitset_add(view.faces, bsp->marks.at[seen->first_mark + i]);
    }
    for (int i = 0; i < area->sent.count; i++) {
        const Ints leaves = area->sent.at[i].leaves;
        for (int k = 0; k < leaves.count && !bitset_has(view.sent, i); k++)
            if (bitset_has(view.leaves, leaves.at[k] - 1))
                bitset_add(view.sent, i);
    }
    return view;
}

static LeafCost in_view_cost(const Bsp *bsp, const PlayArea *area, InView view) {
    return (LeafCost){bitset_count(view.leaves, bitset_words(bsp->models.at[0].visleafs)),
                      bitset_count(view.faces, bitset_words(bsp->faces.count)),
                      bitset_count(view.sent, bitset_words(area->sent.count))};
}

static void measure_leaf(void *context, int index, Worker *worker) {
    const LeafMeasures *job = context;
    const int leaf = job->leaves.at[index];
    const InView view = in_view_from(&worker->scratch, job->bsp, job->area, leaf);
    job->by_leaf[leaf] = in_view_cost(job->bsp, job->area, view);
}

// Leaves that share a row are measured once. `wanted` is by leaf, or null for all.
static LeafCost *measure_leaves(Arena *arena, Worker *worker, const Bsp *bsp, const PlayArea *area,
                                const bool *wanted) {
    LeafMeasures job = {bsp, area, .by_leaf = NEW(arena, LeafCost, bsp->leaves.count)};
    int *twins = NEW(arena, int, bsp->leaves.count); // the first leaf with the same row
    HashTable rows = {0};
    for (int leaf = 1; leaf <= bsp->models.at[0].visleafs; leaf++) {
        if (wanted && !wanted[leaf])
            continue;
        const int offset = bsp->leaves.at[leaf].vis_offset;
        const uint64_t hash = hash_u64((uint64_t)offset);
        for (HashProbe probe = hash_probe(&rows, hash); !twins[leaf] && hash_next(&probe);)
            if (bsp->leaves.at[probe.index].vis_offset == offset)
                twins[leaf] = probe.index;
        if (!twins[leaf]) {
            twins[leaf] = leaf;
            hash_insert(arena, &rows, hash, leaf);
            ARRAY_PUSH(arena, &job.leaves, leaf);
        }
    }
    parallel_for(worker, job.leaves.count, measure_leaf, &job);
    for (int leaf = 1; leaf < bsp->leaves.count; leaf++)
        job.by_leaf[leaf] = job.by_leaf[twins[leaf]];
    return job.by_leaf;
}

static Distribution distribution_of(Arena *arena, const PlayArea *area, const LeafCost *by_leaf,
                                    bool of_faces) {
    const int count = area->reached.count;
    if (!count)
        return (Distribution){0};
    uint64_t *values = NEW_RAW(arena, uint64_t, count), sum = 0;
    for (int i = 0; i < count; i++) {
        const LeafCost here = by_leaf[area->reached.at[i].leaf];
        values[i] = (uint64_t)(of_faces ? here.faces : here.entities);
        sum += values[i];
    }
    sort_u64(arena, values, count);
    const int64_t p95_rank = ((int64_t)count * 95 + 99) / 100; // rounded up, from 1
    return (Distribution){(double)sum / count, (int)values[0], (int)values[p95_rank - 1],
                          (int)values[count - 1]};
}

// For each leaf, its viewpoint nearest the middle of them all, or null.
static const Viewpoint **central_viewpoints(Arena *arena, const Bsp *bsp, Viewpoints viewpoints) {
    const Viewpoint **central = NEW(arena, const Viewpoint *, bsp->leaves.count);
    Box *bounds = NEW(arena, Box, bsp->leaves.count);
    for (int i = 0; i < bsp->leaves.count; i++)
        bounds[i] = box_empty();
    for (int i = 0; i < viewpoints.count; i++)
        bounds[viewpoints.at[i].leaf] =
            box_with_point(bounds[viewpoints.at[i].leaf], viewpoints.at[i].eye);
    for (int i = 0; i < viewpoints.count; i++) {
        const Viewpoint *viewpoint = &viewpoints.at[i], **best = &central[viewpoint->leaf];
        const Vec3 middle = box_centre(bounds[viewpoint->leaf]);
        if (!*best || vec3_distance(viewpoint->eye, middle) < vec3_distance((*best)->eye, middle))
            *best = viewpoint;
    }
    return central;
}

static bool are_alike(const Bsp *bsp, const Viewpoint *a, const Viewpoint *b, double apart) {
    const bool share_row = bsp->leaves.at[a->leaf].vis_offset == bsp->leaves.at[b->leaf].vis_offset;
    return vec3_distance(a->eye, b->eye) < apart * (share_row ? SAME_ROW_FACTOR : 1);
}

// Lists places that are this far `apart` and see at `least` this many faces.
static void find_worst(Arena *arena, const Bsp *bsp, Viewpoints viewpoints, double apart,
                       double least, MapCost *cost) {
    cost->worst.count = 0;
    const Viewpoint **candidates = central_viewpoints(arena, bsp, viewpoints);
    while (cost->worst.count < WORST_PLACES) {
        const Viewpoint *worst = NULL;
        for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
            if (candidates[leaf] &&
                (!worst || cost->by_leaf[leaf].faces > cost->by_leaf[worst->leaf].faces))
                worst = candidates[leaf];
        if (!worst || cost->by_leaf[worst->leaf].faces < least)
            break;
        ARRAY_PUSH(arena, &cost->worst, *worst);
        for (int leaf = 0; leaf < bsp->leaves.count; leaf++)
            if (candidates[leaf] && are_alike(bsp, candidates[leaf], worst, apart))
                candidates[leaf] = NULL;
    }
}

typedef struct {
    Vec3 eye;
    Ints body; // the leaves that it touches
    int sent;  // of the others, to this one
} SamplePlayer;

typedef struct {
    const Bsp *bsp;
    SamplePlayer *at;
    int count;
} SamplePlayers;

// A server sends a player each other one who touches a leaf of his fat PVS.
static void count_sent(void *context, int index, Worker *worker) {
    const SamplePlayers *players = context;
    SamplePlayer *player = &players->at[index];
    const int words = bitset_words(players->bsp->models.at[0].visleafs);
    uint64_t *fat = NEW(&worker->scratch, uint64_t, words),
             *row = NEW_RAW(&worker->scratch, uint64_t, words);
    const Ints near = bsp_leaves_in_box(&worker->scratch, players->bsp,
                                        box_padded((Box){player->eye, player->eye}, FAT_PVS_REACH));
    for (int i = 0; i < near.count; i++) {
        bsp_leaf_pvs(players->bsp, near.at[i], row);
        bitset_unite(fat, row, words);
    }
    int sent = 0;
    for (int other = 0; other < players->count; other++) {
        const Ints body = players->at[other].body;
        bool is_sent = false;
        for (int i = 0; i < body.count; i++)
            is_sent |= bitset_has(fat, body.at[i] - 1);
        sent += is_sent && other != index;
    }
    player->sent = sent;
}

static double percent_of_players_sent(Arena *arena, Worker *worker, const Bsp *bsp,
                                      const PlayArea *area) {
    const int places = area->reached.count, count = min_int(places, MOST_PLAYERS);
    SamplePlayers players = {bsp, NEW(arena, SamplePlayer, count), count};
    for (int i = 0; i < count; i++) {
        const Vec3 eye = area->reached.at[(int64_t)i * places / count].eye;
        const Box body = box_moved(area->game->hulls[PLAYER_HULL],
                                   vec3(eye.x, eye.y, eye.z - area->game->eye_height));
        players.at[i] = (SamplePlayer){eye, bsp_leaves_in_box(arena, bsp, box_padded(body, 1))};
    }
    parallel_for(worker, count, count_sent, &players);
    int64_t sent = 0;
    for (int i = 0; i < count; i++)
        sent += players.at[i].sent;
    return count > 1 ? 100.0 * (double)sent / count / (count - 1) : 0;
}

MapCost cost_measure(Arena *arena, Worker *worker, const Bsp *bsp, const PlayArea *of_map,
                     bool every_leaf) {
    const PlayArea area = play_area_in(arena, of_map, bsp);
    bool *stood_in = NEW(arena, bool, bsp->leaves.count);
    for (int i = 0; i < area.reached.count; i++)
        stood_in[area.reached.at[i].leaf] = true;
    LeafCost *by_leaf = measure_leaves(arena, worker, bsp, &area, every_leaf ? NULL : stood_in);
    const Figures figures = {distribution_of(arena, &area, by_leaf, true),
                             distribution_of(arena, &area, by_leaf, false),
                             percent_of_players_sent(arena, worker, bsp, &area)};
    MapCost cost = {bsp, figures, by_leaf, area.reached};
    // Neighbouring leaves cost much the same, and ten of them would tell no more than one.
    // A small map has to make do with nearer ones, and in the end with some below the mean.
    for (int apart = ROOM_APART; apart >= LEAST_APART; apart /= 2) {
        const double least = apart > LEAST_APART ? figures.faces.mean : 0;
        find_worst(arena, bsp, area.reached, apart, least, &cost);
        if (cost.worst.count == WORST_PLACES)
            break;
    }
    return cost;
}

static int commonest_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const ClassCount *)b)->count, ((const ClassCount *)a)->count);
}

static int class_index(Arena *arena, PointView *view, HashTable *table, const char *name) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe probe = hash_probe(table, hash); hash_next(&probe);)
        if (text_alike(view->classes.at[probe.index].name, name))
            return probe.index;
    const int index = ARRAY_PUSH(arena, &view->classes, (ClassCount){name});
    hash_insert(arena, table, hash, index);
    return index;
}

PointView point_view_find(Arena *arena, const Bsp *bsp, const PlayArea *area, Vec3 at) {
    PointView view = {at, bsp_leaf_at(bsp, 0, at)};
    view.seen = in_view_from(arena, bsp, area, view.leaf);
    view.cost = in_view_cost(bsp, area, view.seen);
    HashTable table = {0};
    BITSET_EACH(index, view.seen.sent, bitset_words(area->sent.count)) {
        const Entity *entity = &area->entities.at[area->sent.at[index].entity];
        const int class = class_index(arena, &view, &table, entity_class(entity));
        view.classes.at[class].count++;
    }
    sort_stable(arena, view.classes.at, view.classes.count, sizeof(ClassCount), commonest_first,
                NULL);
    return view;
}
