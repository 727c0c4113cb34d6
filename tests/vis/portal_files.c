// Portal files of every compiler, as people save them, and those that do not belong.
#include "common/format/prtfile.h"
#include "tests/vis/fixtures.h"

#define NOT_USED "warning: this portal file does not match the BSP and is not used"
#define SQUARE "4 0 1 (0 0 0) (0 8 0) (0 8 8) (0 0 8)"

// Three leaves, of which the first two are one cluster.
TEST(each_variant_reads_the_same) {
    static const char *const files[] = {
        "PRT2\n3\n2\n1\n" SQUARE "\n0 1 -1\n2 -1\n",
        "PRT1-AM\n2\n1\n3\n" SQUARE "\n0\n0\n1\n",
        "2\n1\n2\n1\n" SQUARE " \n",
        "\xef\xbb\xbfprt2\r\n3\r\n2\r\n1\r\n" SQUARE "\r\n\r\n1 0 -1\r\n2 -1",
        "// note\r2\r1\r2\r1\r4\t0\t1\t( -0 0.000 0 ) (0 8e0 0 ) (0 +8 8.) (0 0 .8E1)\r\x1a",
    };
    for (int i = 0; i < COUNT_OF(files); i++) {
        PrtFile file;
        Bytes text;
        spit_text("m.prt", files[i]);
        CHECK(!text_read(test_arena(), "m.prt", &text));
        const PrtFault fault = prt_file_read(test_arena(), text, 3, &file);
        if (fault.cause)
            FAIL("file %d, line %d: %s", i, fault.line, fault.cause);
        const int *clusters = file.leaf_clusters.at;
        CHECK(file.cluster_count == 2 && clusters[0] == 0 && clusters[1] == 0 && clusters[2] == 1);
        CHECK(file.portals.count == 1 && file.portals.at[0].clusters[1] == 1);
        CHECK(vec3_equal(winding_area_vector(file.portals.at[0].winding), vec3(-64, 0, 0)));
    }
}

// The second is what SDHLT's vis leaves behind.
TEST(variants_without_clusters_give_each_leaf_its_own) {
    static const char *const files[] = {"PRT1\n2\n1\n" SQUARE "\n", "2\n1\n" SQUARE "\n"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        PrtFile file;
        CHECK(!prt_file_read(test_arena(), bytes_of_text(files[i]), 2, &file).cause);
        CHECK(file.cluster_count == 2 && file.leaf_clusters.at[1] == 1 && file.portals.count == 1);
    }
}

TEST(a_fault_has_its_cause_and_line) {
    static const struct {
        const char *text, *cause;
        int line;
    } cases[] = {
        {"", "ends too soon", 1},
        {"PRT1\n2\n1\n" SQUARE, "copy for editors", 3},
        {"PRT2\n5\n2\n1\n" SQUARE, "for 5 leaves, but the BSP has 3", 2},
        {"2\n1\n2\n2\n" SQUARE, "for 4 leaves", 4},
        {"PRT1\n3\n2\n" SQUARE, "ends too soon", 4},
        {"PRT1\n3\n0\n" SQUARE, "goes on past", 4},
        {"PRT1\n3\n1\n3 0 3 (0 0 0) (0 8 0) (0 8 8)", "is 3, not from 0 to 2", 4},
        {"PRT1\n3\n1\n3 0 1 (0 0 0) (0 8,5 0) (0 8 8)", "decimal comma", 4},
        {"PRT1\n3\n1\n3 0 1 (0 0 0) (0 nan 0) (0 8 8)", "malformed", 4},
        {"PRT1\n3\n1\n1025 0 1", "points is 1025, not from 3 to 1024", 4},
        {"PRT1\n3\n1\n3 0 1 (0 0 0) (0 2e7 0) (0 8 8)", "malformed", 4},
        {"PRT1\n3\n9999999\n", "number of portals", 3},
        {"PRT2\n3\n2\n0\n0 1 -1\n1 2 -1\n", "leaf 1 is in two clusters", 6},
        {"PRT2\n3\n2\n0\n0 -1\n2 -1", "leaf 1 is in no cluster", 6},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        PrtFile file;
        const PrtFault fault = prt_file_read(test_arena(), bytes_of_text(cases[i].text), 3, &file);
        CHECK_HOLDS(fault.cause ? fault.cause : "", cases[i].cause);
        CHECK_EQUAL(fault.line, cases[i].line);
    }
}

TEST(every_truncation_is_refused) {
    const Bytes whole = bytes_of_text("PRT2\n3\n2\n1\n" SQUARE "\n0 1 -1\n2 -1");
    for (size_t size = 0; size < whole.size; size++) {
        PrtFile file;
        const char *start = text_copy_n(test_arena(), (const char *)whole.data, size);
        CHECK(prt_file_read(test_arena(), bytes_of_text(start), 3, &file).cause);
    }
}

TEST(utf16_gives_the_same_pvs_and_the_file_is_left_alone) {
    compile(serpent(GAME_QUAKE), (Flags){0});
    const Bytes plain = slurp("m.prt");
    SUCCEEDS("vis -strict m -o plain.bsp && vis -strict m && vis -strict m && cmp m.bsp plain.bsp");
    CHECK(bytes_equal(slurp("m.prt"), plain));
    Buffer wide = {.arena = test_arena()};
    buffer_u16(&wide, 0xfeff);
    for (size_t i = 0; i < plain.size; i++)
        buffer_u16(&wide, plain.data[i]);
    spit("m.prt", buffer_bytes(&wide));
    SUCCEEDS("vis -strict m && cmp m.bsp plain.bsp");
}

// Clusters need hold no leaf. The blanks make the file long enough to count so many.
TEST(too_many_clusters_are_refused_before_the_flow) {
    compile(standard_room(GAME_QUAKE, "white"), (Flags){0});
    spit_text("m.prt", text_print(test_arena(), "PRT1-AM\n131073\n0\n1\n0%300000s", ""));
    CHECK_HOLDS(FAILS("vis m"), "131073 clusters, and vis takes at most 131072");
}

static MapMaker *two_rooms(double wall, double door_height) {
    MapMaker *map = standard_room(GAME_QUAKE, "white");
    map_box(map, box_of(wall, -112, door_height, wall + 16, 112, 192), "white");
    return map;
}

TEST(a_stale_file_with_the_right_counts_is_named_and_not_used) {
    static const double edits[][2] = {{8, 96}, {0, 104}};
    compile(two_rooms(0, 96), (Flags){0});
    const Bytes stale = slurp("m.prt");
    for (int i = 0; i < COUNT_OF(edits); i++) {
        compile(two_rooms(edits[i][0], edits[i][1]), (Flags){.vis = "-strict"});
        spit("m.prt", stale);
        const char *output = SUCCEEDS("vis m");
        CHECK_HOLDS(output, "m.prt: " NOT_USED ": the BSP has no portal like");
        CHECK_HOLDS(output, "rebuilt from the tree");
    }
}

TEST(another_maps_file_still_gives_the_right_pvs) {
    compile(pool(GAME_QUAKE), (Flags){0});
    const Bytes other = slurp("m.prt");
    compile(serpent(GAME_QUAKE), (Flags){0});
    spit("m.prt", other);
    CHECK_HOLDS(SUCCEEDS("vis m"), NOT_USED);
    const Bsp bsp = load_bsp("m.bsp");
    CHECK(pvs_holds(&bsp, FIRST_START, FIRST_END) && !pvs_holds(&bsp, FIRST_START, THIRD_END));
    FAILS("vis -strict m");
}
