// Faces are cut for their textures, their lightmaps and the tree, and shadows care for none of
// those. Joining them again leaves a quarter to a half fewer polygons to meet.
//
// Two convex polygons make a convex one only if they share a whole edge. So each polygon in turn
// looks its edges up among those of the earlier ones, and absorbs neighbours for as long as it can.
#include "common/base/hash.h"
#include "rad/trace/tracer.h"

#include <string.h>

enum { PLANE_GROUPS = 16 }; // a task each

typedef struct {
    Occluder *occluder;
    Winding corners; // the true ones; none once it has been absorbed
    bool has_grown;
} Plate;

typedef struct {
    Arena *arena;
    Plate *plates;
    HashTable edges; // by their ends; each is its plate * POLYGON_CORNERS + its first corner
} PlateMerger;

typedef struct {
    Occluder *polygons;
    Ints groups[PLANE_GROUPS];
} MergeJob;

// Equal vectors give equal numbers, and others seldom do. The half makes -0 and 0 alike.
static uint64_t digest(Vec3 a, double more) {
    const double sum = vec3_dot(a, vec3(1, 1.6180339887, 2.7182818284)) + more + 0.5;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    return hash_u64(bits);
}

static uint64_t edge_hash(Vec3 from, Vec3 to) {
    return digest(vec3_step(from, to, PI), 0);
}

static Vec3 corner_of(Winding winding, int i) {
    return winding.points[i < winding.count ? i : i - winding.count];
}

static bool cast_alike(const Occluder *a, const Occluder *b) {
    return a->plane.dist == b->plane.dist && vec3_equal(a->plane.normal, b->plane.normal) &&
           a->caster == b->caster && a->sky == b->sky && a->one_sided == b->one_sided &&
           a->kin == b->kin;
}

// Whether every corner turns the same way about the normal.
static bool is_convex(Winding winding, Vec3 normal) {
    int left_turns = 0;
    for (int i = 0; i < winding.count; i++) {
        const Vec3 corner = corner_of(winding, i + 1);
        left_turns += vec3_dot(normal, vec3_cross(vec3_sub(corner, winding.points[i]),
                                                  vec3_sub(corner_of(winding, i + 2), corner))) > 0;
    }
    return left_turns == 0 || left_turns == winding.count;
}

// Joins two plates whose edges from these corners are each other's reverse, if that makes one.
static bool absorb(Arena *arena, Plate *plate, int edge, Plate *other, int other_edge) {
    Vec3 outline[2 * POLYGON_CORNERS], corners[2 * POLYGON_CORNERS];
    int count = 0;
    for (int i = 1; i < plate->corners.count; i++)
        outline[count++] = corner_of(plate->corners, edge + i);
    for (int i = 1; i < other->corners.count; i++)
        outline[count++] = corner_of(other->corners, other_edge + i);
    const Winding both = true_corners((Winding){outline, count}, corners);
    if (both.count < 3 || both.count > POLYGON_CORNERS ||
        !is_convex(both, plate->occluder->plane.normal))
        return false;
    plate->corners = winding_copy(arena, both);
    plate->has_grown = other->has_grown = true;
    other->corners.count = 0;
    return true;
}

static bool absorb_any(const PlateMerger *merger, Plate *plate) {
    for (int edge = 0; edge < plate->corners.count; edge++) {
        const Vec3 from = plate->corners.points[edge], to = corner_of(plate->corners, edge + 1);
        for (HashProbe probe = hash_probe(&merger->edges, edge_hash(to, from));
             hash_next(&probe);) {
            Plate *other = &merger->plates[probe.index / POLYGON_CORNERS];
            const int first = probe.index % POLYGON_CORNERS;
            if (other->corners.count && cast_alike(plate->occluder, other->occluder) &&
                vec3_equal(other->corners.points[first], to) &&
                vec3_equal(corner_of(other->corners, first + 1), from) &&
                absorb(merger->arena, plate, edge, other, first))
                return true;
        }
    }
    return false;
}

static void merge_group(void *context, int index, Worker *worker) {
    const MergeJob *job = context;
    const Ints group = job->groups[index];
    Arena *scratch = &worker->scratch;
    PlateMerger merger = {scratch, NEW_RAW(scratch, Plate, group.count),
                          hash_table_for(scratch, 4 * group.count)};
    for (int i = 0; i < group.count; i++) {
        Occluder *occluder = &job->polygons[group.at[i]];
        Plate *plate = &merger.plates[i];
        *plate = (Plate){occluder, true_corners(occluder->winding,
                                                NEW_RAW(scratch, Vec3, occluder->winding.count))};
        if (plate->corners.count < 3 || plate->corners.count > POLYGON_CORNERS)
            continue;
        while (absorb_any(&merger, plate))
            continue;
        for (int k = 0; k < plate->corners.count; k++)
            hash_insert(scratch, &merger.edges,
                        edge_hash(plate->corners.points[k], corner_of(plate->corners, k + 1)),
                        i * POLYGON_CORNERS + k);
    }
    for (const Plate *plate = merger.plates; plate < merger.plates + group.count; plate++)
        if (plate->has_grown)
            plate->occluder->winding = winding_copy(&worker->arena, plate->corners);
}

void occluders_merge(Arena *arena, Worker *worker, Occluders *occluders) {
    MergeJob job = {occluders->polygons.at};
    for (int i = 0; i < occluders->polygons.count; i++) {
        const Occluder *occluder = &occluders->polygons.at[i];
        if (!occluder->alpha_mask)
            ARRAY_PUSH(
                arena,
                &job.groups[digest(occluder->plane.normal, occluder->plane.dist) % PLANE_GROUPS],
                i);
    }
    parallel_for(worker, PLANE_GROUPS, merge_group, &job);
}
