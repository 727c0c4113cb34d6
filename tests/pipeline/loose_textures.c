// Textures that are PNG and TGA files, and the game's own palette, from csg to rad.
#include "common/sys/file.h"
#include "tests/support/imagemaker.h"
#include "tests/support/probe.h"

#include <string.h>

static void put(const char *path, Bytes contents) {
    SUCCEEDS("mkdir -p '%s'", path_folder(test_arena(), path));
    spit(path, contents);
}

// A TGA of one colour. Its contents tell its format, so it may have any name.
static void put_image(const char *path, int width, int height, const char *rgb) {
    Buffer out = {.arena = test_arena()};
    buffer_append(&out, tga_make(test_arena(), width, height, 2, 24, 0).data, 20);
    for (int i = 0; i < 3 * width * height; i++)
        buffer_u8(&out, (uint8_t)rgb[2 - i % 3]);
    put(path, buffer_bytes(&out));
}

#define RED "\360\020\020"
#define GREEN "\020\360\020"

static Bytes palette_of(const char *rgb) {
    Buffer out = {.arena = test_arena()};
    for (int i = 0; i < 256; i++)
        buffer_append(&out, rgb, 3);
    return buffer_bytes(&out);
}

// Saves a closet, with a WAD that has only the texture "other" unless `in_wad`.
static void save_closet(GameId game, const char *textures, const char *block, bool in_wad) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(0, 0, 0, 64, 64, 96), textures);
    map_point(map, "light", vec3(32, 32, 48), game == GAME_QUAKE ? "light=100" : "_light=60");
    map_box(map, box_of(0, 0, 0, 16, 16, 16), block);
    if (!in_wad) {
        map->textures.count = 0;
        map_texture(map, "other");
    }
    CHECK(map_save(map, "m"));
}

static const Miptex *stored(const char *name) {
    const Bsp bsp = load_compiled("m.bsp").bsp;
    for (int i = 0; i < bsp.textures.count; i++)
        if (text_equal(bsp.textures.at[i].name, name))
            return &bsp.textures.at[i];
    FAIL("the BSP has no texture %s", name);
}

// The sum of red less the sum of green, over all of the light.
static int redness(const char *flags) {
    SUCCEEDS("rad m -lit -bounce 1 -bouncecolorscale 1 %s", flags);
    const Bytes lit = slurp("m.lit");
    int sum = 0;
    for (size_t i = 8; i + 2 < lit.size; i += 3)
        sum += lit.data[i] - lit.data[i + 1];
    return sum;
}

TEST(images_are_sought_by_kind_and_then_by_folder) {
    save_closet(GAME_QUAKE, "a b c sub/f +0e a", "*d", false);
    put("one/textures/a.png", png_make(test_arena(), 16, 32, 6, 8, true));
    put_image("two/Textures/a.tga", 32, 32, RED);
    put_image("one/textures/b.tga", 16, 32, RED);
    put_image("two/Textures/B.TGA", 48, 32, RED);
    put_image("one/textures/c.tga", 16, 32, RED);
    put_image("base/textures/c.tga", 32, 32, RED);
    put_image("base/textures/#d.tga", 80, 32, RED);
    put_image("textures/+0e.tga", 96, 32, RED);
    put_image("textures/plus_1e.tga", 96, 32, RED);
    put_image("one/textures/sub/f.tga", 112, 32, RED);
    SUCCEEDS("csg m -strict -notex -path one -path two -basedir base && bsp m");
    static const struct {
        const char *name;
        int width;
    } sizes[] = {{"a", 16}, {"b", 48}, {"c", 16}, {"*d", 80}, {"+1e", 96}, {"sub/f", 112}};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        CHECK_EQUAL(stored(sizes[i].name)->width, sizes[i].width);
        CHECK(!stored(sizes[i].name)->mips[0]);
    }
}

