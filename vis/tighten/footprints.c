// Finds what occupies each leaf, and which parts of it a sample of the other leaves can see.
// Sight is symmetric, so the part that a source sees is also the only part that sees the source.
#include "vis/tighten/tighten.h"

#include <string.h>

enum { MOST_PLAYERS = 8000 };

// An eye bobs, and is sampled only so finely, so a cut this near may not part it from anything.
#define EYE_SLACK 4

// A face belongs to both sides of a cut that passes this near it.
#define FACE_SLACK 0.25

// Corners of a cell that are this close are one.
#define CORNER_EPSILON 0.01

// Walls stand upright, so most shadows do: twelve of the normals are level, 15 degrees apart.
// One points up, and three lean, to follow the shadows of ledges and roofs.
CutNormals cut_normals(void) {
    static const int angles[CUT_DIRECTIONS][2] = {
        {0, 0},   {90, 0}, {0, 90}, {45, 0},  {135, 0}, {30, 0}, {60, 0},   {120, 0},
        {150, 0}, {15, 0}, {75, 0}, {105, 0}, {165, 0}, {0, 65}, {120, 65}, {240, 65}};
    CutNormals normals;
    for (int i = 0; i < CUT_DIRECTIONS; i++) {
        const Vec3f normal = vec3_narrow(vec3_of_angles(angles[i][0], angles[i][1]));
        normals.x[i] = normal.x;
        normals.y[i] = normal.y;
        normals.z[i] = normal.z;
    }
    return normals;
}

CutSlabs slabs_of_points(const CutNormals *normals, const Vec3 *points, int count) {
    CutSlabs slabs;
    for (int i = 0; i < CUT_DIRECTIONS; i++) {
        slabs.low[i] = INFINITY;
        slabs.high[i] = -INFINITY;
    }
    for (int k = 0; k < count; k++) {
        const Vec3f point = vec3_narrow(points[k]);
        for (int i = 0; i < CUT_DIRECTIONS; i++) {
            const float along =
                normals->x[i] * point.x + normals->y[i] * point.y + normals->z[i] * point.z;
            slabs.low[i] = min_float(slabs.low[i], along);
            slabs.high[i] = max_float(slabs.high[i], along);
        }
    }
    return slabs;
}

static CutSlabs slabs_of_box(const CutNormals *normals, Box box) {
    const Vec3 centre = box_centre(box);
    const Vec3f half = vec3_narrow(vec3_sub(box.maxs, centre));
    CutSlabs slabs = slabs_of_points(normals, &centre, 1);
    for (int i = 0; i < CUT_DIRECTIONS; i++) {
        const float radius = fabsf(normals->x[i]) * half.x + fabsf(normals->y[i]) * half.y +
                             fabsf(normals->z[i]) * half.z;
        slabs.low[i] -= radius;
        slabs.high[i] += radius;
    }
    return slabs;
}

typedef struct {
    int cluster;
    CutSlabs slabs;
} Sighting;

// One sampled cluster, and what the flow from it found.
typedef struct {
    int cluster;
    double stands_for; // how many clusters like it
    ARRAY(Sighting) sightings;
    Load in_view;
    int leaves_seen, row_bytes;
} SampledSource;

// A thread's own.
typedef struct {
    FlowTables tables;
    Arena arena; // for the sightings
} ProspectorThread;

typedef struct {
    Arena *arena;
    Simd simd;
    const CutTree *tree;
    CutNormals normals;
    // By cluster.
    Load *loads;
    Prospect *prospects;
    LeafShape *shapes;

    ARRAY(SampledSource) sources;
    ProspectorThread *threads;
} Prospector;

static void occupy(Prospector *prospector, int leaf, LoadKind kind, float weight,
                   const CutSlabs *slabs) {
    const int cluster = prospector->tree->portals.file.leaf_clusters.at[leaf - 1];
    Prospect *prospect = &prospector->prospects[cluster];
    prospector->loads[cluster].of[kind] += weight;
    if (prospect->leaf) {
        Footprint part = {*slabs};
        part.load.of[kind] = weight;
        ARRAY_PUSH(prospector->arena, &prospect->loads, part);
    }
}

// What is in several leaves is shared out among them, as it is hidden only once they all are.
static void occupy_box(Prospector *prospector, Box box, LoadKind kind, float weight) {
    const CutSlabs slabs = slabs_of_box(&prospector->normals, box);
    const Ints leaves = bsp_leaves_in_box(prospector->arena, &prospector->tree->map.bsp, box);
    for (int i = 0; i < leaves.count; i++)
        occupy(prospector, leaves.at[i], kind, weight / (float)leaves.count, &slabs);
}

