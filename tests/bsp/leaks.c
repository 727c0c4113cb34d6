#include "common/sys/file.h"
#include "tests/support/probe.h"

#include <string.h>

// A room from (0 0 0) to (512 256 128) whose ceiling has an opening, with a start at one end.
static MapMaker *holed_room(GameId game, Box hole) {
    MapMaker *map = map_new(test_arena(), game);
    const double x0 = hole.mins.x, x1 = hole.maxs.x, y0 = hole.mins.y, y1 = hole.maxs.y;
    const Box slabs[] = {
        box_of(0, 0, -16, 512, 256, 0),    box_of(-16, 0, 0, 0, 256, 128),
        box_of(512, 0, 0, 528, 256, 128),  box_of(0, -16, 0, 512, 0, 128),
        box_of(0, 256, 0, 512, 272, 128),  box_of(0, 0, 128, x0, 256, 144),
        box_of(x1, 0, 128, 512, 256, 144), box_of(x0, 0, 128, x1, y0, 144),
        box_of(x0, y1, 128, x1, 256, 144),
    };
    for (int i = 0; i < COUNT_OF(slabs); i++) {
        const Vec3 size = box_size(slabs[i]);
        if (size.x > 0 && size.y > 0)
            map_box(map, slabs[i], "white");
    }
    map_point(map, "info_player_start", vec3(64, 128, 40), "");
    return map;
}

static const char *leak_of(MapMaker *map, const char *flags) {
    CHECK(map_save(map, "m"));
    return FAILS("csg m && bsp -noleakpicture %s m", flags);
}

static Vec3 scan_point(const char **cursor) {
    Vec3 point;
    for (int axis = 0; axis < 3; axis++) {
        *cursor += strspn(*cursor, " \n");
        CHECK(scan_number(cursor, &point.v[axis]));
    }
    return point;
}

static int count_lines(const char *text) {
    return text_split(test_arena(), text, "\n").count;
}

TEST(the_error_names_the_entity_and_the_hole) {
    const Box holes[] = {
        box_of(300, 60, 128, 316, 76, 144),   box_of(400, 0, 128, 401, 256, 144),
        box_of(504, 0, 128, 512, 256, 144),   box_of(320, 64, 128, 416, 160, 144),
        box_of(500, 250, 128, 502, 252, 144),
    };
    for (int i = 0; i < COUNT_OF(holes); i++) {
        const char *output = leak_of(holed_room((GameId)(i % GAME_COUNT), holes[i]), "");
        CHECK_HOLDS(output, "leak: info_player_start at (64 128 40)");
        CHECK_HOLDS(output, "hole near (");
        const char *cursor = strstr(output, "hole near (") + strlen("hole near (");
        const Vec3 found = scan_point(&cursor);
        if (!box_holds(box_padded(holes[i], 8), found))
            FAIL("hole %d is put at " VEC3_FORMAT, i, VEC3_PARTS(found));
        CHECK(!file_exists("m.bsp"));
    }
}

TEST(the_path_runs_from_the_entity_through_the_hole) {
    const Box hole = box_of(300, 60, 128, 316, 76, 144);
    leak_of(holed_room(GAME_HALFLIFE, hole), "");
    const char *cursor = slurp_text("m.pts");
    const int count = count_lines(cursor);
    Vec3 last = scan_point(&cursor);
    CHECK(vec3_distance(last, vec3(64, 128, 40)) <= 1);
    for (int i = 1; i < count; i++) {
        const Vec3 point = scan_point(&cursor);
        CHECK(vec3_distance(point, last) < 2.01);
        CHECK(point.z < 128.1 || point.z > 143.9 || box_holds(box_padded(hole, 0.1), point));
        last = point;
    }
    CHECK(last.z > 144 && count < 250);
    CHECK_HOLDS(slurp_text("m.lin"), "64.000 128.000 41.000 - ");

    FAILS("bsp -noleakpicture -leakdist 0 m");
    CHECK_EQUAL(count_lines(slurp_text("m.pts")), count_lines(slurp_text("m.lin")) + 1);
}

TEST(a_leak_keeps_the_old_bsp_and_mending_it_removes_the_path) {
    compile(standard_room(GAME_QUAKE, "white"), (Flags){0});
    const Bytes good = slurp("m.bsp");
    leak_of(holed_room(GAME_QUAKE, box_of(300, 60, 128, 316, 76, 144)), "-leaktest");
    CHECK(bytes_equal(slurp("m.bsp"), good));
    spit_text("m.lit", "stale");
    compile(standard_room(GAME_QUAKE, "white"), (Flags){0});
    CHECK(!file_exists("m.pts") && !file_exists("m.lin") && !file_exists("m.lit"));
}

