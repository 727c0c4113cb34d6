// Quake's ambient sounds.
#include "tests/vis/fixtures.h"

static const uint8_t *ambient_at(const Bsp *bsp, Vec3 point) {
    return bsp->leaves.at[bsp_leaf_at(bsp, 0, point)].ambient;
}

TEST(leaves_hear_the_sky_and_liquids_that_they_see) {
    static const struct {
        const char *texture, *group_keys, *flags;
        GameId game;
        uint32_t levels; // water, sky, slime, lava, from the low byte
    } cases[] = {
        {"*water1", "", "", GAME_QUAKE, 0xff},
        {"*04water1", "", "-noambientsky", GAME_QUAKE, 0xff},
        {"sky1", "", "", GAME_QUAKE, 0xff00},
        {"*slime0", "", "-noambientwater", GAME_QUAKE, 0xff},
        {"*lava1", "", "-noambientslime", GAME_QUAKE, 0xff000000},
        {"*teleport", "", "", GAME_QUAKE, 0},
        {"*water1", "", "-noambientwater", GAME_QUAKE, 0},
        {"sky1", "", "-noambientsky", GAME_QUAKE, 0},
        {"*slime0", "", "-noambientslime", GAME_QUAKE, 0},
        {"*lava1", "", "-noambientlava", GAME_QUAKE, 0},
        {"sky1", "", "-noambient", GAME_QUAKE, 0},
        {"*water1", "_noambient=1", "", GAME_QUAKE, 0},
        {"sky", "", "", GAME_HALFLIFE, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = serpent(cases[i].game);
        map_entity(map, "func_group", cases[i].group_keys);
        map_box(map, box_of(0, 0, 0, 64, 128, 16), cases[i].texture);
        const Bsp bsp = compile(map, (Flags){.vis = cases[i].flags}).bsp;
        if (load_u32(ambient_at(&bsp, FIRST_END)) != cases[i].levels)
            FAIL("case %d has levels %x", i, (unsigned)load_u32(ambient_at(&bsp, FIRST_END)));
        CHECK_EQUAL(load_u32(ambient_at(&bsp, THIRD_END)), 0);
    }
}

TEST(a_lone_bsp_loses_sounds_only_to_a_flag_and_never_gains_one) {
    MapMaker *map = pool(GAME_QUAKE);
    map_box(map, box_of(-112, -112, 240, 112, 112, 256), "sky1");
    compile(map, (Flags){.vis = "-noambientwater"});
    SUCCEEDS("cp m.bsp x.bsp && vis x && vis x -noambientsky -o silent.bsp");
    const Bsp kept = load_bsp("x.bsp"), silent = load_bsp("silent.bsp");
    CHECK_EQUAL(load_u32(ambient_at(&kept, ABOVE_POOL)), 0xff00);
    CHECK_EQUAL(load_u32(ambient_at(&silent, ABOVE_POOL)), 0);
}
