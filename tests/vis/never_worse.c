// A lone BSP's PVS gets no looser, unless a flag asks for it or it hid what can be seen.
#include "tests/vis/fixtures.h"
#include "vis/vis.h"

#define HIDES "the old PVS hides"

TEST(no_mode_loosens_a_sound_pvs) {
    static const char *const modes[] = {
        "-fast", "", "-full", "-transwater -fast", "-notranswater -fast", "-maxdistance 900 -fast"};
    for (GameId game = 0; game < GAME_COUNT; game++) {
        compile(cluttered_hall(game, 1, 30), (Flags){0});
        SUCCEEDS("cp m.bsp x.bsp && vis -fast x -o loose.bsp && vis -full x");
        const Bsp old = load_bsp("x.bsp"), loose = load_bsp("loose.bsp");
        CHECK(!pvs_covers(&old, &loose));
        for (int i = 0; i < COUNT_OF(modes); i++) {
            CHECK_LACKS(SUCCEEDS("vis x -o new.bsp %s", modes[i]), HIDES);
            const Bsp after = load_bsp("new.bsp");
            CHECK(pvs_covers(&old, &after));
        }
    }
}

TEST(what_either_pvs_hides_stays_hidden) {
    const Bsp old = compile(cluttered_hall(GAME_QUAKE, 4, 30), (Flags){.vis = "-full"}).bsp;
    SUCCEEDS("cp m.bsp x.bsp && vis -fast x");
    const Bsp after = load_bsp("x.bsp");
    CHECK(pvs_covers(&old, &after) && !pvs_covers(&after, &old));
    check_clear_lines(&after, 20000);
}

TEST(a_map_with_nothing_to_gain_keeps_its_bytes) {
    Bsp bsp = compile(serpent(GAME_HALFLIFE), (Flags){0}).bsp;
    SUCCEEDS("cp m.bsp x.bsp && vis -full x");
    bsp = load_bsp("x.bsp");
    bsp.visibility.size++; // as another compiler might lay it out
    save_bsp("x.bsp", &bsp);
    CHECK_LACKS(SUCCEEDS("vis -fast x -o new.bsp && cmp x.bsp new.bsp"), "CRC");
}

TEST(a_pvs_that_hides_clear_lines_is_replaced) {
    static const char *const modes[] = {"-fast", "-full", "-maxdistance 2000"};
    for (int distance = 200; distance <= 800; distance += 300) {
        compile(cluttered_hall(GAME_HALFLIFE, 8, 20),
                (Flags){.vis = text_print(test_arena(), "-maxdistance %d", distance)});
        const char *output = SUCCEEDS("cp m.bsp x.bsp && vis x %s", modes[distance / 300]);
        CHECK_HOLDS(output, "x.bsp: notice: " HIDES " clear lines");
        const Bsp after = load_bsp("x.bsp");
        check_clear_lines(&after, 20000);
    }
}

typedef struct {
    const Bsp *bsp;
    int from, to; // visleafs
} Slip;

static void row_with_slip(const void *context, int leaf, uint64_t *row, Arena *scratch) {
    const Slip *slip = context;
    (void)scratch;
    bsp_leaf_pvs(slip->bsp, leaf + 1, row);
    if (leaf == slip->from)
        bitset_remove(row, slip->to);
}

TEST(one_slip_is_mended_and_the_rest_is_kept) {
    compile(cluttered_hall(GAME_QUAKE, 1, 40), (Flags){0});
    SUCCEEDS("cp m.bsp x.bsp && vis -fast x -o loose.bsp && vis -full x");
    const Bsp sound = load_bsp("x.bsp"), loose = load_bsp("loose.bsp");
    const Vec3 from = vec3(-630, -500, 96), to = vec3(-630, 500, 96);
    const Slip slip = {&sound, bsp_leaf_at(&sound, 0, from) - 1, bsp_leaf_at(&sound, 0, to) - 1};
    const Bsp old = store_leaf_rows(pool_start(test_arena(), 1), &sound, row_with_slip, &slip);
    CHECK(slip.from != slip.to && !pvs_holds(&old, from, to));
    save_bsp("x.bsp", &old);

    CHECK_HOLDS(SUCCEEDS("vis -fast x"), HIDES " a few clear lines");
    const Bsp after = load_bsp("x.bsp");
    CHECK(pvs_holds(&after, from, to));
    CHECK(pvs_size(&after) - pvs_size(&old) < (pvs_size(&loose) - pvs_size(&old)) / 10);
}
