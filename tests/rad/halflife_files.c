// What rad reads and writes besides lightmaps: .rad files, WADs, lone BSPs, embedded lightmaps.
#include "tests/rad/halflife_sketch.h"

enum { PANEL_BYTE = 156 }; // under a PANEL of 1000

static double relit_byte(const char *flags) {
    SUCCEEDS("rad m -bounce 0 %s", flags);
    const Compiled lit = load_compiled("m.bsp");
    return luxel_at(&lit.bsp, vec3(0, 0, 0), UP, 0).x;
}

TEST(rad_files_are_read_as_people_save_them) {
    const char *const forms[] = {
        "lamp 1000",
        "\xef\xbb\xbflamp\t1000\r\n",
        "// texlights\rother 1 2 3\r  LAMP   255 255 255 1e3 // warm\r",
        "\"lamp\" \"1000 1000 1000\"\n",
        "lamp\xc2\xa0+1000.0\n\x1a",
        "lamp 5\n\nlamp 1000//again\n",
    };
    compile(sketch(PANEL), (Flags){0});
    for (int i = 0; i < COUNT_OF(forms); i++) {
        spit_text("m.rad", forms[i]);
        CHECK_NEAR(relit_byte("-strict"), PANEL_BYTE, 2);
    }
    const char wide[] = "\xff\xfel\0a\0m\0p\0 \0"
                        "1\0e\0"
                        "3\0\r\0\n\0";
    spit("m.rad", (Bytes){(const uint8_t *)wide, sizeof wide - 1});
    CHECK_NEAR(relit_byte("-strict"), PANEL_BYTE, 2);
    const char padded[32] = "lamp 1000\n";
    spit("m.rad", (Bytes){(const uint8_t *)padded, sizeof padded});
    CHECK_NEAR(relit_byte("-strict"), PANEL_BYTE, 2);
}

TEST(a_bad_line_of_a_rad_file_is_named) {
    compile(sketch(PANEL), (Flags){0});
    spit_text("m.rad", "lamp 1000\nother 1 2\nthird 255,255,255\nfourth\n");
    const char *output = SUCCEEDS("rad m");
    CHECK_HOLDS(output, "m.rad:2: warning: other is \"1 2\"");
    CHECK_HOLDS(output, "m.rad:3: warning: third is read only as far as \",255,255\"");
    CHECK_HOLDS(output, "m.rad:4: warning: fourth");
    CHECK_HOLDS(FAILS("rad m -lights m.bsp"), "not a text file");
}

TEST(later_rad_files_override_earlier_ones) {
    compile(sketch(PANEL), (Flags){0});
    spit_text("LIGHTS.RAD", "lamp 1000");
    CHECK_NEAR(relit_byte(""), PANEL_BYTE, 2);
    spit_text("m.rad", "lamp 500");
    CHECK_NEAR(relit_byte(""), 106, 2);
    spit_text("more.rad", "lamp 250");
    CHECK_NEAR(relit_byte("-lights more"), 73, 2);
    CHECK_NEAR(relit_byte("-lights 'C:\\mapping\\more.rad'"), 73, 2);
    CHECK_HOLDS(SUCCEEDS("rad m -lights less"), "warning: -lights names less");
}

TEST(textures_in_wads_light_the_map_as_embedded_ones_do) {
    const char *const text = "room red grey white;" LAMP PANEL "line lamp 1000;"
                             "with func_wall zhlt_lightflags=2;" SHELF "{fence";
    const Bytes embedded =
        compile(sketch(text), (Flags){.csg = "-nowadtextures", .rad = ""}).bsp.lighting;
    CHECK(bytes_equal(compile(sketch(text), (Flags){.rad = ""}).bsp.lighting, embedded));

    SUCCEEDS("mkdir alone wads && mv m.bsp m.rad alone && mv m.wad wads");
    const char *output = SUCCEEDS("rad alone/m -allowdark -o grey.bsp");
    CHECK_HOLDS(output, "warning: no WAD was found");
    CHECK_HOLDS(output, "m.wad");
    SUCCEEDS("rad alone/m -waddir wads -strict");
    CHECK(bytes_equal(load_compiled("alone/m.bsp").bsp.lighting, embedded));
}

TEST(a_lone_bsp_is_relit_as_it_was) {
    compile(sketch(LAMP), (Flags){.csg = "-nowadtextures", .rad = ""});
    const Bytes before = slurp("m.bsp");
    SUCCEEDS("mkdir alone && cp m.bsp alone && rad alone/m.bsp -strict");
    CHECK(bytes_equal(slurp("alone/m.bsp"), before));
}

