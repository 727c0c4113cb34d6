// A loose PVS does two things for play by accident, and a tight one must do them on purpose: it
// sends a player a moment before he comes into sight, and it carries sounds round corners.
#include "vis/tighten/tighten.h"

#include <string.h>

// A client draws from where it predicts its player to be, but the server culls from where he was:
// at 320 units a second and a ping of 100 ms, this far behind.
#define PREDICTION_LEAD 32

enum { MOST_RUNNERS = 4000, MOST_TARGETS = 1500, RUN_DIRECTIONS = 4 };

typedef struct {
    int from, to; // visleafs
} LeafPair;

typedef ARRAY(LeafPair) LeafPairs;

// A player who may be seen.
typedef struct {
    Vec3 head;
    Ints leaves; // that his box touches
    int next;    // with his head in the same leaf, or -1
} CornerTarget;

typedef struct {
    const Bsp *bsp;
    const Haunts *haunts;
    BitMatrix old, rows;
    int stride; // among the haunts, for the runners
    ARRAY(CornerTarget) targets;
    int *first_targets; // by visleaf
    LeafPairs *late;    // by runner
} CornerSearch;

static bool line_is_clear(const Bsp *bsp, int child, Vec3 from, Vec3 to) {
    while (child >= 0) {
        const BspNode *node = &bsp->nodes.at[child];
        const Plane plane = bsp_plane(bsp, node->plane);
        const double start = plane_distance(plane, from), end = plane_distance(plane, to);
        if ((start < 0) != (end < 0)) {
            const Vec3 middle = vec3_lerp(from, to, start / (start - end));
            if (!line_is_clear(bsp, node->children[start < 0], from, middle))
                return false;
            from = middle;
        }
        child = node->children[end < 0];
    }
    return !contents_are_opaque(bsp->leaves.at[-1 - child].contents);
}

static bool holds_any(const uint64_t *row, Ints leaves) {
    for (int i = 0; i < leaves.count; i++)
        if (bitset_has(row, leaves.at[i] - 1))
            return true;
    return false;
}

// Finds the leaves with players whom a runner would see ahead of the server, and is no longer sent.
static void run_from_haunt(void *context, int runner, Worker *worker) {
    const CornerSearch *search = context;
    const Bsp *bsp = search->bsp;
    const int words = search->rows.words, root = bsp->models.at[0].heads[0];
    const Vec3 eye = haunt_eye(search->haunts, runner * search->stride);
    const int own = bsp_leaf_at(bsp, 0, eye) - 1;
    const Ints near =
        bsp_leaves_in_box(&worker->scratch, bsp, box_padded((Box){eye, eye}, FAT_PVS_REACH));
    uint64_t *sent = NEW(&worker->scratch, uint64_t, words);
    uint64_t *coming = NEW_RAW(&worker->scratch, uint64_t, words);
    for (int i = 0; i < near.count; i++)
        bitset_unite(sent, matrix_row(search->rows, near.at[i] - 1), words);

    for (int way = 0; way < RUN_DIRECTIONS; way++) {
        const double yaw = 37.0 * runner + 360.0 * way / RUN_DIRECTIONS;
        const Vec3 ahead = vec3_step(eye, vec3_of_angles(yaw, 0), PREDICTION_LEAD);
        const Vec3 origin = vec3_sub(ahead, vec3(0, 0, search->haunts->game->eye_height));
        if (bsp_contents_at(bsp, 0, PLAYER_HULL, origin) == CONTENTS_SOLID ||
            !line_is_clear(bsp, root, eye, ahead))
            continue;
        const uint64_t *row = matrix_row(search->rows, bsp_leaf_at(bsp, 0, ahead) - 1);
        for (int word = 0; word < words; word++)
            coming[word] = row[word] & ~sent[word] & matrix_row(search->old, own)[word];
        BITSET_EACH(leaf, coming, words)
            for (int i = search->first_targets[leaf]; i >= 0; i = search->targets.at[i].next) {
                const CornerTarget *target = &search->targets.at[i];
                if (!holds_any(sent, target->leaves) &&
                    line_is_clear(bsp, root, ahead, target->head)) {
                    bitset_add(sent, leaf);
                    ARRAY_PUSH(&worker->arena, &search->late[runner], (LeafPair){own, leaf});
                }
            }
    }
}