static void place_players(Prospector *prospector, const Haunts *haunts) {
    const Bsp *bsp = &prospector->tree->map.bsp;
    const float weight = 1;
    for (int i = 0; i < haunts->count; i += haunts->count / MOST_PLAYERS + 1) {
        const Vec3 eye = haunt_eye(haunts, i);
        const Box at_eye = {eye, eye};
        const CutSlabs slabs = slabs_of_box(&prospector->normals, box_padded(at_eye, EYE_SLACK));
        occupy(prospector, bsp_leaf_at(bsp, 0, eye), LOAD_EYES, weight, &slabs);
        occupy_box(prospector, box_padded(at_eye, FAT_PVS_REACH + 2), LOAD_FAT_EYES, weight);
        occupy_box(prospector, box_padded(haunt_body(haunts, i), 2), LOAD_BODIES, weight);
    }
}

static void place_faces(Prospector *prospector, Arena *scratch) {
    const Bsp *bsp = &prospector->tree->map.bsp;
    const BspLeaf *leaves = bsp->leaves.at;
    const int visleafs = bsp->models.at[0].visleafs;
    int *listings = NEW(prospector->arena, int, bsp->faces.count);
    for (int leaf = 1; leaf <= visleafs; leaf++)
        for (int i = 0; i < leaves[leaf].mark_count; i++)
            listings[bsp->marks.at[leaves[leaf].first_mark + i]]++;
    for (int leaf = 1; leaf <= visleafs; leaf++)
        for (int i = 0; i < leaves[leaf].mark_count; i++) {
            const int face = bsp->marks.at[leaves[leaf].first_mark + i];
            const ArenaMark mark = arena_mark(scratch);
            const Winding winding = bsp_face_winding(scratch, bsp, &bsp->faces.at[face]);
            CutSlabs slabs = slabs_of_points(&prospector->normals, winding.points, winding.count);
            for (int k = 0; k < CUT_DIRECTIONS; k++) {
                slabs.low[k] -= (float)FACE_SLACK;
                slabs.high[k] += (float)FACE_SLACK;
            }
            occupy(prospector, leaf, LOAD_FACES, 1 / (float)listings[face], &slabs);
            arena_release(scratch, mark);
        }
}

// The corners of one side of a cell, in order round it one way or the other.
static int trace_side(const Cell *cell, int side, Vec3 *points) {
    int count = 0, start = -1, corner = -1, last_edge = -1;
    do {
        int next = -1;
        for (int i = 0; i < cell->edge_count && next < 0; i++) {
            const CellEdge edge = cell->edges[i];
            if (i == last_edge || (edge.sides[0] != side && edge.sides[1] != side))
                continue;
            if (start < 0)
                start = corner = edge.ends[0];
            next = edge.ends[0] == corner   ? edge.ends[1]
                   : edge.ends[1] == corner ? edge.ends[0]
                                            : -1;
            last_edge = next < 0 ? last_edge : i;
        }
        if (next < 0)
            return 0;
        if (!points_within(cell->corners[corner], cell->corners[next], CORNER_EPSILON))
            points[count++] = cell->corners[corner];
        corner = next;
    } while (corner != start && count < cell->corner_count);
    return count;
}

// A wall of many corners becomes a fan of several.
static void add_wall(Arena *arena, LeafShape *shape, Winding wall, Vec3 inside) {
    if (wall.count < 3 || winding_area(wall) < 1)
        return;
    if (vec3_dot(winding_area_vector(wall), vec3_sub(wall.points[0], inside)) < 0)
        wall = winding_reversed(arena, wall);
    const Vec3 normal = vec3_unit(winding_area_vector(wall));
    const FloatPlane plane = {vec3_narrow(normal), (float)vec3_dot(normal, wall.points[0])};
    for (int first = 1; first < wall.count - 1; first += MAX_CORNERS - 2) {
        Vec3 points[MAX_CORNERS] = {wall.points[0]};
        const int count = min_int(MAX_CORNERS, wall.count - first + 1);
        memcpy(points + 1, wall.points + first, sizeof *points * (size_t)(count - 1));
        ARRAY_PUSH(arena, &shape->walls,
                   (LeafWall){winding8_of((Winding){points, count}, normal), plane});
    }
}

