// What newer engines read: finer lightmaps, more styles, directions, HDR, the grid and normals.
#include "common/sys/file.h"
#include "rad/bspx/stored.h"
#include "tests/support/probe.h"

#define UP vec3(0, 0, 1)
#define EVERYTHING "-world_units_per_luxel 4 -lmshift 3 -lightgrid -lux -bspx -wrnormals"

// The rail's shadow falls on the floor from x = 35 to 45, between two ordinary luxels.
#define IN_SHADOW vec3(40, 0, 0)
#define MIDDLE vec3(0, 0, 0)

static MapMaker *railed_room(GameId game, const char *light_keys) {
    MapMaker *map = standard_room(game, "grey");
    map_box(map, box_of(34, -112, 4, 43, 112, 5), "white");
    map_point(map, "light", vec3(0, 0, 128), light_keys);
    return map;
}

static Bsp lit(MapMaker *map, const char *flags) {
    return compile(map, (Flags){.rad = flags}).bsp;
}

static Bsp relit(const char *flags) {
    SUCCEEDS("rad m %s", flags);
    return load_compiled("m.bsp").bsp;
}

static const LightmapLayout *layout_at(const Bsp *bsp, LuxelKind kind, Vec3 point) {
    const LightmapLayout *layouts = layouts_read(test_arena(), bsp, kind);
    CHECK(layouts);
    return &layouts[face_at(bsp, point, UP) - bsp->faces.at];
}

// The luxel nearest a point that faces up.
static Vec3f seen(const Bsp *bsp, LuxelKind kind, LightView view, Vec3 point) {
    const StoredLight light = stored_light_read(test_arena(), bsp, "m.bsp", view);
    const LightmapLayout *layout = layout_at(bsp, kind, point);
    int at[2];
    for (int axis = 0; axis < 2; axis++) {
        const float texel = texel_coordinate(layout->texinfo.axes[axis], vec3_narrow(point));
        at[axis] = (int)roundf(texel / LUXEL_SIZE) - layout->extent.first[axis];
        CHECK(at[axis] >= 0 && at[axis] < layout->extent.size[axis]);
    }
    return stored_luxel(&light, layout, at[0], at[1]);
}

static Vec3f grid_light(const Bsp *bsp, Vec3 point) {
    const StoredLight light = stored_light_read(test_arena(), bsp, NULL, VIEW_GRID);
    CHECK(light.grid);
    return stored_grid_light(&light, point);
}

TEST(finer_lightmaps_show_a_thin_shadow_and_leave_the_ordinary_ones) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const bool is_quake = game == GAME_QUAKE;
        const Bsp plain = lit(railed_room(game, is_quake ? "_color=1 0.5 0" : "_light=200"), "");
        const Bsp bsp = relit(EVERYTHING);
        CHECK(bytes_equal(plain.lighting, bytes_slice(bsp.lighting, 0, plain.lighting.size)));
        CHECK(bytes_equal(bsp_write_lump(test_arena(), &plain, LUMP_FACES),
                          bsp_write_lump(test_arena(), &bsp, LUMP_FACES)));
        const float middle = seen(&bsp, LUXELS_ORDINARY, VIEW_ORDINARY, MIDDLE).x;
        const float missed = seen(&bsp, LUXELS_ORDINARY, VIEW_BEST, IN_SHADOW).x;
        CHECK(middle > 80 && missed > 0.85f * middle);
        for (LuxelKind kind = LUXELS_SHIFTED; kind < LUXEL_KINDS; kind++) {
            CHECK_NEAR(seen(&bsp, kind, VIEW_BEST, MIDDLE).x, middle, 2);
            CHECK(seen(&bsp, kind, VIEW_BEST, IN_SHADOW).x < (is_quake ? 1 : 0.8f * missed));
        }
        CHECK(file_exists(is_quake ? "m.lux" : "m.dlit"));
        SUCCEEDS("rad m " EVERYTHING " -threads 1 -simd off -o same && cmp m.bsp same.bsp");
        CHECK_EQUAL(relit("").bspx.count, 0);
        CHECK(!file_exists("m.lux") && !file_exists("m.dlit"));
    }
}

