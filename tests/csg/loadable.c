// Textures and WADs that would stop an engine.
#include "tests/csg/inspect.h"

#include <string.h>

// A cube whose WAD holds only this texture, to be changed before build_with_wad.
static Buffer wad_of_cube(const char *name) {
    CHECK(map_save(cube_map(GAME_HALFLIFE, name), "m"));
    Buffer wad = {.arena = test_arena()};
    const Bytes saved = slurp("m.wad");
    buffer_append(&wad, saved.data, saved.size);
    return wad;
}

static Built build_with_wad(const Buffer *wad, const char *flags) {
    spit("m.wad", buffer_bytes(wad));
    return build_saved(flags);
}

enum { TEXTURE_AT = 12, COUNT_AT = TEXTURE_AT + MIPTEX_HEADER_SIZE + 64 * 85, ENTRY_SIZE = 32 };

TEST(frames_get_one_spelling) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = cube_map(game, "+0Fan");
        map_texture(map, "+1FAN");
        map_texture(map, "+3Fan");
        const Built built = build(map, "");
        CHECK_HOLDS(built.output, "+2Fan is in no WAD");
        CHECK_EQUAL(built.textures.count, 4);
        for (int i = 0; i < 4; i++) {
            const Miptex *frame = &built.textures.at[i];
            CHECK_TEXT(frame->name + 2, "Fan");
            CHECK((frame->mips[0] != NULL) == (game == GAME_QUAKE || i == 1 || i == 2));
        }
    }
}

TEST(a_texture_past_the_engines_buffer_is_embedded) {
    for (int side = 512; side <= 528; side += 16) {
        MapMaker *map = cube_map(GAME_HALFLIFE, "poster");
        Miptex *poster = map_texture(map, "poster");
        poster->width = poster->height = side;
        poster->mips[0] = NEW(test_arena(), uint8_t, side * side);
        miptex_make_mips(test_arena(), poster);
        const Built built = build(map, "");
        CHECK((built.textures.at[0].mips[0] != NULL) == (side > 512));
        CHECK((strstr(built.output, "poster is 528x528") != NULL) == (side > 512));
        CHECK(entity_has(&built.file.entities.at[0], "wad") == (side == 512));
        CHECK_LACKS(build(map, "-limits xash3d").output, "poster");
    }
}

TEST(a_wad_that_the_engine_would_not_find_is_embedded) {
    CHECK(map_save(cube_map(GAME_HALFLIFE, "white"), "town.v2"));
    spit("m.map", slurp("town.v2.map"));
    const Built built = build_saved("-nowadautodetect");
    CHECK_HOLDS(built.output, "cannot open a WAD called town.v2.wad");
    CHECK(built.textures.at[0].mips[0] && !entity_has(&built.file.entities.at[0], "wad"));
}

TEST(a_short_palette_is_filled_up) {
    Buffer wad = wad_of_cube("red");
    store_u16(wad.data + COUNT_AT, 16);
    store_u32(wad.data + wad.size - ENTRY_SIZE + 4, COUNT_AT - TEXTURE_AT + 2 + 16 * 3);
    CHECK(!build_with_wad(&wad, "").textures.at[0].mips[0]);
    const Built built = build_with_wad(&wad, "-nowadtextures");
    CHECK_LACKS(built.output, "warning");
    CHECK(!memcmp(built.textures.at[0].palette, wad.data + COUNT_AT + 2, 16 * 3));
}

TEST(textures_that_would_mislead_the_engine_are_embedded) {
    Buffer wad = wad_of_cube("white");
    store_u16(wad.data + COUNT_AT, 0xffff);
    CHECK_HOLDS(build_with_wad(&wad, "").output, "its count of colours is wrong");

    wad = wad_of_cube("white");
    store_u32(wad.data + TEXTURE_AT + 28, MIPTEX_HEADER_SIZE);
    CHECK_HOLDS(build_with_wad(&wad, "").output, "gaps between its pixels");

    wad = wad_of_cube("+0fan");
    wad.data[TEXTURE_AT + 1] = '1';
    const Built built = build_with_wad(&wad, "");
    CHECK(built.textures.at[0].mips[0] && text_equal(built.textures.at[0].name, "+0fan"));
}

TEST(a_long_name_is_given_whole) {
    CHECK(map_save(cube_map(GAME_HALFLIFE, "fifteen_letters white"), "m"));
    const char *text = (const char *)slurp("m.map").data;
    spit_text("m.map", replaced(text, "white", "a_name_of_many_more_letters"));
    CHECK_HOLDS(build_saved("").output, "the texture a_name_of_many_more_letters is in no WAD");
    spit_text("m.map", replaced(text, "white", "fifteen_letters_b"));
    CHECK_HOLDS(build_saved("").output, "fifteen_letters_b is drawn as fifteen_letters");
    spit_text("m.map", replaced(text, "fifteen_letters", "fifteen_letters_b"));
    CHECK_LACKS(build_saved("").output, "warning");
}