static void shape_leaf(void *context, int cluster, Worker *worker) {
    const Prospector *prospector = context;
    const Prospect *prospect = &prospector->prospects[cluster];
    if (!prospect->loads.count)
        return;
    const Cell *cell = &prospect->leaf->stored->cell;
    const Vec3 inside = winding_middle((Winding){cell->corners, cell->corner_count});
    LeafShape *shape = &prospector->shapes[cluster];
    shape->slabs = slabs_of_points(&prospector->normals, cell->corners, cell->corner_count);
    Vec3 *points = NEW_RAW(&worker->scratch, Vec3, cell->corner_count);
    for (int side = 0; side < cell->side_count; side++)
        add_wall(&prospector->threads[worker->index].arena, shape,
                 (Winding){points, trace_side(cell, side, points)}, inside);
}

// A cluster is sampled as often as it matters: by its share of each kind of load, and a little for
// its row of the PVS. Steps along the tree's order spread the sample over the map.
static void sample_sources(Prospector *prospector, int wanted, int round) {
    const int count = prospector->tree->graph.cluster_count;
    double totals[LOAD_KINDS] = {0};
    for (int cluster = 0; cluster < count; cluster++)
        for (int kind = 0; kind < LOAD_KINDS; kind++)
            totals[kind] += prospector->loads[cluster].of[kind];

    Random random = {(uint64_t)round};
    double due = random_between(&random, 0, 1);
    for (int cluster = 0; cluster < count; cluster++) {
        double share = 0.25 / count;
        for (int kind = 0; kind < LOAD_KINDS; kind++)
            share += totals[kind] > 0 ? prospector->loads[cluster].of[kind] / totals[kind] : 0;
        const double chance = min_double(1, share * wanted / (LOAD_KINDS + 0.25));
        due += chance;
        if (due >= 1) {
            ARRAY_PUSH(prospector->arena, &prospector->sources,
                       (SampledSource){cluster, 1 / chance});
            due -= 1;
        }
    }
}

// The clusters that no leaf of this one sees, even by the loose rows.
static const uint64_t *hidden_clusters(Arena *arena, const CutTree *tree, int cluster) {
    const DetailLeaves *detail = &tree->graph.detail;
    const int words = bitset_words(tree->graph.cluster_count);
    uint64_t *hidden = NEW_RAW(arena, uint64_t, words);
    memset(hidden, 0xff, sizeof *hidden * (size_t)words);
    for (int i = detail->first[cluster]; i < detail->first[cluster + 1]; i++)
        BITSET_EACH(leaf, matrix_row(tree->loose, detail->leaves[i]), tree->loose.words)
            bitset_remove(hidden, tree->portals.file.leaf_clusters.at[leaf]);
    return hidden;
}

static void tally_view(const Prospector *prospector, SampledSource *source, const uint64_t *seen) {
    const PortalGraph *graph = &prospector->tree->graph;
    int last_byte = -1;
    BITSET_EACH(cluster, seen, bitset_words(graph->cluster_count)) {
        for (int kind = 0; kind < LOAD_KINDS; kind++)
            source->in_view.of[kind] += prospector->loads[cluster].of[kind];
        for (int i = graph->detail.first[cluster]; i < graph->detail.first[cluster + 1]; i++) {
            const int byte = graph->detail.leaves[i] / 8; // a run of zeros before it takes two more
            source->row_bytes += (byte != last_byte) + 2 * (byte > last_byte + 1);
            source->leaves_seen++;
            last_byte = byte;
        }
    }
}

static void flow_from_sample(void *context, int index, Worker *worker) {
    const Prospector *prospector = context;
    const PortalGraph *graph = &prospector->tree->graph;
    SampledSource *sampled = &prospector->sources.at[index];
    ProspectorThread *thread = &prospector->threads[worker->index];
    Arena *scratch = &worker->scratch;
    const int count = graph->cluster_count, words = bitset_words(count);
    const SeenRows rows = {hidden_clusters(scratch, prospector->tree, sampled->cluster),
                           NEW(scratch, uint64_t, words), NEW(scratch, uint64_t, words),
                           NEW(scratch, uint64_t, bitset_words(graph->detail.box_count))};
    const Reach reach = {&prospector->normals, prospector->shapes,
                         NEW_RAW(scratch, CutSlabs, count), NEW(scratch, uint8_t, count)};
    bitset_add(rows.seen, sampled->cluster);
    reach.states[sampled->cluster] = REACHED_ALL;

    const Sources sources = cluster_sources(scratch, graph, sampled->cluster, true);
    for (int i = 0; i < sources.count; i++) {
        const ArenaMark mark = arena_mark(scratch);
        SIMD_PICK(prospector->simd, flow_full)
        (graph, &sources.at[i], rows, &thread->tables, worker);
        SIMD_PICK(prospector->simd, reach_widen)
        (&reach, graph, &sources.at[i], &thread->tables, scratch);
        arena_release(scratch, mark);
    }
    tally_view(prospector, sampled, rows.seen);
    ARRAY_RESERVE(&thread->arena, &sampled->sightings, bitset_count(rows.seen, words));
    BITSET_EACH(cluster, rows.seen, words)
        if (reach.states[cluster] == REACHED_PART)
            ARRAY_PUSH(&thread->arena, &sampled->sightings,
                       (Sighting){cluster, reach.reached[cluster]});
}

