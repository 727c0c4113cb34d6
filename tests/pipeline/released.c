// Released maps as they are: vis and rad take what engines take, and lose nothing.
#include "common/sys/file.h"
#include "tests/support/probe.h"

#include <string.h>

static Bsp lit_room(GameId game) {
    MapMaker *map = standard_room(game, "white");
    map_box(map, box_of(0, 0, 0, 32, 32, 192), "grey");
    map_point(map, "light", vec3(-40, 0, 128), "_light=200");
    map_entity(map, "func_wall", "");
    map_box(map, box_of(-64, 32, 0, -32, 64, 32), "grey");
    const Bsp bsp = compile(map, (Flags){.vis = "", .rad = ""}).bsp;
    SUCCEEDS("rm m.prt m.src");
    return bsp;
}

static Bytes lump_in_file(const char *path, Lump lump) {
    const Bytes file = slurp(path);
    return bytes_slice(file, load_u32(file.data + 4 + 8 * lump),
                       load_u32(file.data + 8 + 8 * lump));
}

TEST(garbage_that_no_engine_reads_is_taken_and_kept) {
    Arena *arena = test_arena();
    Bsp bsp = lit_room(GAME_HALFLIFE);
    const Vec3f nowhere = {{NAN, 1e30f, NAN}};
    bsp.edges.at[0] = (BspEdge){{0xcdcd, 0xcdcd}};
    bsp.models.at[1].origin = nowhere;
    bsp.leaves.at[0].first_mark = bsp.leaves.at[0].mark_count = 0xcdcd;
    bsp.leaves.at[bsp.leaves.count - 1].vis_offset = 1 << 30;
    bsp.faces.at[0].light_offset = (int32_t)bsp.lighting.size + 300;
    ARRAY_PUSH(arena, &bsp.planes, (BspPlane){nowhere});
    ARRAY_PUSH(arena, &bsp.vertices, nowhere);
    ARRAY_PUSH(arena, &bsp.texinfos, (BspTexinfo){{{NAN}}, 999});
    ARRAY_PUSH(arena, &bsp.surfedges, 1 << 20);
    ARRAY_PUSH(arena, &bsp.nodes, (BspNode){9999, {9999, 9999}});
    ARRAY_PUSH(arena, &bsp.clipnodes, (BspClipnode){9999, {9999, 9999}});
    spit("odd.bsp", bsp_write(arena, &bsp));

    SUCCEEDS("vis -o seen.bsp odd.bsp && rad -o lit.bsp odd.bsp");
    for (Lump lump = 0; lump < LUMP_COUNT; lump++) {
        const Bytes odd = lump_in_file("odd.bsp", lump);
        CHECK(lump == LUMP_VISIBILITY || lump == LUMP_LEAVES ||
              bytes_equal(lump_in_file("seen.bsp", lump), odd));
        CHECK(lump == LUMP_FACES || bytes_equal(lump_in_file("lit.bsp", lump), odd));
    }
}

TEST(a_texture_s_smaller_mips_may_be_astray) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = standard_room(game, "white");
        map_point(map, "light", vec3(-40, 0, 128), "_light=200");
        Bsp bsp =
            compile(map, (Flags){.csg = game == GAME_HALFLIFE ? "-nowadtextures" : "", .rad = ""})
                .bsp;
        uint8_t *lump = arena_copy(test_arena(), bsp.texture_lump.data, bsp.texture_lump.size, 1);
        store_u32(lump + load_u32(lump + 4) + MIPTEX_HEADER_SIZE - 4, 0xcdcdcdcd);
        bsp.texture_lump.data = lump;
        spit("odd.bsp", bsp_write(test_arena(), &bsp));
        SUCCEEDS("rad -o lit.bsp odd.bsp && cmp lit.bsp odd.bsp");
    }
}

TEST(a_row_that_runs_off_the_visibility_lump_sees_everything) {
    Bsp bsp = lit_room(GAME_QUAKE);
    Buffer rows = {.arena = test_arena()};
    buffer_append(&rows, bsp.visibility.data, bsp.visibility.size);
    for (; bsp.models.at[0].visleafs < 9; bsp.models.at[0].visleafs++) // for a row of two bytes
        ARRAY_PUSH(test_arena(), &bsp.leaves, (BspLeaf){CONTENTS_SOLID, -1});
    bsp.leaves.at[1].vis_offset = (int32_t)rows.size;
    buffer_u8(&rows, 1);
    bsp.visibility = buffer_bytes(&rows);
    spit("odd.bsp", bsp_write(test_arena(), &bsp));
    CHECK_EQUAL(load_compiled("odd.bsp").bsp.leaves.at[1].vis_offset, -1);
}

