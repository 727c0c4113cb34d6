#include "common/sys/file.h"
#include "tests/support/picture.h"
#include "tests/support/probe.h"

enum { FLOOR = 0x4f6fa8, PATH = 0xff4d4d, HOLE = 0xffe14d, START = 0x5be08a };

static void save_room(double gap) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    const Box slabs[] = {box_of(0, 0, -16, 512, 256, 0), box_of(0, 0, 128, 512 - gap, 256, 144),
                         box_of(-16, 0, 0, 0, 256, 128), box_of(512, 0, 0, 528, 256, 128),
                         box_of(0, -16, 0, 512, 0, 128), box_of(0, 256, 0, 512, 272, 128)};
    for (int i = 0; i < COUNT_OF(slabs); i++)
        map_box(map, slabs[i], "white");
    map_point(map, "info_player_start", vec3(64, 128, 40), "");
    CHECK(map_save(map, "m"));
}

TEST(a_leak_is_drawn_until_it_is_mended) {
    save_room(8);
    CHECK_HOLDS(FAILS("csg m && bsp m"), "m.leak.png");
    const Image page = picture_load("m.leak.png");
    const Image drawing = image_part(page, 0, 0, page.width * 3 / 4, page.height);
    CHECK(count_pixels(drawing, FLOOR) > 100000);
    CHECK(count_pixels(drawing, PATH) > 500);
    CHECK(count_pixels(drawing, HOLE) > 200 && count_pixels(drawing, START) > 200);

    // The title names the file that the mapper saved, which x.csg need not be called after.
    FAILS("cp m.csg n.csg && bsp n");
    SUCCEEDS("cmp m.leak.png n.leak.png");

    CHECK_LACKS(FAILS("cp m.leak.png kept.png && bsp -noleakpicture m"), "m.leak.png");
    CHECK(!file_exists("m.leak.png") && file_exists("m.pts"));

    SUCCEEDS("mv kept.png m.leak.png");
    save_room(0);
    SUCCEEDS("csg m && bsp m");
    CHECK(!file_exists("m.leak.png"));
}
