// Finding WADs, and what of their textures goes into the BSP.
#include "tests/csg/inspect.h"

#include "common/format/wad.h"
#include "common/sys/file.h"

static void write_wad(const char *path, GameId game, const char *names) {
    MapMaker *map = map_new(test_arena(), game);
    const Strings list = text_split(test_arena(), names, " ");
    for (int i = 0; i < list.count; i++)
        map_texture(map, list.at[i]);
    spit(path, wad_write(test_arena(), map->game->wad_version, &map->textures));
}

// Saves a cube whose WADs are those of the key alone.
static void save_cube(const char *textures, const char *wad_key) {
    MapMaker *map = cube_map(GAME_HALFLIFE, textures);
    map_world_keys(map, text_print(test_arena(), "wad=%s", wad_key));
    CHECK(map_save(map, "m"));
    file_remove("m.wad");
}

static const char *wad_key(const Built *built) {
    return entity_value(&built->file.entities.at[0], "wad");
}

static bool is_embedded(const Built *built, const char *name) {
    const Miptex *texture = texture_named(built, name);
    if (!texture)
        FAIL("%s is not in the texture lump", name);
    return texture->mips[0] != NULL;
}

TEST(halflife_leaves_textures_in_their_wads) {
    SUCCEEDS("mkdir valve");
    write_wad("valve/one.wad", GAME_HALFLIFE, "Brick shared");
    write_wad("two.wad", GAME_HALFLIFE, "wood SHARED");
    write_wad("idle.wad", GAME_HALFLIFE, "idle");
    write_wad("sdhlt.wad", GAME_HALFLIFE, "sky");
    save_cube("brick wood sky shared", "valve/one.wad;two.wad;idle.wad;sdhlt.wad");

    Built built = build_saved("");
    CHECK_TEXT(wad_key(&built), "one.wad;two.wad;");
    CHECK(!is_embedded(&built, "Brick") && !is_embedded(&built, "shared") &&
          is_embedded(&built, "sky"));
    CHECK_EQUAL(texture_named(&built, "Brick")->width, 64);
    CHECK_EQUAL(built.file.wads.count, 4);
    built = build_saved("-nowadautodetect");
    CHECK_TEXT(wad_key(&built), "one.wad;two.wad;idle.wad;");
    built = build_saved("-wadinclude TWO -wadautodetect");
    CHECK_TEXT(wad_key(&built), "one.wad;");
    CHECK(is_embedded(&built, "wood") && is_embedded(&built, "SHARED") &&
          !is_embedded(&built, "Brick"));
    built = build_saved("-nowadtextures");
    CHECK_TEXT(wad_key(&built), "");
    CHECK(is_embedded(&built, "Brick") && is_embedded(&built, "shared"));
}

TEST(wads_are_sought_in_many_places) {
    SUCCEEDS("mkdir -p root/valve");
    write_wad("root/valve/one.wad", GAME_HALFLIFE, "brick");
    save_cube("brick", "C:\\Half-Life\\valve\\One.wad");
    CHECK_HOLDS(FAILS("csg m"),
                "m.map:5: error: entity 0: C:\\Half-Life\\valve\\One.wad cannot be opened");
    CHECK_LACKS(SUCCEEDS("csg m -wadpath root/valve"), "warning");
    CHECK_LACKS(SUCCEEDS("WADROOT=root csg m"), "warning");
    write_wad("m.wad", GAME_HALFLIFE, "brick");
    CHECK_HOLDS(SUCCEEDS("csg m"), "no texture needs it");
}

TEST(a_damaged_wad_is_told_from_a_missing_one) {
    save_cube("brick", "one.wad");
    CHECK_HOLDS(FAILS("csg m"), "it is missing; the map lacks the texture brick, so put the WAD");
    spit_text("one.wad", "<html>");
    CHECK_HOLDS(FAILS("csg m"), "WAD3 file; the map lacks the texture brick, so get a good copy");
}

TEST(wad_configurations) {
    write_wad("one.wad", GAME_HALFLIFE, "brick");
    write_wad("my two.wad", GAME_HALFLIFE, "wood");
    save_cube("brick wood", "lost.wad");
    spit_text("wad.cfg",
              "\357\273\277// mods\r\nother { lost.wad }\r\nMine{\r\n\t\"one.wad\" // first\r\n"
              "\tinclude c:\\program files\\my two.wad\r\n}\r\n");
    Built built = build_saved("-wadconfig mine");
    CHECK_TEXT(wad_key(&built), "one.wad;");
    CHECK(is_embedded(&built, "wood"));
    CHECK_HOLDS(FAILS("csg m -wadconfig yours"), "no block is called \"yours\"");
    CHECK_HOLDS(FAILS("csg m -wadcfgfile wad.cfg"), "wad.cfg:2: error");

    spit_text("list.txt", "one.wad\nmy two.wad");
    built = build_saved("-wadcfgfile list.txt");
    CHECK_TEXT(wad_key(&built), "one.wad;my two.wad;");
    spit_text("list.txt", "mine\n{\none.wad\n");
    CHECK_HOLDS(FAILS("csg m -wadcfgfile list.txt -wadconfig mine"),
                "list.txt:1: error: this block");
}

