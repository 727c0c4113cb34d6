// Random sealed maps, held to a direct test against their brushes. SEEDS="1 10000" in the
// environment tries that range in place of the quick set; a map that fails is left as SEED.map.
#include "common/base/bitset.h"
#include "common/sys/platform.h"
#include "tests/support/probe.h"
#include "tests/support/randommap.h"

// Nothing is asked of a point this near a brush: cracks are closed and near planes made one.
static const double MARGIN = 0.1;
enum { QUICK_SEEDS = 40, STEPS = 300 };

// Each of these once found a fault.
static const int past_failures[] = {101, 144, 169, 185, 229, 243, 1012, 1481, 1814, 4911};

typedef struct {
    Arena *arena;
    const Bsp *bsp;
    Random random;
    int hull;
    Solids solids;
    Winding *faces;
    uint64_t *pvs;
} Walk;

static const char *check_contents(const Walk *walk, Vec3 point, int wanted) {
    const int got = bsp_contents_at(walk->bsp, 0, walk->hull, point);
    return got == wanted
               ? NULL
               : text_print(walk->arena, "hull %d is %s at " VEC3_FORMAT ", %.3f from a surface",
                            walk->hull, contents_name(got), VEC3_PARTS(point),
                            solids_clearance(walk->solids, point));
}

// As renderers draw a face: a fan of triangles. Each is taken a little larger.
static bool fan_holds(Winding winding, Vec3 normal, Vec3 point) {
    for (int i = 2; i < winding.count; i++) {
        const Vec3 corners[] = {winding.points[0], winding.points[i - 1], winding.points[i]};
        bool is_inside =
            box_holds(box_padded(winding_bounds((Winding){corners, 3}), MARGIN), point);
        for (int k = 0; k < 3 && is_inside; k++) {
            const Vec3 out =
                vec3_unit(vec3_cross(normal, vec3_sub(corners[(k + 1) % 3], corners[k])));
            is_inside = vec3_dot(out, vec3_sub(point, corners[k])) <= MARGIN / 2;
        }
        if (is_inside)
            return true;
    }
    return false;
}

// Where a ray meets the front of a face, or -1.
static double face_reach(const Walk *walk, int index, Vec3 from, Vec3 way) {
    const Plane plane = bsp_face_plane(walk->bsp, &walk->bsp->faces.at[index]);
    const double fall = -vec3_dot(plane.normal, way);
    if (fall <= 0)
        return -1;
    const double reach = plane_distance(plane, from) / fall;
    return fan_holds(walk->faces[index], plane.normal, vec3_step(from, way, reach)) ? reach : -1;
}

// The ray is clear as far as `clear`, and deep in a brush by `blocked`.
static const char *check_sight(const Walk *walk, Vec3 from, Vec3 way, double clear,
                               double blocked) {
    const Bsp *bsp = walk->bsp;
    bsp_leaf_pvs(bsp, bsp_leaf_at(bsp, 0, from), walk->pvs);
    for (int part = 1; part <= 8; part++) {
        const Vec3 to = vec3_step(from, way, clear * part / 8);
        const int leaf = bsp_leaf_at(bsp, 0, to);
        if (!leaf || !bitset_has(walk->pvs, leaf - 1))
            return text_print(walk->arena,
                              "the PVS at " VEC3_FORMAT " lacks leaf %d at " VEC3_FORMAT,
                              VEC3_PARTS(from), leaf, VEC3_PARTS(to));
    }
    BITSET_EACH(bit, walk->pvs, bitset_words(bsp->models.at[0].visleafs)) {
        const BspLeaf *leaf = &bsp->leaves.at[bit + 1];
        for (int i = 0; i < leaf->mark_count; i++) {
            const double reach = face_reach(walk, bsp->marks.at[leaf->first_mark + i], from, way);
            if (reach >= clear && reach <= blocked)
                return NULL;
        }
    }
    return text_print(walk->arena, "there is a hole at " VEC3_FORMAT ", seen from " VEC3_FORMAT,
                      VEC3_PARTS(vec3_step(from, way, blocked)), VEC3_PARTS(from));
}

