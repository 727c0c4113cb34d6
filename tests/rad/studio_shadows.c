// Shadows from a generated model, under a sun straight overhead.
#include "rad/studio/studio.h"
#include "tests/support/mdlmaker.h"
#include "tests/support/probe.h"

static Compiled light_room(const char *class, const char *keys, const char *flags) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "sky sky sky sky white sky");
    map_point(map, "light_environment", vec3(0, 0, 180), "_light=50|pitch=-90");
    map_point(map, class, vec3(0, 0, 8), keys);
    CHECK(map_save(map, "maps/m"));
    const char *output =
        SUCCEEDS("csg maps/m && bsp maps/m && rad maps/m -bounce 0 -sky 0 -blur 1 %s", flags);
    Compiled compiled = load_compiled("maps/m.bsp");
    compiled.output = output;
    return compiled;
}

// A letter for each of a few places on the floor, # where it is dark.
static const char *shadow_picture(const Compiled *compiled) {
    const Vec3 places[] = {{{16, 0, 0}}, {{48, 0, 0}}, {{80, 0, 0}}, {{0, 48, 0}}, {{-32, 0, 0}}};
    char *picture = NEW(test_arena(), char, COUNT_OF(places) + 1);
    for (int i = 0; i < COUNT_OF(places); i++)
        picture[i] = luxel_at(&compiled->bsp, places[i], vec3(0, 0, 1), 0).x < 70 ? '#' : '.';
    return picture;
}

#define PLATE "model=models/plate.mdl|"

TEST(keys_place_and_choose_the_model) {
    static const struct {
        const char *class, *keys, *flags, *picture;
    } rows[] = {
        {"env_static", PLATE "body=0", "", "##..."},
        {"env_static", PLATE "spawnflags=4", "", "....."},
        {"env_static", PLATE "body=0", "-nostudioshadow", "....."},
        {"cycler", PLATE "body=0", "", "....."},
        {"cycler", PLATE "body=0", "-studioshadowall", "##..."},
        {"cycler", PLATE "zhlt_studioshadow=0", "-studioshadowall", "....."},
        {"cycler", PLATE "rendermode=2|renderamt=99", "-studioshadowall", "....."},
        {"info_player_deathmatch", PLATE "body=0", "-studioshadowall", "....."},
        {"cycler", PLATE "zhlt_studioshadow=1", "", "##..."},
        {"env_static", PLATE "angles=0 90 0|xform=1 0.5 1", "", "...#."},
        {"env_static", PLATE "angles=30 0 0", "", "....#"},
        {"env_static", PLATE "scale=1.5", "", "###.."},
        {"env_static", PLATE "xform=0.5 1 1", "", "#...."},
        {"env_static", PLATE "body=1", "", "#...."},
        {"env_static", PLATE "skin=1", "", ".#..."},
        {"env_static", PLATE "skin=2", "", "....."},
        {"env_static", PLATE "skin=1|zhlt_shadowmode=2", "", "##..."},
        {"env_static", "model=models/bare.mdl|skin=1", "", ".#..."},
    };
    SUCCEEDS("mkdir maps models");
    spit("models/plate.mdl", mdl_make(test_arena(), true));
    spit("models/bare.mdl", mdl_make(test_arena(), false));
    spit("models/bareT.mdl", mdl_make(test_arena(), true));
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const Compiled compiled = light_room(rows[i].class, rows[i].keys, rows[i].flags);
        if (!text_equal(shadow_picture(&compiled), rows[i].picture))
            FAIL("%s %s: %s, not %s", rows[i].keys, rows[i].flags, shadow_picture(&compiled),
                 rows[i].picture);
    }
}

TEST(a_model_is_found_wherever_the_game_would_find_it) {
    static const struct {
        const char *folder, *flags;
    } rows[] = {{"game/mod", "-moddir game/mod/"},
                {"game/mod_addon", "-gamedir game/mod"},
                {"game/mod_downloads", "-waddir game/mod"},
                {"game/valve", "-moddir game/mod"},
                {"maps", ""}}; // where its WAD is
    SUCCEEDS("mkdir -p maps game/mod");
    for (int i = 0; i < COUNT_OF(rows); i++) {
        SUCCEEDS("mkdir -p %s/models", rows[i].folder);
        const char *path = text_print(test_arena(), "%s/models/plate.mdl", rows[i].folder);
        spit(path, mdl_make(test_arena(), true));
        const Compiled compiled = light_room("env_static", PLATE "body=0", rows[i].flags);
        CHECK(text_equal(shadow_picture(&compiled), "##..."));
        SUCCEEDS("rm %s", path);
    }
    CHECK_HOLDS(SUCCEEDS("rad maps/m -fast -moddir nowhere"), "nowhere, which is no folder");
}

