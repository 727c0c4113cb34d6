#include "bsp/bsp.h"
#include "common/base/bitset.h"
#include "tests/support/probe.h"

enum { SQUARES = 8, SQUARE = 192, WIDTH = SQUARES * SQUARE };

// A hall with walls of random length across it, so that a long leaf would look down many alleys.
static void save_maze(uint64_t seed) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(0, 0, 0, WIDTH, WIDTH, 128), "white");
    Random random = {seed};
    for (int x = SQUARE; x < WIDTH; x += SQUARE)
        for (int y = SQUARE; y < WIDTH; y += SQUARE) {
            const int length = 128 + 16 * random_below(&random, 5), way = random_below(&random, 4);
            const int start = way % 2 ? -length : 0;
            map_box(map,
                    way < 2 ? box_of(x + start, y, 0, x + start + length + 16, y + 16, 128)
                            : box_of(x, y + start, 0, x + 16, y + start + length + 16, 128),
                    "white");
        }
    map_point(map, "info_player_start", vec3(48, 48, 48), "");
    CHECK(map_save(map, "m"));
}

// Writes m.bsp and m.prt as bsp does, but with either set of weights.
static void build_world(Worker *worker, bool for_vis) {
    Arena *arena = test_arena();
    Log log = {0};
    const CsgFile csg = csg_file_read(arena, worker, &log, "m.csg", slurp("m.csg"));
    const Game *game = csg.target.game;
    const CsgHull *input = &csg.models.at[WORLD].hulls[DRAW_HULL];
    const NodeArenas nodes = node_arenas_new(worker);
    const SolidTree solid =
        solid_tree_build(worker, nodes, input, (SolidRules){&csg.planes, SKIN, true, true});
    const FillRules fill = {occupants_find(arena, &log, &csg.entities, &game->fill, (Strings){0})};
    CHECK_EQUAL(fill_outside(arena, solid, &fill), FILL_DONE);
    const HullFaces found =
        faces_in_open_space(worker, arena, nodes, solid, &csg.planes, input, false);
    const SplitterRules rules = {&csg.planes, SIMD_PLAIN, .for_vis = for_vis};
    const Tree tree = partition(worker, nodes, solid, found.splitting, &rules, false);

    ModelHulls world = {0};
    Hull *drawn = &world.hulls[DRAW_HULL];
    finish_draw_hull(worker, nodes, &csg, &(BspOptions){.transwater = true}, true, tree, found.open,
                     drawn);
    for (int hull = 1; hull < MAX_HULLS; hull++)
        world.hulls[hull].clip.root = CONTENTS_EMPTY;
    BspAssembly assembly = assemble_draw_hulls(worker, game, &csg, &world);
    add_clip_hulls(&assembly, &world, game->hull_count);
    spit("m.bsp", bsp_write(arena, &assembly.bsp));
    spit("m.prt", prt_file_write(arena, &drawn->portals, PRT_FOR_VIS));
    node_arenas_free(nodes);
    log_free(&log);
}

// Of all pairs of places on a grid, the number where one is in the PVS of the other.
static int pairs_in_pvs(const Bsp *bsp) {
    Ints leaves = {0};
    for (int x = 40; x < WIDTH; x += 64)
        for (int y = 40; y < WIDTH; y += 64)
            ARRAY_PUSH(test_arena(), &leaves, bsp_leaf_at(bsp, WORLD, vec3(x, y, 48)));
    uint64_t *row = NEW(test_arena(), uint64_t, bitset_words(bsp->models.at[WORLD].visleafs));
    int pairs = 0;
    for (int i = 0; i < leaves.count; i++) {
        CHECK(leaves.at[i]);
        bsp_leaf_pvs(bsp, leaves.at[i], row);
        for (int k = 0; k < i; k++)
            pairs += bitset_has(row, leaves.at[k] - 1);
    }
    return pairs;
}

TEST(the_weights_for_vis_give_a_smaller_pvs_than_those_for_size) {
    Worker *worker = pool_start(test_arena(), 1);
    for (uint64_t seed = 1; seed <= 2; seed++) {
        save_maze(seed);
        SUCCEEDS("csg m");
        int pairs[2];
        for (int for_vis = 0; for_vis < 2; for_vis++) {
            build_world(worker, for_vis);
            SUCCEEDS("vis -limits quakespasm m");
            const Bsp bsp = load_compiled("m.bsp").bsp;
            pairs[for_vis] = pairs_in_pvs(&bsp);
        }
        if (pairs[1] > 0.9 * pairs[0])
            FAIL("%d pairs of places are in the PVS, against %d", pairs[1], pairs[0]);
    }
    pool_stop(worker);
}