void restore_corners(Worker *worker, const Bsp *bsp, const Haunts *haunts, BitMatrix old,
                     BitMatrix rows) {
    Arena *arena = &worker->arena;
    CornerSearch search = {bsp,
                           haunts,
                           old,
                           rows,
                           haunts->count / MOST_RUNNERS + 1,
                           .first_targets = NEW_RAW(arena, int, rows.size)};
    memset(search.first_targets, -1, sizeof(int) * (size_t)rows.size);
    for (int i = 0; i < haunts->count; i += haunts->count / MOST_TARGETS + 1) {
        const Vec3 head = haunt_eye(haunts, i);
        int *first = &search.first_targets[bsp_leaf_at(bsp, 0, head) - 1];
        const CornerTarget target = {head, bsp_leaves_in_box(arena, bsp, haunt_body(haunts, i)),
                                     *first};
        *first = ARRAY_PUSH(arena, &search.targets, target);
    }
    const int runners = haunts->count / search.stride;
    search.late = NEW(arena, LeafPairs, runners);
    parallel_for(worker, runners, run_from_haunt, &search);
    for (int i = 0; i < runners; i++)
        for (int k = 0; k < search.late[i].count; k++)
            bitset_add(matrix_row(rows, search.late[i].at[k].from), search.late[i].at[k].to);
}

// GoldSrc and QuakeWorld send a sound to the leaves that are seen from any leaf that its own sees.
// So hearing needs only some leaf to relay it, and one with no eyes or faces does that for free.

// A sound of normal attenuation fades to nothing over 1,000 units in Quake, and this in Half-Life.
#define EARSHOT 1250

// The places in a leaf are taken together if they are in one cube of this size.
#define GATHERING_SIZE 128

// Even a leaf where no one stands has someone jump through it, and its row takes room.
#define LEAST_LOAD 0.02f

typedef struct {
    int leaf;
    uint64_t cube;
    Vec3 centre;
    double weight;
} Gathering;

typedef ARRAY(Gathering) Gatherings;

// Two leaves that heard each other and no longer do, and the pairs of places that they stand for.
typedef struct {
    LeafPair leaves;
    double weight;
} Silence;

typedef ARRAY(Silence) Silences;

typedef struct {
    BitMatrix old, rows;
    BitMatrix old_columns, columns;
    Gatherings gatherings; // in the order of their leaves
    int *first;            // by visleaf, and one more
    // By visleaf. A leaf's eyes, times the contents of one that it sees, is what that costs.
    float *eyes, *contents;
    double *heard; // before
    Silences *silences;
} Hearing;

static int compare_gatherings(const void *a, const void *b, const void *context) {
    const Gathering *first = a, *second = b;
    (void)context;
    return first->leaf != second->leaf ? COMPARE(first->leaf, second->leaf)
                                       : COMPARE(first->cube, second->cube);
}