// The sun's slant puts the plate's shadow over its own origin.
TEST(a_model_can_spare_the_luxel_that_lights_it) {
    SUCCEEDS("mkdir maps models");
    spit("models/plate.mdl", mdl_make(test_arena(), true));
    MapMaker *map = standard_room(GAME_HALFLIFE, "sky sky sky sky white sky");
    map_point(map, "light_environment", vec3(0, 0, 180), "_light=50|pitch=-70|angle=180");
    map_point(map, "env_static", vec3(1, -1, 0), PLATE "body=0");
    CHECK(map_save(map, "maps/m"));
    SUCCEEDS("csg maps/m && bsp maps/m");
    const char *const flags[] = {"", "-studioshadowall -nostudiolightspot", "-studioshadowall",
                                 "-studiolightspot"};
    for (int i = 0; i < COUNT_OF(flags); i++) {
        SUCCEEDS("rad maps/m -bounce 0 -sky 0 -blur 1 %s", flags[i]);
        const Bsp bsp = load_compiled("maps/m.bsp").bsp;
        CHECK_NEAR(luxel_at(&bsp, vec3(0, 0, 0), vec3(0, 0, 1), 0).x, i < 2 ? 0 : 147, 1);
        CHECK_EQUAL(luxel_at(&bsp, vec3(16, 0, 0), vec3(0, 0, 1), 0).x, 0);
    }
}

TEST(a_missing_or_damaged_model_is_a_warning) {
    SUCCEEDS("mkdir maps models");
    CHECK_HOLDS(light_room("env_static", PLATE "body=0", "").output,
                "there is no models/plate.mdl");
    spit_text("models/plate.mdl", "IDPO");
    CHECK_HOLDS(light_room("env_static", PLATE "body=0", "").output, "it is not a studio model");
    spit("models/plate.mdl", mdl_make(test_arena(), false));
    CHECK_HOLDS(light_room("env_static", PLATE "body=0", "").output,
                "there is no models/plateT.mdl");
}

static const char *read_copy(Bytes model, size_t size, size_t damaged, MdlTriangles *triangles) {
    uint8_t *bytes = COPY(test_arena(), uint8_t, model.data, size);
    if (damaged < size)
        bytes[damaged] ^= 0x80;
    return mdl_read(test_arena(), (Bytes){bytes, size}, (Bytes){bytes, size}, 0, 1, triangles);
}

TEST(every_truncation_is_refused_and_no_damage_crashes) {
    const Bytes model = mdl_make(test_arena(), true);
    MdlTriangles triangles;
    CHECK(!read_copy(model, model.size, SIZE_MAX, &triangles));
    CHECK_EQUAL(triangles.count, 2);
    CHECK_NEAR(vec3_distance(triangles.at[0].corners[2], vec3(64, -16, 96)), 0, 1e-4);
    for (size_t size = 0; size < model.size; size++) {
        CHECK(read_copy(model, size, SIZE_MAX, &triangles));
        CHECK(!read_copy(model, model.size, size, &triangles) || !triangles.count);
    }
}

static Bytes first_bytes(Bytes file, size_t size) {
    return (Bytes){COPY(test_arena(), uint8_t, file.data, size), size};
}

// What follows the skins in a texture file is never read, so it may be cut off.
TEST(every_truncation_of_a_model_or_its_texture_file_is_refused_or_harmless) {
    const Bytes bare = mdl_make(test_arena(), false), textures = mdl_make(test_arena(), true);
    MdlTriangles whole, triangles;
    CHECK(!mdl_read(test_arena(), bare, textures, 0, 1, &whole));
    for (size_t size = 0; size < bare.size; size++) {
        const Bytes cut = first_bytes(bare, size);
        CHECK_EQUAL(mdl_needs_texture_file(cut), size >= 244); // once its header is whole
        CHECK(mdl_read(test_arena(), cut, textures, 0, 1, &triangles));
    }
    const MdlSkin skin = whole.at[0].skin;
    const size_t needed = (size_t)(skin.pixels - textures.data) + (size_t)skin.width * skin.height;
    for (size_t size = 0; size < textures.size; size++) {
        const char *fault =
            mdl_read(test_arena(), bare, first_bytes(textures, size), 0, 1, &triangles);
        CHECK_EQUAL(fault != NULL, size < needed);
        CHECK_EQUAL(triangles.count, fault ? 0 : whole.count);
    }
}
