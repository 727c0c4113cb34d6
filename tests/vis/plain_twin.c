// The flows against their plain twin, which follows every chain of portals in doubles.
#include "tests/vis/fixtures.h"
#include "vis/vis.h"

// Well over the width of a graze, which the flows may count as blocked.
#define CLEARANCE 0.1

// Of pairs of clusters.
typedef struct {
    int plain, flows[QUALITY_FULL + 1];
} HiddenCounts;

// Fails if a flow hides a pair that the twin finds a clear chain for, and counts what each hides.
static void compare_flows(MapMaker *maker, HiddenCounts *counts) {
    Arena *arena = test_arena();
    Worker *worker = pool_start(arena, 1);
    Log log = {0};
    const CompiledMap map = {"m.bsp", .bsp = compile(maker, (Flags){0}).bsp};
    const Portals portals = {*prt_file_load(worker, &log, "m.prt", &map.bsp)};
    const BitMatrix clear = flow_plain(arena, &portals.file, CLEARANCE);
    const BitMatrix grazing = flow_plain(arena, &portals.file, 1e-4);
    const int size = clear.size, pairs = size * (size - 1) / 2;
    counts->plain += pairs - (bitset_count(grazing.bits, size * clear.words) - size) / 2;

    for (Quality quality = QUALITY_FAST; quality <= QUALITY_FULL; quality++) {
        const PortalGraph graph = graph_build(arena, worker, &log, &map, &portals, quality);
        const Visibility found =
            flow_all(worker, &log, &graph, (FlowSettings){simd_best(), quality});
        for (int from = 0; from < size; from++)
            BITSET_EACH(to, matrix_row(clear, from), clear.words)
                if (!bitset_has(matrix_row(found.sees, from), to))
                    FAIL("quality %d hides cluster %d from %d", quality, to, from);
        counts->flows[quality] += pairs - (int)found.pairs;
    }
    pool_stop(worker);
}

TEST(in_a_corridor_the_full_flow_is_exact) {
    HiddenCounts counts = {0};
    compare_flows(serpent(GAME_QUAKE), &counts);
    CHECK(counts.plain > 0);
    CHECK_EQUAL(counts.flows[QUALITY_FULL], counts.plain);
}

static void check_nearly_as_tight(const HiddenCounts *counts) {
    CHECK(counts->plain > 400);
    CHECK(counts->flows[QUALITY_FULL] >= 0.98 * counts->plain);
    CHECK(counts->flows[QUALITY_NORMAL] >= 0.98 * counts->plain);
    CHECK(counts->flows[QUALITY_FAST] >= 0.95 * counts->plain);
}

TEST(among_rooms_each_flow_is_safe_and_hides_nearly_as_much) {
    HiddenCounts counts = {0};
    for (uint64_t seed = 1; seed <= 3; seed++)
        compare_flows(grid_of_rooms(GAME_QUAKE, seed), &counts);
    check_nearly_as_tight(&counts);
}

TEST(among_leaning_pillars_each_flow_is_safe_and_hides_nearly_as_much) {
    MapMaker *map = grid_of_rooms(GAME_QUAKE, 4);
    for (int room = 0; room < 4; room++) {
        const Vec3 middle = vec3(room % 2 ? 392 : 648, room < 2 ? 392 : 648, 64);
        Plane sides[5] = {{vec3(0, 0, -1), 8}, {vec3(0, 0, 1), 136}};
        for (int side = 0; side < 3; side++) {
            const Vec3 normal = vec3_of_angles(17 * room + 120 * side + 5, 6 * side - 5);
            sides[2 + side] = (Plane){normal, vec3_dot(normal, middle) + 32};
        }
        map_brush(map, sides, COUNT_OF(sides), "white");
    }
    HiddenCounts counts = {0};
    compare_flows(map, &counts);
    check_nearly_as_tight(&counts);
}