TEST(keys_do_what_flags_do) {
    const Bsp by_flag = lit(railed_room(GAME_QUAKE, ""), EVERYTHING " -bspxhdr");
    MapMaker *map = railed_room(GAME_QUAKE, "");
    map_world_keys(map, "_world_units_per_luxel=4|_lightmap_scale=8|_lightgrid=1|_bspx=1|"
                        "_wrnormals=1|_bspxhdr=1|_lux=0");
    const Bsp by_key = lit(map, "");
    CHECK(by_key.bspx.count == 8 && !file_exists("m.lux"));
    for (int i = 0; i < by_flag.bspx.count; i++)
        CHECK(bytes_equal(by_flag.bspx.at[i].data, bspx_find(&by_key, by_flag.bspx.at[i].name)));
    // Engines read the key too, so the lump must stay to overrule it.
    const Bsp overruled = relit("-lmshift 4");
    CHECK_EQUAL(layout_at(&overruled, LUXELS_SHIFTED, MIDDLE)->shift, 4);
}

TEST(the_nearest_key_sizes_a_faces_luxels) {
    MapMaker *map = railed_room(GAME_QUAKE, "");
    map_entity(map, "func_wall", "_lightmap_scale=2");
    map_box(map, box_of(-64, 0, 0, -32, 32, 16), "white");
    map_entity(map, "func_group", "_lmscale=0.3|_world_units_per_luxel=2");
    map_box(map, box_of(-64, 48, 0, -32, 80, 16), "white");
    const Compiled compiled = compile(map, (Flags){.csg = "-lmscale 0.5", .rad = ""});
    const Bsp *bsp = &compiled.bsp;
    const Vec3 wall = vec3(-48, 16, 16), group = vec3(-48, 64, 16);
    CHECK_HOLDS(compiled.output, "4.8 texels is taken as 4");
    CHECK_EQUAL(layout_at(bsp, LUXELS_SHIFTED, MIDDLE)->shift, 3);
    CHECK_EQUAL(layout_at(bsp, LUXELS_SHIFTED, wall)->shift, 1);
    CHECK_EQUAL(layout_at(bsp, LUXELS_SHIFTED, group)->shift, 2);
    CHECK_EQUAL(layout_at(bsp, LUXELS_DECOUPLED, group)->extent.size[0], 17);
    CHECK_EQUAL(layout_at(bsp, LUXELS_DECOUPLED, wall)->offset,
                layout_at(bsp, LUXELS_SHIFTED, wall)->offset);
    CHECK_NEAR(seen(bsp, LUXELS_DECOUPLED, VIEW_BEST, wall).x,
               seen(bsp, LUXELS_ORDINARY, VIEW_BEST, wall).x, 1);
}

TEST(halflifes_detail_sizes_its_own_luxels) {
    MapMaker *map = railed_room(GAME_HALFLIFE, "_light=200");
    map_entity(map, "func_detail", "_lightmap_scale=4");
    map_box(map, box_of(-64, 0, 0, -32, 32, 16), "white");
    const Bsp bsp = lit(map, "-bounce 0");
    CHECK_EQUAL(layout_at(&bsp, LUXELS_SHIFTED, vec3(-48, 16, 16))->shift, 2);
    CHECK_EQUAL(layout_at(&bsp, LUXELS_SHIFTED, MIDDLE)->shift, ORDINARY_SHIFT);
}

TEST(directions_point_at_the_light_in_the_textures_frame) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp bsp = lit(railed_room(game, "_light=300"), "-bspxlux -lmshift 3");
        for (LuxelKind kind = LUXELS_ORDINARY; kind <= LUXELS_SHIFTED; kind++) {
            // Towards (64, 64, 128), and t runs against y.
            const Vec3f way = seen(&bsp, kind, VIEW_DIRECTIONS, vec3(-64, -64, 0));
            CHECK_NEAR(way.x, 180, 2);
            CHECK_NEAR(way.y, 180, 2);
            CHECK_NEAR(way.z, 232, 2);
        }
    }
}