// A sound starts at an origin and is sent to one, but a player who jumps has his where his eye was.
static void gather_listeners(Arena *arena, Hearing *hearing, const Bsp *bsp, const Haunts *haunts) {
    Gatherings places = {0};
    for (int i = 0; i < haunts->count; i++) {
        const Vec3 at = i % 4 ? haunts->at[i] : haunt_eye(haunts, i);
        Gathering place = {bsp_leaf_at(bsp, 0, at) - 1, 0, at, 1.0 / haunts->count};
        for (int axis = 0; axis < 3; axis++)
            place.cube =
                hash_join(place.cube, (uint64_t)(int64_t)floor(at.v[axis] / GATHERING_SIZE));
        if (place.leaf >= 0 && place.leaf < hearing->rows.size)
            ARRAY_PUSH(arena, &places, place);
    }
    sort_stable(arena, places.at, places.count, sizeof *places.at, compare_gatherings, NULL);

    hearing->first = NEW(arena, int, hearing->rows.size + 1);
    for (int i = 0; i < places.count; i++) {
        const Gathering *place = &places.at[i];
        if (!i || compare_gatherings(place, place - 1, NULL)) {
            ARRAY_PUSH(arena, &hearing->gatherings, *place);
            hearing->first[place->leaf + 1]++;
            continue;
        }
        Gathering *last = &hearing->gatherings.at[hearing->gatherings.count - 1];
        last->weight += place->weight;
        last->centre = vec3_lerp(last->centre, place->centre, place->weight / last->weight);
    }
    for (int leaf = 0; leaf < hearing->rows.size; leaf++)
        hearing->first[leaf + 1] += hearing->first[leaf];
}

static void weigh_leaves(Arena *arena, Hearing *hearing, const Bsp *bsp, const Haunts *haunts) {
    const int count = hearing->rows.size;
    hearing->eyes = NEW(arena, float, count);
    hearing->contents = NEW(arena, float, count);
    for (int leaf = 0; leaf < count; leaf++) {
        hearing->eyes[leaf] = LEAST_LOAD / (float)count;
        hearing->contents[leaf] = hearing->eyes[leaf] + (float)bsp->leaves.at[leaf + 1].mark_count /
                                                            (float)(bsp->marks.count + 1);
    }
    const int stride = haunts->count / MOST_RUNNERS + 1;
    const float weight = (float)stride / (float)haunts->count;
    for (int i = 0; i < haunts->count; i += stride) {
        const Vec3 eye = haunt_eye(haunts, i);
        Ints leaves = bsp_leaves_in_box(arena, bsp, box_padded((Box){eye, eye}, FAT_PVS_REACH));
        for (int k = 0; k < leaves.count; k++)
            hearing->eyes[leaves.at[k] - 1] += weight;
        leaves = bsp_leaves_in_box(arena, bsp, haunt_body(haunts, i));
        for (int k = 0; k < leaves.count; k++)
            hearing->contents[leaves.at[k] - 1] += weight;
    }
}

static const uint64_t *audible_from(Arena *arena, BitMatrix rows, int leaf) {
    uint64_t *audible = NEW(arena, uint64_t, rows.words);
    BITSET_EACH(relay, matrix_row(rows, leaf), rows.words)
        bitset_unite(audible, matrix_row(rows, relay), rows.words);
    return audible;
}

static double weight_in_earshot(const Hearing *hearing, int from, int to) {
    const Gathering *all = hearing->gatherings.at;
    double weight = 0;
    for (int a = hearing->first[from]; a < hearing->first[from + 1]; a++)
        for (int b = hearing->first[to]; b < hearing->first[to + 1]; b++) {
            const Vec3 apart = vec3_sub(all[a].centre, all[b].centre);
            weight +=
                vec3_dot(apart, apart) <= EARSHOT * EARSHOT ? all[a].weight * all[b].weight : 0;
        }
    return weight;
}

static void listen_to_leaf(void *context, int from, Worker *worker) {
    const Hearing *hearing = context;
    if (hearing->first[from] == hearing->first[from + 1])
        return;
    const uint64_t *before = audible_from(&worker->scratch, hearing->old, from);
    const uint64_t *now = audible_from(&worker->scratch, hearing->rows, from);
    BITSET_EACH(to, before, hearing->rows.words) {
        const double weight = weight_in_earshot(hearing, from, to);
        hearing->heard[from] += weight;
        if (weight > 0 && !bitset_has(now, to))
            ARRAY_PUSH(&worker->arena, &hearing->silences[from], (Silence){{from, to}, weight});
    }
}