TEST(a_lone_bsp_without_its_rad_file_keeps_its_light) {
    light_sketch(PANEL "line lamp 1000;light 0 0 160 _light=20", "");
    SUCCEEDS("rm m.rad m.src");
    const Bytes before = slurp("m.bsp");
    const char *output = FAILS("rad m.bsp");
    CHECK_HOLDS(output, "would go dark");
    CHECK_HOLDS(output, "no .rad file");
    CHECK_HOLDS(text_lower(test_arena(), output), "lamp");
    CHECK(bytes_equal(slurp("m.bsp"), before));
    CHECK_HOLDS(SUCCEEDS("rad m.bsp -allowdark"), "warning");
    CHECK(!bytes_equal(slurp("m.bsp"), before));
}

TEST(a_map_without_lights_is_not_blackened_in_silence) {
    CHECK_HOLDS(light_sketch("", "").output, "warning: nothing lights the map");
    CHECK_HOLDS(FAILS("rm m.src && rad m.bsp"),
                "no light entities, so they may have been stripped");
}

TEST(bad_keys_are_named_by_their_line) {
    const struct {
        const char *sketch, *message;
    } cases[] = {
        {"light 0 0 64 _light=bright", "_light is \"bright\""},
        {"light 0 0 64", "_light is \"\""},
        {"light 0 0 200 _light=200", "in or on a wall"},
        {"light_spot 0 0 64 _light=200|target=gone", "target is \"gone\""},
        {"light_spot 0 0 64 _light=200|angle=-2", "set pitch to -90"},
        {SUN "|_spread=200", "_spread is 200"},
        {"light_surface 0 0 64 _tex=white|_light=1|_texcolor=300 0 0", "_texcolor"},
        {"info_translucent 0 0 64 white=2", "more than all light"},
        {"info_angularfade 0 0 64 white=-1", "neither negative"},
        {"with func_wall zhlt_lightflags=2|zhlt_customshadow=half;" SHELF "white",
         "zhlt_customshadow is"},
        {"with func_wall _minlight=128;" SHELF "white", "_minlight is 128"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        compile(sketch(text_print(test_arena(), LAMP "%s", cases[i].sketch)), (Flags){0});
        const char *output = SUCCEEDS("rad m");
        CHECK_HOLDS(output, "m.map:");
        CHECK_HOLDS(output, cases[i].message);
    }
}

TEST(flags_are_checked_and_obsolete_ones_accepted) {
    compile(sketch(LAMP), (Flags){0});
    const char *output =
        SUCCEEDS("rad m -vismatrix sparse -NoLerp -incremental -drawsample 0 0 0 8 -bscale 2");
    CHECK_HOLDS(output, "-vismatrix");
    CHECK_HOLDS(output, "-drawsample");
    CHECK_HOLDS(FAILS("rad m -bounce 1001"), "-bounce");
    CHECK_HOLDS(FAILS("rad m -blur 0.5"), "-blur");
    CHECK_HOLDS(FAILS("rad m -extra4"), "Quake");
}

// The colour of the texel that the game would draw at a point of a face.
static Vec3 texel_at(const Bsp *bsp, Vec3 point) {
    const BspFace *face = face_at(bsp, point, UP);
    const Miptex *texture = bsp_face_texture(bsp, face);
    const int size[2] = {texture->width, texture->height};
    int at[2];
    for (int i = 0; i < 2; i++) {
        const int texel = (int)floorf(
            texel_coordinate(bsp->texinfos.at[face->texinfo].axes[i], vec3_narrow(point)));
        at[i] = (texel % size[i] + size[i]) % size[i];
    }
    const uint8_t *rgb = texture->palette + 3 * texture->mips[0][at[1] * size[0] + at[0]];
    return vec3(rgb[0], rgb[1], rgb[2]);
}

TEST(lightmaps_are_embedded_in_textures_and_taken_out_again) {
    for (int resolution = 1; resolution <= 16; resolution *= 4) {
        const char *text =
            text_print(test_arena(),
                       "light 32 16 128 _light=150;with func_wall zhlt_embedlightmap=1|"
                       "zhlt_embedlightmapresolution=%d;box -80 -48 8 80 48 16 white",
                       resolution);
        const Bsp plain = light_sketch(text, "-bounce 0 -notextures").bsp;
        const Bsp baked = light_sketch(text, "-bounce 0").bsp;
        CHECK_EQUAL(baked.textures.count, plain.textures.count + 6);
        CHECK(text_starts(baked.textures.at[plain.textures.count].name, "__rad"));
        for (int x = -64; x <= 64; x += 32) {
            const Vec3 point = vec3(x, -32, 16);
            const double light = luxel_at(&plain, point, UP, 0).x;
            CHECK_NEAR(texel_at(&baked, point).x, 255 * pow_portable(light / 188, 1.05), 2);
        }
        const Bytes once = slurp("m.bsp");
        SUCCEEDS("rad m -bounce 0");
        CHECK(bytes_equal(slurp("m.bsp"), once));
    }
}

TEST(an_embedded_masked_texture_keeps_its_holes) {
    const Bsp bsp =
        light_sketch(LAMP "with func_wall zhlt_embedlightmap=1;box 0 0 8 64 64 16 {fence", "").bsp;
    CHECK(text_starts(bsp_face_texture(&bsp, face_at(&bsp, vec3(8, 8, 16), UP))->name, "{_rad"));
    CHECK(vec3_equal(texel_at(&bsp, vec3(8, 8, 16)), vec3(0, 0, 255)));
    CHECK(texel_at(&bsp, vec3(56, 8, 16)).x > 200);
}

TEST(a_bad_embedding_resolution_is_refused_before_any_light_is_traced) {
    compile(sketch(LAMP "with func_wall zhlt_embedlightmap=1|zhlt_embedlightmapresolution=3;" SHELF
                        "white"),
            (Flags){0});
    const char *output = FAILS("rad m");
    CHECK_HOLDS(output, "give 1, 2, 4, 8 or 16");
    CHECK(!text_holds_alike(output, "patches"));
}

// In the dark, the faces of a cube have the same pixels, and so the same hash.
TEST(no_two_embedded_textures_share_a_name) {
    const Bsp bsp =
        light_sketch("with func_wall zhlt_embedlightmap=1;box 0 0 32 32 32 64 white", "").bsp;
    int embedded = 0;
    for (int i = 0; i < bsp.textures.count; i++) {
        embedded += text_starts(bsp.textures.at[i].name, "__rad");
        for (int j = 0; j < i; j++)
            CHECK(!text_alike(bsp.textures.at[i].name, bsp.textures.at[j].name));
    }
    CHECK_EQUAL(embedded, 6);
}

TEST(too_many_shadows_from_a_shared_model_are_refused) {
    MapMaker *map = sketch(LAMP "with func_wall targetname=w");
    for (int row = 0; row < 14; row++)
        for (int x = -56, y = 8 * row; x < 56; x += 8)
            map_box(map, box_of(x, y, 8, x + 4, y + 4, 12), "white");
    for (int i = 0; i < 895; i++) // of 1176 faces each
        map_point(map, "func_wall", vec3(0, 0, 16), "zhlt_usemodel=w|zhlt_lightflags=2");
    compile(map, (Flags){.csg = "-noclip"});
    CHECK_HOLDS(FAILS("rad m"), "past 1048576 faces");
}

TEST(baked_textures_keep_what_the_engine_reads_from_their_names_and_palettes) {
    static const char *const names[][2] = {{"scrollbelt", "scroll_rad"},
                                           {"{scrollnet", "{scroll_rad"},
                                           {"!red", "!_rad"},
                                           {"WATERred", "!_rad"}};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const Bsp bsp = light_sketch(text_print(test_arena(),
                                                LAMP "with func_wall zhlt_embedlightmap=1;"
                                                     "box 0 0 8 32 32 16 %s",
                                                names[i][0]),
                                     "-bounce 0")
                            .bsp;
        const Miptex *baked = bsp_face_texture(&bsp, face_at(&bsp, vec3(8, 8, 16), UP));
        CHECK(text_starts(baked->name, names[i][1]));
        const Miptex *old = map_texture(map_new(test_arena(), GAME_HALFLIFE), names[i][0]);
        CHECK(*baked->name != '!' ||
              bytes_equal((Bytes){baked->palette + 9, 6}, (Bytes){old->palette + 9, 6}));
        SUCCEEDS("rad m -bounce 0"); // it knows its own textures, and starts from the first again
        CHECK(bytes_equal(load_compiled("m.bsp").bsp.texture_lump, bsp.texture_lump));
    }
}

TEST(a_baked_texture_need_not_be_a_power_of_two) {
    const Bsp bsp = light_sketch(LAMP "with func_wall zhlt_embedlightmap=1|"
                                      "zhlt_embedlightmappoweroftwo=0;box 0 0 8 64 32 16 white",
                                 "-bounce 0")
                        .bsp;
    const Miptex *baked = bsp_face_texture(&bsp, face_at(&bsp, vec3(8, 8, 16), UP));
    CHECK_EQUAL(baked->width, 80);
    CHECK_EQUAL(baked->height, 48);
}
