// Past a stated limit the refusal is clear, and comes within 1 GB and a few seconds of work.
#include "tests/support/probe.h"

#define SIDE "(0 0 0)(0 1 0)(0 0 1) white 0 0 0 1 1\n"
#define WORLD "{\n\"classname\" \"worldspawn\"\n"

static void check_refused(const char *command, const char *cause) {
    // A sanitizer reserves terabytes, and is slow.
    const char *limits = CHECKS_ADDRESSES ? "" : "ulimit -v 1048576; ulimit -t 10;";
    CHECK_HOLDS(FAILS("rm -f m.err; %s %s", limits, command), cause);
}

static const char *repeated(const char *text, int count) {
    Buffer buffer = {.arena = test_arena()};
    const Bytes bytes = bytes_of_text(text);
    for (int i = 0; i < count; i++)
        buffer_append(&buffer, bytes.data, bytes.size);
    return buffer_text(&buffer);
}

static void check_map(const char *before, const char *part, int count, const char *cause) {
    spit_text("m.map", text_print(test_arena(), "%s%s}\n}\n", before, repeated(part, count)));
    check_refused("csg m", cause);
}

TEST(a_file_that_is_too_large) {
    compile(standard_room(GAME_HALFLIFE, "white"), (Flags){0});
    static const char *const cases[][2] = {
        {"m.bsp", "vis m"}, {"m.bsp", "rad m"}, {"m.csg", "bsp m"}, {"m.map", "csg m"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        SUCCEEDS("dd if=/dev/null of=%s bs=1048576 seek=2000", cases[i][0]); // takes no disk
        check_refused(cases[i][1], "limit of 256 MB");
    }
    SUCCEEDS("rm m.*");
}

TEST(too_much_in_a_map) {
    check_map(WORLD "{\n", SIDE, 1025, "more than 1024 faces on this brush");
    check_map(WORLD, "{\n" SIDE "}\n", 131073, "more than 131072 brushes");
    check_map(WORLD, "}\n{\n\"classname\" \"a\"\n", 65536, "more than 65536 entities");
    check_map(WORLD, "\"a\" \"b\"\n", 4096, "more than 4096 keys");
    spit_text("part.map", text_print(test_arena(), "{\n%s}\n", repeated(SIDE, 1000)));
    check_map(WORLD, "$include part.map\n", 1049, "more than 1048576 faces in the map");
}

TEST(too_many_lights) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    Bsp bsp = compile(map, (Flags){0}).bsp;
    const char *light = "{\"classname\" \"light\" \"origin\" \"0 0 64\" \"_light\" \"9\"}\n";
    bsp.entities = bytes_of_text(text_print(test_arena(), WORLD "}\n%s", repeated(light, 65537)));
    spit("m.bsp", bsp_write(test_arena(), &bsp));
    check_refused("rad m", "65536");
}

TEST(includes_that_go_too_deep_too_wide_or_round) {
    for (int i = 0; i < 17; i++)
        spit_text(text_print(test_arena(), "%d.map", i),
                  text_print(test_arena(), "$include %d.map\n$include %d.map\n", i + 1, i + 1));
    spit_text("17.map", "// the end\n");
    check_map(WORLD, "$include 0.map\n", 1, "more than 16 nested includes");
    check_map(WORLD, "$include 4.map\n", 1, "more than 4096 files");
    spit_text("17.map", "$include m.map\n");
    check_map(WORLD, "$include 15.map\n", 1, "includes itself");
}