TEST(hdr_keeps_light_past_white) {
    Bsp bsp = lit(railed_room(GAME_QUAKE, "light=1327|_color=1 0.5 0"), "-bspxhdr");
    CHECK_NEAR(seen(&bsp, LUXELS_ORDINARY, VIEW_BEST, MIDDLE).x, 600, 2);
    CHECK_NEAR(seen(&bsp, LUXELS_ORDINARY, VIEW_ORDINARY, MIDDLE).y, 127, 1);
    CHECK(bytes_equal(bytes_slice(slurp("m.hdr"), 8, 4 * bsp.lighting.size),
                      bspx_find(&bsp, "LIGHTING_E5BGR9")));
    CHECK_HOLDS(SUCCEEDS("rad m -hdr"), "only FTEQW and QSS");
    bsp = load_compiled("m.bsp").bsp;
    CHECK(!file_exists("m.hdr") && load_u32(slurp("m.lit").data + 4) == 0x10001);
    CHECK_NEAR(seen(&bsp, LUXELS_ORDINARY, VIEW_BEST, MIDDLE).y, 300, 2);
    spit_text("m.hdr", "#?RADIANCE");
    CHECK_HOLDS(SUCCEEDS("rad m -bspxhdr"), "no file of light");
    bsp = relit("-bspxonly");
    CHECK(!file_exists("m.lit") && bytes_start_with(slurp("m.hdr"), "#?"));
    CHECK_NEAR(seen(&bsp, LUXELS_ORDINARY, VIEW_BEST, MIDDLE).y, 127, 1);
}

TEST(the_grid_holds_the_light_in_the_air) {
    MapMaker *map = railed_room(GAME_QUAKE, "");
    const Vec3 below = vec3(0, 0, 64), by_wall = vec3(112, 0, 128);
    Bsp bsp = lit(map, "-lightgrid -lightgrid_dist 16 16 16");
    CHECK_NEAR(grid_light(&bsp, below).x, (300 - 64) / 2.0, 1);
    CHECK_NEAR(grid_light(&bsp, by_wall).x, (300 - 110) / 2.0, 1);
    CHECK_EQUAL(grid_light(&bsp, vec3(-200, 0, 128)).x, 0);
    bsp = relit("-lightgrid -nolights -minlight 40");
    CHECK_NEAR(grid_light(&bsp, below).x, 20, 0.1);

    map_point(map, "info_null", vec3(-32, -32, 32), "_lightgrid_hint=1");
    map_point(map, "info_null", vec3(32, 32, 999), "_lightgrid_hint=1");
    bsp = lit(map, "-lightgrid");
    CHECK_NEAR(grid_light(&bsp, below).x, (300 - 64) / 2.0, 1);
    CHECK_EQUAL(grid_light(&bsp, by_wall).x, 0);
}

TEST(halflifes_grid_has_bounced_light) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_box(map, box_of(-48, -48, 64, 48, 48, 72), "white");
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    Bsp bsp = lit(map, "-lightgrid -bounce 0");
    CHECK_EQUAL(grid_light(&bsp, vec3(0, 0, 16)).x, 0);
    bsp = relit("-lightgrid");
    const double floor_light = luxel_at(&bsp, MIDDLE, UP, 0).x;
    CHECK(floor_light > 20);
    CHECK_NEAR(grid_light(&bsp, vec3(0, 0, 16)).x, floor_light, floor_light / 3);
}