// Hands each sighting to its leaf, priced as a share of what the whole sample draws or is sent.
static void price_sightings(const Prospector *prospector) {
    double totals[LOAD_KINDS] = {0}; // each is estimated twice, from the two ends of the lines
    int *counts = NEW(prospector->arena, int, prospector->tree->graph.cluster_count);
    for (int i = 0; i < prospector->sources.count; i++) {
        const SampledSource *source = &prospector->sources.at[i];
        for (int kind = 0; kind < LOAD_KINDS; kind++)
            totals[kind] += source->stands_for * prospector->loads[source->cluster].of[kind] *
                            source->in_view.of[kind ^ 1];
        for (int k = 0; k < source->sightings.count; k++)
            counts[source->sightings.at[k].cluster]++;
    }
    for (int i = 0; i < prospector->sources.count; i++) {
        const SampledSource *source = &prospector->sources.at[i];
        Load price = {0};
        for (int kind = 0; kind < LOAD_KINDS; kind++)
            if (totals[kind] > 0)
                price.of[kind] =
                    (float)(source->stands_for * prospector->loads[source->cluster].of[kind ^ 1] /
                            (totals[kind] + totals[kind ^ 1]));
        for (int k = 0; k < source->sightings.count; k++) {
            const Sighting *sighting = &source->sightings.at[k];
            Footprints *sights = &prospector->prospects[sighting->cluster].sights;
            if (!sights->at)
                *sights =
                    (Footprints){NEW_RAW(prospector->arena, Footprint, counts[sighting->cluster])};
            sights->at[sights->count++] = (Footprint){sighting->slabs, price};
        }
    }
}

static int loose_view(const CutTree *tree, int cluster) {
    const DetailLeaves *detail = &tree->graph.detail;
    const uint64_t *row = matrix_row(tree->loose, detail->leaves[detail->first[cluster]]);
    return bitset_count(row, tree->loose.words);
}

// The loose rows of all clusters are known, and the new ones are much like them. So how far the
// sample is off for those tells how far it is off for these.
static void estimate_rows(const Prospector *prospector, Prospects *found) {
    const CutTree *tree = prospector->tree;
    double loose = 0, sampled_loose = 0;
    for (int cluster = 0; cluster < tree->graph.cluster_count; cluster++)
        loose += loose_view(tree, cluster);
    for (int i = 0; i < prospector->sources.count; i++)
        sampled_loose += prospector->sources.at[i].stands_for *
                         loose_view(tree, prospector->sources.at[i].cluster);
    for (int i = 0; i < prospector->sources.count; i++) {
        const SampledSource *source = &prospector->sources.at[i];
        const int *first = &tree->graph.detail.first[source->cluster];
        const double weight = source->stands_for * loose / max_double(sampled_loose, 1);
        found->pairs += weight * source->leaves_seen;
        found->row_bytes += weight * source->row_bytes * (first[1] - first[0]);
    }
}

Prospects find_prospects(Arena *arena, Worker *worker, Simd simd, const CutTree *tree,
                         const Haunts *haunts, int sources, int round) {
    const int count = tree->graph.cluster_count, threads = pool_size(worker);
    Prospector prospector = {arena,
                             simd,
                             tree,
                             cut_normals(),
                             NEW(arena, Load, count),
                             NEW(arena, Prospect, count),
                             NEW(arena, LeafShape, count),
                             .threads = NEW(arena, ProspectorThread, threads)};
    for (int cluster = 0; cluster < count; cluster++)
        prospector.prospects[cluster].leaf = tree->lone_leaves[cluster];
    place_players(&prospector, haunts);
    place_faces(&prospector, &worker->scratch);
    parallel_for(worker, count, shape_leaf, &prospector);
    sample_sources(&prospector, sources, round);
    parallel_for(worker, prospector.sources.count, flow_from_sample, &prospector);
    price_sightings(&prospector);
    for (int i = 0; i < threads; i++)
        arena_free(&prospector.threads[i].arena);

    Prospects found = {0};
    for (int cluster = 0; cluster < count; cluster++)
        if (prospector.prospects[cluster].sights.count)
            ARRAY_PUSH(arena, &found.prospects, prospector.prospects[cluster]);
    estimate_rows(&prospector, &found);
    return found;
}