TEST(allowleaks_writes_the_bsp_without_portals) {
    compile(standard_room(GAME_QUAKE, "white"), (Flags){0});
    MapMaker *map = holed_room(GAME_QUAKE, box_of(300, 60, 128, 316, 76, 144));
    compile(map, (Flags){.bsp = "-noleakpicture -allowleaks -keepprt"});
    CHECK(file_exists("m.prt"));
    const Compiled result = compile(map, (Flags){.bsp = "-noleakpicture -allowleaks"});
    CHECK_HOLDS(result.output, "warning: entity 1: leak");
    CHECK(file_exists("m.pts") && !file_exists("m.prt"));
    CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(0, 0, 400)), CONTENTS_EMPTY);
    FAILS("bsp -noleakpicture -allowleaks -leakonly m");
}

TEST(a_hairline_crack_is_no_leak) {
    const Compiled result =
        compile(holed_room(GAME_HALFLIFE, box_of(400, 0, 128, 400.04, 256, 144)), (Flags){0});
    CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(400.02, 99, 136)), CONTENTS_SOLID);
    CHECK(!face_at(&result.bsp, vec3(400, 99, 136), vec3(1, 0, 0)));
}

TEST(a_wider_crack_is_closed_if_it_would_leak) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Box crack = game == GAME_QUAKE ? box_of(400, 0, 128, 400.2, 256, 144)
                                             : box_of(511.85, 0, 128, 512, 256, 144);
        const Compiled result = compile(holed_room(game, crack), (Flags){.vis = ""});
        CHECK_HOLDS(result.output, "notice: entity 0: a crack near (");
        CHECK_LACKS(result.output, "warning");
        CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, box_centre(crack)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(99, 99, 150)), CONTENTS_SOLID);
        CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(99, 99, 127.99)), CONTENTS_EMPTY);
        CHECK(face_at(&result.bsp, vec3(399, 99, 128), vec3(0, 0, -1)));
    }
    CHECK_HOLDS(leak_of(holed_room(GAME_QUAKE, box_of(400, 0, 128, 400.25, 256, 144)), ""),
                "hole near (400 ");
}

// A row of rooms that lead into each other, each with a slot in its roof.
static MapMaker *slotted_rooms(const double *slots, int count) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    const double length = 256 * count;
    const Box slabs[] = {box_of(0, 0, -16, length, 128, 0), box_of(-16, 0, 0, 0, 128, 128),
                         box_of(length, 0, 0, length + 16, 128, 128),
                         box_of(0, -16, 0, length, 0, 128), box_of(0, 128, 0, length, 144, 128)};
    for (int i = 0; i < COUNT_OF(slabs); i++)
        map_box(map, slabs[i], "white");
    for (int i = 0; i < count; i++) {
        map_box(map, box_of(256 * i, 0, 128, 256 * i + 128, 128, 144), "white");
        map_box(map, box_of(256 * i + 128 + slots[i], 0, 128, 256 * i + 256, 128, 144), "white");
        map_box(map, box_of(256 * i + 240, 0, 0, 256 * i + 256, 48, 128), "white");
    }
    map_point(map, "info_player_start", vec3(64, 64, 40), "");
    return map;
}

TEST(one_run_names_every_hole_and_every_entity_in_the_void) {
    const double slots[] = {16, 0.15, 1, 0, 40};
    MapMaker *map = slotted_rooms(slots, COUNT_OF(slots));
    map_point(map, "item_battery", vec3(0, 500, 0), "");
    map_point(map, "item_suit", vec3(0, -500, 0), "");
    const char *output = leak_of(map, "-allleaks -leakdist 0"), *cursor = output;
    for (int i = 0; i < COUNT_OF(slots); i++) {
        if (slots[i] < 1) // closed
            continue;
        CHECK_HOLDS(cursor, "hole near (");
        cursor = strstr(cursor, "hole near (") + strlen("hole near (");
        const Box slot = box_of(256 * i + 128, 0, 128, 256 * i + 128 + slots[i], 128, 144);
        CHECK(box_holds(box_padded(slot, 8), scan_point(&cursor)));
    }
    CHECK_LACKS(cursor, "hole near");
    CHECK_HOLDS(cursor, "item_battery at (0 500 0) stands in the void");
    CHECK_HOLDS(cursor, "item_suit at (0 -500 0) stands in the void");
    CHECK_EQUAL(count_lines(slurp_text("m.pts")) - count_lines(slurp_text("m.lin")), 5); // paths
}

