#include "common/sys/file.h"
#include "tests/support/picture.h"
#include "tests/support/probe.h"

// The middle of the picture from a camera, without lighting again.
static Colour seen_from(const char *camera) {
    SUCCEEDS("rad -previewonly -preview p.png -previewsize 33 19 -camera %s m.bsp", camera);
    return image_get(picture_load("p.png"), 16, 9);
}

static MapMaker *lit_room(GameId game, const char *light) {
    MapMaker *map = standard_room(game, "grey red grey");
    map_point(map, "light", vec3(0, 0, 128), light);
    return map;
}

TEST(the_preview_looks_from_the_start_at_lit_textures) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = lit_room(game, "_light=200|light=200");
        const char *flags = "-bounce 0 -preview start.png -previewsize 160 90";
        CHECK_HOLDS(compile(map, (Flags){.rad = flags}).output, "-camera -72 -72 ");
        const Image image = picture_load("start.png");
        CHECK(image.width == 160 && image.height == 90);
        const Colour ahead = image_get(image, 80, 45), left = image_get(image, 2, 45);
        CHECK(ahead.r > 0.3 && ahead.g < 0.1); // from the WAD, in Half-Life
        CHECK(left.g > 0.1 && fabsf(left.r - left.g) < 0.05);
        CHECK(seen_from("0 0 64 0 -90").g > seen_from("100 100 64 0 -90").g + 0.05);
    }
}

TEST(drawing_alone_changes_nothing_and_gives_the_same_picture) {
    compile(lit_room(GAME_HALFLIFE, "_light=200"),
            (Flags){.rad = "-bounce 0 -preview a.png -previewsize 96 64 -threads 1"});
    SUCCEEDS("mkdir lone && cp m.bsp m.wad lone");
    SUCCEEDS("rad -previewonly -preview b.png -previewsize 96 64 -threads 7 lone/m.bsp");
    CHECK_TEXT(SUCCEEDS("cmp a.png b.png && cmp m.bsp lone/m.bsp && ls lone"), "m.bsp\nm.wad\n");
    const char *output =
        SUCCEEDS("rad -previewonly -preview c.png -previewsize 8 8 -extra -waddir . m");
    CHECK_HOLDS(output, "-extra has no effect");
    CHECK_LACKS(output, "-waddir has no effect");
}

TEST(the_preview_takes_its_colours_from_the_lit_file) {
    compile(lit_room(GAME_QUAKE, "light=250|_color=0 1 0"), (Flags){.rad = ""});
    const Colour green = seen_from("0 0 64 0 -90");
    CHECK(green.g > 0.3 && green.r < 0.05);
    file_remove("m.lit");
    const Colour grey = seen_from("0 0 64 0 -90");
    CHECK(grey.r > 0.1 && fabsf(grey.r - grey.g) < 0.05);
}

TEST(a_light_that_starts_off_is_off_in_the_preview) {
    compile(lit_room(GAME_HALFLIFE, "_light=200|targetname=a"), (Flags){.rad = "-bounce 0"});
    CHECK(seen_from("0 0 64 0 -90").g > 0.3);
    compile(lit_room(GAME_HALFLIFE, "_light=200|targetname=a|spawnflags=1"),
            (Flags){.rad = "-bounce 0"});
    CHECK_EQUAL(seen_from("0 0 64 0 -90").g, 0);
}

TEST(the_preview_sees_through_fences_glass_and_triggers) {
    static const struct {
        const char *class, *keys, *texture;
        int y;
        float least_green, most_green; // the wall behind is pure red
    } cases[] = {
        {"func_wall", "", "white", 16, 0.6f, 1},
        {"func_wall", "rendermode=4|renderamt=255", "{fence", 48, 0.6f, 1},
        {"func_wall", "rendermode=4|renderamt=255", "{fence", 16, 0, 0},
        {"func_wall", "rendermode=2|renderamt=64", "white", 16, 0.24f, 0.26f},
        {"trigger_once", "", "white", 16, 0, 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = lit_room(GAME_HALFLIFE, "_light=200");
        map_entity(map, cases[i].class, cases[i].keys);
        map_box(map, box_of(96, 0, 32, 100, 64, 160), cases[i].texture);
        compile(map, (Flags){.rad = "-bounce 0"});
        const Colour colour = seen_from(text_print(test_arena(), "64 %d 100 0 0", cases[i].y));
        CHECK(colour.r > 0.5 && colour.g >= cases[i].least_green &&
              colour.g <= cases[i].most_green);
    }
}

TEST(mistaken_preview_flags_are_refused) {
    compile(lit_room(GAME_HALFLIFE, "_light=200"), (Flags){0});
    CHECK_HOLDS(FAILS("rad -camera 0 0 0 0 0 m"), "add -preview");
    CHECK_HOLDS(FAILS("rad -preview p.png -previewsize 0 9 m"), "8192");
    CHECK_HOLDS(FAILS("rad -preview m.bsp m"), "overwrite");
}

TEST(an_entity_beyond_any_map_is_left_out_with_a_warning) {
    MapMaker *map = lit_room(GAME_QUAKE, "light=200");
    map_entity(map, "func_wall", "angles=0 0 1e9");
    map_box(map, box_of(0, 0, 0, 32, 32, 32), "grey");
    compile(map, (Flags){0});
    SUCCEEDS("LC_ALL=C sed 's/\"angles\"/\"origin\"/' m.bsp > far.bsp");
    CHECK_HOLDS(SUCCEEDS("rad -previewonly -preview p.png -previewsize 8 8 far.bsp"),
                "is left out of pictures");
}