TEST(a_list_of_wads_may_be_typed_in_many_ways) {
    static const char *const lists[] = {
        "one.wad;two.wad;",
        "\"one.wad;two.wad\"",
        "\"one.wad\";\"two.wad\"",
        "one.wad, two.wad",
        "one.wad\ttwo.wad",
        "one.wad; the first\ntwo.wad ; not three.wad",
        "one\t// not three.wad\ntwo.wad// the last",
    };
    write_wad("one.wad", GAME_HALFLIFE, "brick");
    write_wad("two.wad", GAME_HALFLIFE, "wood");
    save_cube("brick wood", "lost.wad");
    for (int i = 0; i < COUNT_OF(lists); i++) {
        spit_text("list.txt", lists[i]);
        const Built built = build_saved("-wadcfgfile list.txt");
        CHECK_LACKS(built.output, "warning");
        CHECK_TEXT(wad_key(&built), "one.wad;two.wad;");
    }
    spit_text("list.txt", "one.wad\ntwo.wad\nINCLUDE\"two.wad\"");
    const Built built = build_saved("-wadcfgfile list.txt");
    CHECK_TEXT(wad_key(&built), "one.wad;");
    spit_text("list.txt", "// one.wad\n");
    CHECK_HOLDS(SUCCEEDS("csg m -wadcfgfile list.txt"),
                "list.txt: warning: the file lists nothing");
}

TEST(wadinclude_takes_either_slash_and_says_when_it_matches_nothing) {
    SUCCEEDS("mkdir valve");
    write_wad("valve/one.wad", GAME_HALFLIFE, "brick");
    save_cube("brick", "valve/one.wad");
    const Built built = build_saved("-wadinclude 'Valve\\one' -wadinclude won.wad");
    CHECK(is_embedded(&built, "brick"));
    CHECK_HOLDS(built.output, "notice: -wadinclude won.wad has no effect");
    CHECK_LACKS(built.output, "Valve");
}

TEST(a_long_wad_key_is_no_fault_where_it_is_rewritten) {
    write_wad("one.wad", GAME_HALFLIFE, "brick");
    save_cube("brick", text_print(test_arena(), "C:/%01100d/one.wad", 0));
    const Built built = build_saved("");
    CHECK_LACKS(built.output, "warning");
    CHECK_TEXT(wad_key(&built), "one.wad;");
}

TEST(the_wads_tell_the_game) {
    write_wad("q.wad", GAME_QUAKE, "brick");
    write_wad("h.wad", GAME_HALFLIFE, "red");
    save_cube("brick", "q.wad");
    Built built = build_saved("");
    CHECK_EQUAL(built.file.target.game->id, GAME_QUAKE);
    CHECK(is_embedded(&built, "brick"));
    CHECK_HOLDS(FAILS("csg m -cliptype precise"), "Half-Life");
    built = build_saved("-notex");
    CHECK(!is_embedded(&built, "brick"));
    built = build_saved("-xwadpath .");
    CHECK(!is_embedded(&built, "brick"));

    save_cube("brick red", "q.wad;h.wad");
    CHECK_HOLDS(FAILS("csg m"), "q.wad is a WAD2 but h.wad is a WAD3");
    built = build_saved("-game halflife");
    CHECK(texture_named(&built, "brick")->palette);
    built = build_saved("-game quake");
    uint8_t colours[256][3];
    const Miptex *red = texture_named(&built, "red");
    miptex_colours(red, colours);
    CHECK(colours[red->mips[0][0]][0] > 2 * colours[red->mips[0][0]][1]);

    save_cube("null", "");
    built = build_saved("");
    CHECK_EQUAL(built.file.target.game->id, GAME_HALFLIFE);
    CHECK_HOLDS(built.output, "no WAD tells the game");
}

TEST(a_missing_texture_gets_a_placeholder) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        write_wad("one.wad", game, "brick");
        save_cube("brick LOST", "one.wad");
        const Built built = build_saved("");
        CHECK_HOLDS(built.output,
                    "m.map:8: warning: entity 0, brush 0: the texture LOST is in no WAD");
        const Miptex *texture = texture_named(&built, "lost");
        CHECK(texture->mips[0][0] != texture->mips[0][16]);
    }
    const Built built = build_saved("-missing_textures_as_zero_size");
    CHECK_EQUAL(texture_named(&built, "lost")->width, 0);
}

TEST(sets_are_completed) {
    write_wad("one.wad", GAME_HALFLIFE, "+0lamp +1lamp +Alamp -0tile -2tile +zbad fifteen_letters");
    save_cube("+1lamp -0tile fifteen_letters_and_more", "one.wad");
    const Built built = build_saved("");
    CHECK(texture_named(&built, "+0lamp") && texture_named(&built, "+Alamp"));
    CHECK(texture_named(&built, "-2tile") && is_embedded(&built, "-1tile"));
    CHECK(!is_embedded(&built, "fifteen_letters"));
    CHECK_HOLDS(built.output, "the texture -1tile is in no WAD");
    save_cube("+zbad", "one.wad");
    CHECK_HOLDS(FAILS("csg m"), "takes +zbad for a frame");
}

TEST(texture_sides_are_checked) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = cube_map(game, "odd");
        map_texture(map, "odd")->width = 24;
        CHECK(map_save(map, "m"));
        const Outcome outcome = shell("csg m");
        CHECK_EQUAL(outcome.code, game == GAME_HALFLIFE);
        CHECK_HOLDS(outcome.output, "odd is 24x64");
    }
}

TEST(a_tie_between_axes_goes_by_the_flag) {
    MapMaker *map = cube_map(GAME_QUAKE, "a");
    CHECK(map_save(map, "m"));
    spit_text("m.map", replaced(slurp_text("m.map"), "}\n}\n",
                                "( 32 0 0 ) ( 32 0 64 ) ( 0 32 0 ) a 0 0 0 1 1\n}\n}\n"));
    Built built = build_saved("");
    CHECK_NEAR(texel_at(&built, 0, vec3(20, 12, 0), vec3(1, 1, 0), 0), 12, 1e-4);
    built = build_saved("-nooldaxis");
    CHECK_NEAR(texel_at(&built, 0, vec3(20, 12, 0), vec3(1, 1, 0), 0), 20, 1e-4);
}