TEST(the_error_names_what_covers_the_hole) {
    const Box hole = box_of(300, 60, 128, 332, 92, 144);
    MapMaker *map = holed_room(GAME_HALFLIFE, hole);
    map_entity(map, "func_door", ""); // on the way there
    map_box(map, box_of(128, 0, 0, 136, 256, 128), "white");
    map_entity(map, "trigger_once", "");
    map_box(map, box_padded(hole, 16), "white");
    map_entity(map, "func_door_rotating", ""); // stored about its hinge, and hung under the hole
    map_box(map, box_of(280, 40, 124, 352, 112, 128), "white");
    map_box(map, box_of(276, 36, 122, 284, 44, 130), "ORIGIN");
    CHECK_HOLDS(leak_of(map, ""), ", which the func_door_rotating on line ");
}

TEST(a_quake_map_without_a_start_is_an_items_model) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = map_new(test_arena(), game);
        map_box(map, box_of(0, 0, 0, 32, 32, 32), "white");
        map_point(map, "light", vec3(16, 16, 96), "");
        if (game != GAME_QUAKE) {
            CHECK_HOLDS(leak_of(map, ""), "stands in the void");
            continue;
        }
        const Compiled result = compile(map, (Flags){0});
        CHECK_HOLDS(result.output, "warning: entity 0: the map is open to the void");
        CHECK_EQUAL(result.bsp.faces.count, 6);
        CHECK(!file_exists("m.pts") && !file_exists("m.prt"));
        FAILS("bsp -noleakpicture -leaktest m");
        map_point(map, "info_player_deathmatch", vec3(16, 16, 64), "");
        CHECK_HOLDS(leak_of(map, ""), "info_player_deathmatch at (16 16 64) stands in the void");
    }
}

TEST(detail_does_not_seal) {
    const Box hole = box_of(300, 60, 128, 316, 76, 144);
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = holed_room(game, hole);
        map_entity(map, "func_detail", "zhlt_detaillevel=1");
        map_box(map, hole, "white");
        CHECK_HOLDS(leak_of(map, ""), ", which the detail brush on line ");
    }
}

TEST(a_collision_hull_can_leak_alone) {
    const Box hole = box_of(256, 64, 128, 384, 192, 144);
    MapMaker *map = holed_room(GAME_HALFLIFE, hole);
    map_box(map, hole, "NOCLIP");
    const char *output = leak_of(map, "");
    CHECK_HOLDS(output, "leak in collision hull 1");
    CHECK_HOLDS(output, ", which the non-colliding brush on line ");
}

static MapMaker *room_with_stray(GameId game, Vec3 origin, const char *keys) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(256, 0, 0, 512, 256, 128), "white");
    map_point(map, "info_player_start", vec3(384, 128, 40), "");
    map_point(map, "item_battery", origin, keys);
    return map;
}

TEST(an_entity_in_the_void_leaks_unless_it_is_excused) {
    const Vec3 out = vec3(900, 0, 0), zero = vec3(0, 0, 0);
    CHECK_HOLDS(leak_of(room_with_stray(GAME_HALFLIFE, out, ""), ""),
                "item_battery at (900 0 0) stands in the void");
    leak_of(room_with_stray(GAME_HALFLIFE, zero, ""), "");
    compile(room_with_stray(GAME_QUAKE, zero, ""), (Flags){0});
    compile(room_with_stray(GAME_QUAKE, out, "_nofill=1"), (Flags){0});

    const char *const lists[] = {"m.void", "entities.void"};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        spit_text(lists[i], "\xef\xbb\xbfITEM_battery \r\nlight\r\n");
        compile(room_with_stray(GAME_HALFLIFE, out, ""), (Flags){0});
        file_remove(lists[i]);
    }
}

TEST(a_brush_entity_in_the_void_is_no_leak) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_entity(map, "func_door_rotating", "");
    map_box(map, box_of(0, 0, 0, 8, 64, 64), "white");
    map_box(map, box_of(900, 0, 0, 916, 16, 16), "ORIGIN");
    const Compiled result = compile(map, (Flags){0});
    CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(908, 8, 8)), CONTENTS_SOLID);
}

TEST(a_map_without_entities_is_not_filled) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 256, 256, 128), "white");
    const Compiled result = compile(map, (Flags){.vis = ""});
    CHECK_HOLDS(result.output, "no entities stand in open space");
    CHECK_LACKS(result.output, "m.prt");
    CHECK_EQUAL(bsp_contents_at(&result.bsp, 0, 0, vec3(9, 9, 9)), CONTENTS_EMPTY);
}