TEST(facestyles_keeps_more_styles_for_engines_that_take_them) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    for (int i = 1; i <= 6; i++)
        map_point(map, "light", vec3(0, 0, 128),
                  text_print(test_arena(), "style=%d|delay=3|_anglescale=0|light=%d", i, 10 * i));
    const Compiled compiled = compile(map, (Flags){.rad = "-facestyles 8"});
    CHECK_LACKS(compiled.output, "too many");
    CHECK_EQUAL(seen(&compiled.bsp, LUXELS_ORDINARY, VIEW_BEST, MIDDLE).x, 15 + 20 + 25 + 30);
    CHECK_EQUAL(seen(&compiled.bsp, LUXELS_SHIFTED, VIEW_BEST, MIDDLE).x, 105);
    CHECK_HOLDS(SUCCEEDS("rad m -facestyles 5"), "its 5 brightest, and the worst loss is style 1");
}

TEST(each_corner_has_its_smoothed_normal) {
    const Bsp bsp = lit(railed_room(GAME_QUAKE, ""), "-wrnormals");
    const Bytes lump = bspx_find(&bsp, "FACENORMALS");
    const size_t corners = 4 + 12 * (size_t)load_u32(lump.data);
    CHECK_EQUAL(lump.size, corners + 12 * (size_t)bsp.surfedges.count);
    for (int i = 0; i < bsp.faces.count; i++) {
        const BspFace *face = &bsp.faces.at[i];
        const size_t index = load_u32(lump.data + corners + 12 * (size_t)(face->first_edge + 1));
        Reader in = {lump, 4 + 12 * index};
        for (int axis = 0; axis < 3; axis++)
            CHECK_NEAR(read_f32(&in), bsp_face_plane(&bsp, face).normal.v[axis], 1e-6);
    }
}

TEST(other_stages_keep_it_all_whole) {
    const Bsp before = lit(railed_room(GAME_QUAKE, "_color=1 0.5 0"), EVERYTHING " -bspxhdr");
    SUCCEEDS("cp m.lit old.lit && cp m.lux old.lux && vis m && csg m -onlyents && "
             "rad m -onlyents && vis m -tighten && cmp m.lit old.lit && cmp m.lux old.lux && "
             "test -f m.hdr && rm m.lit m.lux && rad m -litonly -lux && cmp m.lit old.lit && "
             "cmp m.lux old.lux");
    const Bsp after = load_compiled("m.bsp").bsp;
    CHECK(bytes_equal(before.lighting, after.lighting));
    CHECK_EQUAL(before.faces.count, after.faces.count);
    for (int i = 0; i < before.bspx.count; i++)
        CHECK(bytes_equal(before.bspx.at[i].data, bspx_find(&after, before.bspx.at[i].name)));
}

TEST(the_preview_shows_each_kind_of_light) {
    lit(railed_room(GAME_QUAKE, ""), "");
    const char *draw = "rad m -previewonly -previewsize 48 32 -camera 0 0 64 0 -50 -preview";
    SUCCEEDS("%s plain.png", draw);
    CHECK_HOLDS(FAILS("%s x.png -previewlight grid", draw), "-lightgrid");
    relit(EVERYTHING);
    SUCCEEDS("for view in best ordinary directions grid; do "
             "%s $view.png -previewlight $view || exit 1; done; "
             "cmp plain.png ordinary.png && ! cmp -s best.png plain.png && "
             "! cmp -s grid.png best.png && ! cmp -s directions.png best.png",
             draw);
}

TEST(sizes_past_the_limits_are_refused) {
    MapMaker *map = map_new(test_arena(), GAME_QUAKE);
    map_room(map, box_of(-1024, -1024, 0, 1024, 1024, 2048), "white");
    map_point(map, "info_player_start", vec3(0, 0, 32), "");
    compile(map, (Flags){0});
    CHECK_HOLDS(FAILS("rad m -lightgrid -lightgrid_dist 4 4 4"), "33554432 points");
    CHECK_HOLDS(FAILS("rad m -world_units_per_luxel 0.1"), "from 0.25 to 1024");
    CHECK_HOLDS(FAILS("rad m -lmshift 9"), "from 0 to 8");
    CHECK_HOLDS(FAILS("rad m -lmscale -1"), "from 0.0625 to 16");
}