static bool is_relayed(const Hearing *hearing, LeafPair pair) {
    const uint64_t *row = matrix_row(hearing->rows, pair.from);
    const uint64_t *column = matrix_row(hearing->columns, pair.to);
    uint64_t relays = 0;
    for (int word = 0; word < hearing->rows.words; word++)
        relays |= row[word] & column[word];
    return relays;
}

static float sight_cost(const Hearing *hearing, int from, int to) {
    return bitset_has(matrix_row(hearing->rows, from), to)
               ? 0
               : hearing->eyes[from] * hearing->contents[to];
}

static void add_sight(const Hearing *hearing, int from, int to) {
    bitset_add(matrix_row(hearing->rows, from), to);
    bitset_add(matrix_row(hearing->columns, to), from);
}

// Of the leaves that relayed a sound before, the one that costs least to do so again.
static int cheapest_relay(const Hearing *hearing, LeafPair pair, float *least) {
    const uint64_t *row = matrix_row(hearing->old, pair.from);
    const uint64_t *column = matrix_row(hearing->old_columns, pair.to);
    int best = -1;
    *least = INFINITY;
    for (int word = 0; word < hearing->old.words; word++)
        for (uint64_t relays = row[word] & column[word]; relays; relays &= relays - 1) {
            const int relay = 64 * word + lowest_bit(relays);
            const float cost =
                sight_cost(hearing, pair.from, relay) + sight_cost(hearing, relay, pair.to);
            if (cost < *least) {
                *least = cost;
                best = relay;
            }
        }
    return best;
}

static BitMatrix transposed(Arena *arena, BitMatrix rows) {
    const BitMatrix columns = matrix_new(arena, rows.size, rows.size);
    for (int from = 0; from < rows.size; from++)
        BITSET_EACH(to, matrix_row(rows, from), rows.words)
            bitset_add(matrix_row(columns, to), from);
    return columns;
}

// Drops the silences that have been mended, and returns the weight of the rest.
static double weigh_silences(const Hearing *hearing, Silences *silences) {
    double lost = 0;
    int kept = 0;
    for (int i = 0; i < silences->count; i++)
        if (!is_relayed(hearing, silences->at[i].leaves)) {
            lost += silences->at[i].weight;
            silences->at[kept++] = silences->at[i];
        }
    silences->count = kept;
    return lost;
}

double restore_hearing(Worker *worker, const Bsp *bsp, const Haunts *haunts, BitMatrix old,
                       BitMatrix rows, double allowed) {
    Arena *arena = &worker->arena;
    Hearing hearing = {old,
                       rows,
                       transposed(arena, old),
                       transposed(arena, rows),
                       .heard = NEW(arena, double, rows.size),
                       .silences = NEW(arena, Silences, rows.size)};
    gather_listeners(arena, &hearing, bsp, haunts);
    weigh_leaves(arena, &hearing, bsp, haunts);
    parallel_for(worker, rows.size, listen_to_leaf, &hearing);
    double heard = 0;
    Silences silences = {0};
    for (int leaf = 0; leaf < rows.size; leaf++) {
        heard += hearing.heard[leaf];
        for (int i = 0; i < hearing.silences[leaf].count; i++)
            ARRAY_PUSH(arena, &silences, hearing.silences[leaf].at[i]);
    }

    // A relay serves many silences at once. Each pass pays four times as much for a pair of places.
    double lost = weigh_silences(&hearing, &silences), price = 1.0 / 256;
    while (lost > allowed * heard) {
        for (int i = 0; i < silences.count; i++) {
            const Silence *silence = &silences.at[i];
            float cost;
            const int relay = is_relayed(&hearing, silence->leaves)
                                  ? -1
                                  : cheapest_relay(&hearing, silence->leaves, &cost);
            if (relay >= 0 && cost <= price * silence->weight) {
                add_sight(&hearing, silence->leaves.from, relay);
                add_sight(&hearing, relay, silence->leaves.to);
            }
        }
        lost = weigh_silences(&hearing, &silences);
        price *= 4;
    }
    return heard > 0 ? lost / heard : 0;
}