// Half of the steps aim close to a corner or an edge, where the trouble is.
static Vec3 pick_way(Walk *walk, Solids brushes, Vec3 from) {
    const Vec3 stray = random_direction(&walk->random);
    if (random_below(&walk->random, 2))
        return stray;
    const Solid *brush = &brushes.at[random_below(&walk->random, brushes.count)];
    const Vec3 a = brush->corners.at[random_below(&walk->random, brush->corners.count)];
    const Vec3 b = brush->corners.at[random_below(&walk->random, brush->corners.count)];
    const Vec3 aim = vec3_lerp(a, b, random_between(&walk->random, 0, 1));
    return vec3_unit(vec3_sub(vec3_add(aim, stray), from));
}

// Wanders from the start in straight lines, so that it never enters a pocket that bsp may fill,
// and tries the hull on both sides of each surface that it meets.
static const char *walk_hull(Walk *walk, const RandomMap *map) {
    const char *fault = NULL;
    Vec3 at = map->start;
    for (int step = 0; step < STEPS && !fault; step++) {
        const Vec3 way = pick_way(walk, map->brushes, at);
        const double clear = solids_reach(walk->solids, at, way, MARGIN);
        const double blocked = solids_reach(walk->solids, at, way, -MARGIN);
        if (blocked == HUGE_VAL) // out through a joint of the shell
            continue;
        fault = check_contents(walk, vec3_step(at, way, clear), CONTENTS_EMPTY);
        if (!fault)
            fault = check_contents(walk, vec3_step(at, way, blocked), CONTENTS_SOLID);
        if (!fault && !walk->hull)
            fault = check_sight(walk, at, way, clear, blocked);
        at = vec3_step(at, way, clear * random_between(&walk->random, 0.2, 0.95));
    }
    return fault;
}

static const char *check_bsp(Arena *arena, const RandomMap *map, const Bsp *bsp) {
    Walk walk = {arena,
                 bsp,
                 {1},
                 .faces = NEW(arena, Winding, bsp->faces.count),
                 .pvs = NEW(arena, uint64_t, bitset_words(bsp->models.at[0].visleafs))};
    for (int i = 0; i < bsp->faces.count; i++)
        walk.faces[i] = bsp_face_winding(arena, bsp, &bsp->faces.at[i]);
    const Game *game = map->map->game;
    const char *fault = NULL;
    for (; walk.hull < game->hull_count && !fault; walk.hull++) {
        ARRAY_NEW(arena, &walk.solids, map->brushes.count);
        for (int i = 0; i < map->brushes.count; i++)
            walk.solids.at[i] = solid_swept(arena, map->brushes.at[i], game->hulls[walk.hull]);
        fault = walk_hull(&walk, map);
    }
    return fault;
}

static const char *check_after(Arena *arena, const RandomMap *map, const char *command) {
    const Outcome outcome = shell("%s", command);
    if (outcome.code)
        return text_print(arena, "exit code %d: %s", outcome.code, outcome.output);
    Log log = {.terminal = stdout};
    const Bsp bsp = bsp_load(arena, &log, "m.bsp");
    log_free(&log);
    const char *fault = check_bsp(arena, map, &bsp);
    return fault ? text_print(arena, "after %s, %s", command, fault) : NULL;
}

static bool holds(int seed) {
    Arena arena = {0};
    const RandomMap map = random_map(&arena, (uint64_t)seed);
    CHECK(map_save(map.map, "m"));
    const char *fault = check_after(&arena, &map, "csg -quiet m && bsp -quiet m && vis -quiet m");
    // Cuts take longer than all the rest, so a quarter of the maps get them, in both games.
    if (!fault && seed % 8 < 2)
        fault = check_after(&arena, &map, "vis -quiet -addleaves 24 m");
    if (fault) {
        printf("seed %d: %s\n", seed, fault);
        fflush(stdout);
        CHECK(map_save(map.map, text_print(&arena, "%d", seed)));
    }
    arena_free(&arena);
    return !fault;
}

TEST(random_sealed_maps_match_their_brushes) {
    double range[2] = {1, QUICK_SEEDS};
    const char *seeds = platform_variable(test_arena(), "SEEDS");
    CHECK(!seeds || parse_numbers(seeds, range, 2) == 2);
    int failures = 0;
    for (int seed = (int)range[0]; seed <= range[1]; seed++) {
        restart_time_limit();
        failures += !holds(seed);
    }
    CHECK_EQUAL(failures, 0);
}

TEST(maps_that_once_failed_match_their_brushes) {
    for (int i = 0; i < COUNT_OF(past_failures); i++)
        CHECK(holds(past_failures[i]));
}
