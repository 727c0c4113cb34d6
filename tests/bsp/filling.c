#include "common/sys/file.h"
#include "tests/support/probe.h"

static const Vec3 in_closet = {{500, 50, 60}}, in_void = {{300, 0, 60}};

// The standard room, and a sealed closet that may hold an entity.
static MapMaker *with_closet(GameId game, const Vec3 *occupant) {
    MapMaker *map = standard_room(game, "white");
    map_room(map, box_of(400, 0, 0, 600, 100, 128), "white");
    if (occupant)
        map_point(map, "monster_army", *occupant, "");
    return map;
}

TEST(what_is_filled_follows_the_game_and_the_flags) {
    enum { E = CONTENTS_EMPTY, S = CONTENTS_SOLID };
    const struct {
        const char *flags;
        GameId game;
        int closet[2], outside; // in hulls 0 and 1; in both
    } cases[] = {
        {"", GAME_HALFLIFE, {S, E}, S},
        {"-noinsidefill", GAME_HALFLIFE, {E, E}, S},
        {"-filltype inside", GAME_HALFLIFE, {S, S}, S},
        {"-nofill", GAME_HALFLIFE, {E, E}, E},
        {"", GAME_QUAKE, {S, S}, S},
        {"-filltype outside", GAME_QUAKE, {E, E}, S},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Bsp bsp =
            compile(with_closet(cases[i].game, NULL), (Flags){.bsp = cases[i].flags}).bsp;
        for (int hull = 0; hull < 2; hull++) {
            CHECK_EQUAL(bsp_contents_at(&bsp, 0, hull, in_closet), cases[i].closet[hull]);
            CHECK_EQUAL(bsp_contents_at(&bsp, 0, hull, in_void), cases[i].outside);
        }
        CHECK_EQUAL(face_at(&bsp, vec3(500, 50, 0), vec3(0, 0, 1)) != NULL,
                    cases[i].closet[0] == E);
        CHECK_EQUAL(file_exists("m.prt"), cases[i].outside == S);
    }
}

TEST(a_monster_standing_on_the_floor_keeps_its_closet_open) {
    const Vec3 standing = vec3(500, 50, 24);
    const Bsp bsp = compile(with_closet(GAME_QUAKE, &standing), (Flags){0}).bsp;
    for (int hull = 0; hull < 3; hull++)
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, hull, in_closet), CONTENTS_EMPTY);
}

TEST(an_entity_on_the_floor_or_the_ceiling_keeps_a_half_life_pocket_open) {
    for (int z = 0; z <= 128; z += 128) {
        const Vec3 origin = vec3(500, 50, z);
        const Bsp bsp = compile(with_closet(GAME_HALFLIFE, &origin), (Flags){0}).bsp;
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, in_closet), CONTENTS_EMPTY);
    }
}

TEST(a_pocket_within_detail_is_filled_on_request) {
    const struct {
        const char *flags;
        GameId game;
        int contents;
    } cases[] = {
        {"", GAME_QUAKE, CONTENTS_SOLID},
        {"-filldetail 0", GAME_QUAKE, CONTENTS_EMPTY},
        {"", GAME_HALFLIFE, CONTENTS_EMPTY},
        {"-filldetail", GAME_HALFLIFE, CONTENTS_SOLID},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = standard_room(cases[i].game, "white");
        map_entity(map, "func_detail", "zhlt_detaillevel=1");
        map_room(map, box_of(0, 0, 64, 32, 32, 96), "white");
        const Bsp bsp = compile(map, (Flags){.bsp = cases[i].flags}).bsp;
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(16, 16, 80)), cases[i].contents);
    }
}

TEST(sky_lies_behind_every_sky_face) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 256, 256, 128), "SKY");
    for (int i = 0; i < 4; i++) // steps of sky that stand out into the void
        map_box(map, box_of(64 * i, 0, 128, 64 * i + 64, 100 + 30 * i, 160 + 40 * i), "SKY");
    map_point(map, "info_player_start", vec3(40, 40, 40), "");
    const Bsp bsp = compile(map, (Flags){0}).bsp;
    for (int x = 8; x < 256; x += 16)
        for (int y = 8; y < 256; y += 16) {
            CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(x, y, 129)), CONTENTS_SKY);
            CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(x, y, 150)),
                        y < 100 + x / 64 * 30 ? CONTENTS_SKY : CONTENTS_SOLID);
        }
}

TEST(sky_seals_and_keeps_its_contents) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp bsp =
            compile(standard_room(game, "white white white white white sky"), (Flags){0}).bsp;
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(0, 0, 200)), CONTENTS_SKY);
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(0, 0, 300)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 0, vec3(120, 0, 100)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&bsp, 0, 1, vec3(0, 0, 200)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp.faces.count, 6);
    }
}