TEST(an_image_is_embedded_where_no_wad_has_it) {
    put_image("art/textures/set/wall.tga", 32, 16, RED);
    put("art/textures/{fence.png", png_make(test_arena(), 16, 16, 3, 2, false));
    put_image("art/textures/other.tga", 128, 128, RED);
    save_closet(GAME_HALFLIFE, "set/wall {fence other", "other", false);
    SUCCEEDS("csg m -strict -wadpath art && bsp m");
    CHECK(!memcmp(stored("wall")->palette + 3 * stored("wall")->mips[3][7], RED, 3));
    CHECK(stored("{fence")->mips[0][0] == 255 && stored("{fence")->mips[0][3] != 255);
    CHECK_EQUAL(stored("other")->width, 64);

    uint8_t palette[PALETTE_SIZE] = {[3 * 77] = 230, [3 * 250] = 240, 16, 16}; // the latter glows
    put("art/gfx/palette.lmp", (Bytes){palette, sizeof palette});
    save_closet(GAME_QUAKE, "set/wall", "set/wall", false);
    SUCCEEDS("csg m -strict -path art && bsp m");
    CHECK_EQUAL(stored("wall")->mips[0][0], 77);
}

TEST(a_bad_image_is_named_with_its_fault) {
    save_closet(GAME_QUAKE, "cut photo", "cut", false);
    put("textures/cut.png", bytes_slice(png_make(test_arena(), 16, 16, 2, 8, false), 0, 70));
    put("textures/photo.jpg", bytes_of_text("\377\330\377\340"));
    const char *output = SUCCEEDS("csg m");
    CHECK_HOLDS(output, "cut.png: warning: the image cannot be read: it is cut short");
    CHECK_HOLDS(output, "photo.jpg: warning: the image cannot be read: it is a JPEG");
}

TEST(rad_takes_colours_from_the_folders_of_csg_and_then_its_own) {
    save_closet(GAME_QUAKE, "a_very_long_name_indeed", "skip", false);
    put_image("art/textures/a_very_long_name_indeed.tga", 32, 32, RED);
    put_image("finer/textures/a_very_long_name_indeed.tga", 64, 64, GREEN);
    SUCCEEDS("csg m -notex -path art && bsp m");
    CHECK(redness("") > 100);
    CHECK(redness("-path finer") < -100);
    CHECK(!stored("a_very_long_nam")->mips[0]);
    file_remove("m.src");
    CHECK_EQUAL(redness(""), 0);
    CHECK_HOLDS(slurp_text("m.log"), "has no pixels");
}

TEST(the_palette_is_the_game_folders_and_then_the_wads) {
    save_closet(GAME_QUAKE, "grey", "grey", true);
    SUCCEEDS("csg m && bsp m");
    CHECK_EQUAL(redness(""), 0);

    Buffer wad = {.arena = test_arena()};
    const Bytes old = slurp("m.wad");
    buffer_append(&wad, old.data, old.size);
    store_u32(wad.data + 4, load_u32(wad.data + 4) + 1);
    buffer_u32(&wad, (uint32_t)old.size + 32);
    buffer_u32(&wad, PALETTE_SIZE);
    buffer_u32(&wad, PALETTE_SIZE);
    buffer_u32(&wad, '@');
    buffer_append(&wad, (char[16]){"PALETTE"}, 16);
    buffer_append(&wad, palette_of(RED).data, PALETTE_SIZE);
    spit("m.wad", buffer_bytes(&wad));
    CHECK(redness("") > 100);

    put("mod/gfx/palette.lmp", palette_of(GREEN));
    put("id1/gfx/palette.lmp", palette_of(RED));
    CHECK(redness("-gamedir mod -basedir id1") < -100);
    SUCCEEDS(
        "mkdir mod/maps && cp m.bsp mod/maps && rad mod/maps/m -lit -bounce 1 -bouncecolorscale 1");
    CHECK(bytes_equal(slurp("mod/maps/m.lit"), slurp("m.lit")));
    put("mod/gfx/palette.lmp", bytes_of_text("short"));
    CHECK(redness("-gamedir mod") > 100);
    CHECK_HOLDS(slurp_text("m.log"), "palette.lmp: warning");
}