static bool file_holds(const char *path, const char *text) {
    const Bytes file = slurp(path);
    for (size_t i = 0; i + strlen(text) <= file.size; i++)
        if (!memcmp(file.data + i, text, strlen(text)))
            return true;
    return false;
}

TEST(bytes_outside_the_lumps_are_kept) {
    Bsp bsp = lit_room(GAME_QUAKE);
    ARRAY_PUSH(test_arena(), &bsp.bspx, (BspxLump){"STRANGE", bytes_of_text("abcde")});
    bsp.origin.preamble = bytes_of_text("after the header");
    bsp.origin.trailer = bytes_of_text("by its author");
    Buffer entities = {.arena = test_arena()};
    buffer_append(&entities, bsp.entities.data, bsp.entities.size);
    buffer_print(&entities, "between lumps");
    bsp.entities = buffer_bytes(&entities);
    const Bytes file = bsp_write(test_arena(), &bsp);
    uint8_t *copy = arena_copy(test_arena(), file.data, file.size, 1);
    store_u32(copy + 8, (uint32_t)(entities.size - strlen("between lumps")));
    spit("m.bsp", (Bytes){copy, file.size});

    SUCCEEDS("vis m && rad m && cp m.bsp once.bsp && vis m && rad m && cmp m.bsp once.bsp");
    const Bytes after = slurp("m.bsp");
    CHECK(!memcmp(after.data + 4 + 8 * LUMP_COUNT, "after the header", 16));
    CHECK_TEXT((const char *)after.data + after.size - 13, "by its author");
    CHECK(file_holds("m.bsp", "between lumps"));
    CHECK_EQUAL(load_compiled("m.bsp").bsp.bspx.count, 1);
}

static void save_over_a_newer_file(Arena *arena, Log *log, Bytes newer) {
    const Bsp old = bsp_load(arena, log, "m.bsp");
    spit("m.bsp", newer);
    bsp_save(log, "./m.bsp", &old, &(Companion){"m.lit", bytes_of_text("colours")}, 1);
}

TEST(a_bsp_is_never_put_back_over_a_newer_one) {
    lit_room(GAME_QUAKE);
    CHECK(is_refused(save_over_a_newer_file, bytes_of_text("newer")));
    CHECK_TEXT(slurp_text("m.bsp"), "newer");
    CHECK(!file_exists("m.lit"));
    CHECK_LACKS(SUCCEEDS("ls"), ".tmp");
}

TEST(a_companion_that_cannot_be_written_leaves_the_old_bsp) {
    lit_room(GAME_QUAKE);
    CHECK_HOLDS(FAILS("cp m.bsp old.bsp && mkdir m.prt.tmp && bsp m"),
                "m.prt: error: cannot write");
    SUCCEEDS("cmp m.bsp old.bsp && [ ! -e m.src ] && [ ! -e m.bsp.tmp ]");
}

TEST(a_file_s_owner_mode_and_links_are_kept_or_told_of) {
    lit_room(GAME_QUAKE);
    shell("chown 1234:2345 m.bsp"); // only root can
    SUCCEEDS("chmod 640 m.bsp");
    const char *const listing = "ls -ln m.bsp | awk '{print $1, $3, $4}'";
    const char *before = SUCCEEDS("%s", listing);
    CHECK_LACKS(SUCCEEDS("vis m"), "m.bsp: notice");
    CHECK_TEXT(SUCCEEDS("%s", listing), before);
    CHECK_HOLDS(SUCCEEDS("chmod 444 m.bsp && rad m"), "read-only");
    CHECK_HOLDS(SUCCEEDS("ln m.bsp other.bsp && rad m"), "other hard links");

    SUCCEEDS(
        "mkdir live store && ln -s ../store/v2.bsp live/next && ln -s next live/m.bsp && "
        "vis -o live/m.bsp m.bsp && [ -h live/m.bsp ] && [ -h live/next ] && [ -f store/v2.bsp ]");
}
