#include "common/format/sidefile.h"
#include "common/format/wad.h"
#include "common/game/atlas.h"
#include "common/sys/file.h"
#include "tests/support/probe.h"

static Bsp room_bsp(GameId game) {
    MapMaker *map = standard_room(game, "white");
    map_box(map, box_of(0, 0, 0, 32, 32, 192), "grey");
    map_point(map, "light", vec3(-40, 0, 128), "_light=200");
    return compile(map, (Flags){.vis = "", .rad = ""}).bsp;
}

static Bsp reread(const Bsp *bsp) {
    Log log = {.terminal = stdout};
    return bsp_read(test_arena(), &log, "m.bsp", bsp_write(test_arena(), bsp));
}

TEST(a_bsp_survives_a_trip_through_every_format) {
    Bsp bsp = room_bsp(GAME_QUAKE);
    ARRAY_PUSH(test_arena(), &bsp.bspx, (BspxLump){"STRANGE", bytes_of_text("abcde")});
    const Bytes original = bsp_write(test_arena(), &bsp);
    const Format *const trip[] = {&format_bsp2, &format_2psb, &format_bsp29};
    for (int i = 0; i < COUNT_OF(trip); i++) {
        bsp.format = trip[i];
        bsp = reread(&bsp);
        CHECK(bsp.format == trip[i]);
    }
    CHECK(bytes_equal(bsp_write(test_arena(), &bsp), original));
    CHECK(bytes_equal(bsp.bspx.at[0].data, bytes_of_text("abcde")));
}

TEST(blue_shift_s_order_is_recognised_and_kept) {
    Bsp bsp = room_bsp(GAME_HALFLIFE);
    CHECK(!bsp.blue_shift);
    bsp.blue_shift = true;
    CHECK_EQUAL(load_u32(bsp_write(test_arena(), &bsp).data + 8), 20 * bsp.planes.count);
    const Bsp again = reread(&bsp);
    CHECK(again.blue_shift && bytes_equal(again.entities, bsp.entities));
}

TEST(damage_is_refused_by_the_name_of_its_lump) {
    const Bsp good = room_bsp(GAME_HALFLIFE);
    for (int fault = 0; fault < 10; fault++) {
        Bsp bsp = reread(&good);
        const struct {
            const char *lump;
            int32_t *field, value;
        } faults[] = {
            {"nodes", &bsp.nodes.at[1].children[0], 0},
            {"nodes", &bsp.nodes.at[0].children[1], -3000},
            {"clipnodes", &bsp.clipnodes.at[1].children[0], 1},
            {"faces", &bsp.faces.at[0].first_edge, INT32_MAX},
            {"faces", &bsp.faces.at[0].light_offset, 1 << 24},
            {"surfedges", &bsp.surfedges.at[0], INT32_MIN},
            {"marksurfaces", &bsp.marks.at[0], 30000},
            {"texinfo", &bsp.texinfos.at[0].texture, 99},
            {"models", &bsp.models.at[0].visleafs, 99},
            {"visibility", &bsp.leaves.at[1].vis_offset, (int32_t)bsp.visibility.size},
        };
        *faults[fault].field = faults[fault].value;
        const Bytes damaged = bsp_write(test_arena(), &bsp);
        spit("d.bsp", damaged);
        CHECK_HOLDS(FAILS("vis d.bsp"),
                    text_print(test_arena(), "the %s lump is damaged", faults[fault].lump));
        CHECK(bytes_equal(slurp("d.bsp"), damaged));
    }
}

TEST(a_count_past_sixteen_bits_needs_the_wide_format) {
    Bsp bsp = room_bsp(GAME_QUAKE);
    CHECK_EQUAL(bsp_overflow(&bsp, &format_bsp29), LUMP_COUNT);
    bsp.edges.at[1].vertices[0] = 65536;
    CHECK_EQUAL(bsp_overflow(&bsp, &format_bsp29), LUMP_EDGES);
    CHECK_EQUAL(bsp_overflow(&bsp, &format_bsp2), LUMP_COUNT);
}

TEST(a_page_holds_seven_full_lightmaps_each_way) {
    Bsp bsp = room_bsp(GAME_HALFLIFE);
    const BspFace face = *face_at(&bsp, vec3(-112, 0, 96), vec3(1, 0, 0));
    const BspTexinfo stretched = {{{0, 1.1f, 0, 128}, {0, 0, 1.3f, 0}}};
    bsp.texinfos.at[face.texinfo] = stretched;
    CHECK_EQUAL(atlas_luxels(game_of_id(GAME_QUAKE), &bsp, &face), 17 * 17);
    for (bsp.faces.count = 0; bsp.faces.count < 98;)
        ARRAY_PUSH(test_arena(), &bsp.faces, face);
    CHECK_EQUAL(atlas_pages(test_arena(), game_of_id(GAME_QUAKE), &bsp, 64), 2);
    ARRAY_PUSH(test_arena(), &bsp.faces, face);
    CHECK_EQUAL(atlas_pages(test_arena(), game_of_id(GAME_QUAKE), &bsp, 64), 3);
}

TEST(a_side_file_serves_only_its_own_bsp) {
    Bsp bsp = room_bsp(GAME_HALFLIFE);
    SideFile side;
    CHECK(side_file_load(test_arena(), "m.src", &bsp, &side));
    CHECK_TEXT(path_name(side.wads.at[0]), "m.wad");
    Log log = {0};
    const Entities entities = side_file_entities(test_arena(), &log, "m.bsp", &bsp, &side);
    CHECK_TEXT(entities.at[2].place.file, "m.map");
    CHECK_EQUAL(entity_place(&entities.at[2], "_light").line, entities.at[2].place.line + 3);
    bsp.vertices.at[0].x += 1;
    CHECK(!side_file_load(test_arena(), "m.src", &bsp, &side) && !side.wads.count);
}

TEST(no_value_breaks_out_of_the_entity_lump) {
    Entities entities = {0};
    Entity entity = {.place = NOWHERE};
    entity_set(test_arena(), &entity, "message", "a\"\n}\n{\"classname\" \"x");
    entity_set(test_arena(), &entity, "}key", "}value");
    ARRAY_PUSH(test_arena(), &entities, entity);
    const Bytes lump = entities_write(test_arena(), &entities);
    CHECK_LACKS((const char *)lump.data, "\"}");
    Log log = {.terminal = stdout};
    const Entities again = entities_read(test_arena(), &log, "m.bsp", lump);
    CHECK(again.count == 1 && again.at[0].pairs.count == 2);
}

TEST(a_wad_is_found_from_another_computer_s_path) {
    SUCCEEDS("mkdir -p maps/Wads root/valve && touch maps/Wads/Own.wad root/valve/base.wad");
    const char *folders[] = {"root"};
    const Strings roots = {folders, 1};
    CHECK_TEXT(wad_locate(test_arena(), "D:\\work\\wads\\OWN.WAD", "maps", roots),
               "maps/Wads/Own.wad");
    CHECK_TEXT(wad_locate(test_arena(), "\\hl\\valve\\base.wad", "maps", roots),
               "root/valve/base.wad");
    CHECK(!wad_locate(test_arena(), "absent.wad", "maps", roots));
}
