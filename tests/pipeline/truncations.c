// The readers of binary files refuse every truncation, and under a sanitizer read nothing past it.
#include "common/format/csgfile.h"
#include "tests/support/probe.h"

static void read_bsp(Arena *arena, Log *log, Bytes input) {
    bsp_read(arena, log, "m.bsp", input);
}

static void read_csg(Arena *arena, Log *log, Bytes input) {
    csg_file_read(arena, pool_start(test_arena(), 1), log, "m.csg", input);
}

// The last `padding` bytes hold nothing, and need not be missed.
static void check_truncations(Parser read, const char *path, size_t padding) {
    const Bytes whole = slurp(path);
    CHECK(!is_refused(read, whole));
    for (size_t size = 0; size < whole.size - padding; size++)
        if (!is_refused(read, bytes_slice(whole, 0, size)))
            FAIL("%zu of the %zu bytes of %s were accepted", size, whole.size, path);
}

static void compile_small_room(void) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(0, 0, 0, 48, 48, 80), "white");
    map_point(map, "light", vec3(24, 24, 40), "_light=50");
    compile(map, (Flags){.vis = "", .rad = "-bounce 0"});
}

TEST(of_a_bsp) {
    compile_small_room();
    check_truncations(read_bsp, "m.bsp", 3); // lumps are aligned to four bytes
}

TEST(of_a_csg_file) {
    compile_small_room();
    check_truncations(read_csg, "m.csg", 0);
}
