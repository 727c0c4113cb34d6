// The readers of PNG and TGA, and turning their images into textures.
#include "common/draw/draw.h"
#include "tests/support/check.h"
#include "tests/support/imagemaker.h"

#include <string.h>

static Bitmap decoded(Bytes file, int width, int height) {
    Bitmap bitmap;
    const char *fault = bitmap_read(test_arena(), file, READ_TEXELS, &bitmap);
    CHECK_TEXT(fault ? fault : "", "");
    CHECK(bitmap.width == width && bitmap.height == height);
    return bitmap;
}

static bool same_texel(Texel a, Texel b) {
    return !memcmp(a.rgb, b.rgb, 3) && a.is_clear == b.is_clear;
}

TEST(every_kind_of_png_is_read) {
    static const int kinds[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8}, {2, 16}, {3, 1},
                                   {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 8}, {6, 16}};
    static const int sizes[][2] = {{1, 1}, {3, 2}, {1, 9}, {19, 21}};
    for (int k = 0; k < COUNT_OF(kinds); k++)
        for (int s = 0; s < 2 * COUNT_OF(sizes); s++) {
            const int type = kinds[k][0], bits = kinds[k][1];
            const int width = sizes[s / 2][0], height = sizes[s / 2][1];
            const Bitmap bitmap =
                decoded(png_make(test_arena(), width, height, type, bits, s % 2), width, height);
            for (int i = 0; i < width * height; i++)
                if (!same_texel(bitmap.texels[i], png_made_texel(i % width, i / width, type, bits)))
                    FAIL("type %d in %d bits, size %d: texel %d is wrong", type, bits, s, i);
        }
}

TEST(every_kind_of_tga_is_read) {
    static const int kinds[][2] = {{1, 8},  {1, 16}, {2, 15}, {2, 16},
                                   {2, 24}, {2, 32}, {3, 8},  {3, 16}};
    for (int k = 0; k < 2 * COUNT_OF(kinds); k++)
        for (int corner = 0; corner < 64; corner += 16) {
            const int kind = kinds[k / 2][0] + k % 2 * 8, bits = kinds[k / 2][1];
            const Bitmap bitmap = decoded(tga_make(test_arena(), 7, 5, kind, bits, corner), 7, 5);
            for (int i = 0; i < 7 * 5; i++)
                if (!same_texel(bitmap.texels[i], tga_made_texel(i % 7, i / 7, kind, bits)))
                    FAIL("kind %d in %d bits, corner %d: texel %d is wrong", kind, bits, corner, i);
        }
    CHECK(!decoded(tga_make(test_arena(), 2, 1, 2, 32, 0), 2, 1).texels[0].is_clear);
}

TEST(inflate_reads_all_three_kinds_of_block) {
    // "hi" stored, and then "abcabcabc" in the fixed code.
    static const uint8_t stream[] = {0,    2,    0,    253,  255,  'h',  'i',
                                     0x4b, 0x4c, 0x4a, 0x4e, 0x04, 0x23, 0};
    char text[13] = {0};
    CHECK(!inflate_into((Bytes){stream, sizeof stream}, (uint8_t *)text, 11));
    CHECK_TEXT(text, "hiabcabcabc");
    CHECK_HOLDS(inflate_into((Bytes){stream, sizeof stream}, (uint8_t *)text, 12), "cut short");

    // Skewed bytes give long codes, and copies from afar give every range of distance.
    enum { SIZE = 100000 };
    uint8_t *plain = NEW(test_arena(), uint8_t, SIZE), *out = NEW(test_arena(), uint8_t, SIZE);
    for (int i = 0; i < SIZE; i++) {
        const uint64_t random = hash_u64((uint64_t)i), run = hash_u64((uint64_t)i / 300);
        const int back = 1 + (int)(run % 32768 >> (run >> 60));
        plain[i] =
            run % 3 && back <= i ? plain[i - back] : (uint8_t)(random & random >> 8 & random >> 16);
    }
    Buffer packed = {.arena = test_arena()};
    deflate(test_arena(), (Bytes){plain, SIZE}, &packed);
    CHECK(!inflate_into(buffer_bytes(&packed), out, SIZE) && !memcmp(plain, out, SIZE));
}

TEST(images_that_are_cut_damaged_or_huge_are_refused) {
    Arena *arena = test_arena();
    Bitmap bitmap;
    const Bytes files[] = {png_make(arena, 9, 9, 3, 4, true), tga_make(arena, 9, 9, 9, 8, 0),
                           tga_make(arena, 9, 9, 2, 24, 0)};
    for (int i = 0; i < COUNT_OF(files); i++)
        for (size_t size = 0; size < files[i].size; size++) {
            const Bytes cut = {COPY(arena, uint8_t, files[i].data, size), size};
            CHECK(bitmap_read(arena, cut, READ_SIZE, &bitmap));
            CHECK(bitmap_read(arena, cut, READ_TEXELS, &bitmap));
        }
    uint8_t *copy = COPY(arena, uint8_t, files[0].data, files[0].size);
    copy[50] ^= 1;
    CHECK_HOLDS(bitmap_read(arena, (Bytes){copy, files[0].size}, READ_TEXELS, &bitmap), "damaged");
    CHECK_HOLDS(bitmap_read(arena, png_make(arena, 8193, 1, 0, 1, false), READ_SIZE, &bitmap),
                "limit");
    copy = COPY(arena, uint8_t, files[2].data, files[2].size);
    store_u32(copy + 12, 8192 << 16 | 4096);
    CHECK_HOLDS(bitmap_read(arena, (Bytes){copy, files[2].size}, READ_TEXELS, &bitmap), "limit");
}

TEST(a_texture_keeps_a_few_colours_exactly_and_the_mean_of_many) {
    Arena *arena = test_arena();
    const Bitmap few = decoded(png_make(arena, 16, 16, 3, 4, false), 16, 16);
    Miptex fence = {"{fence"}, wall = {"wall"};
    miptex_paint(arena, arena, few, OPAQUE_COLOURS, &fence);
    miptex_paint(arena, arena, few, OPAQUE_COLOURS, &wall);
    for (int i = 0; i < 16 * 16; i++) {
        CHECK((fence.mips[0][i] == 255) == few.texels[i].is_clear);
        CHECK(!memcmp(wall.palette + 3 * wall.mips[0][i], few.texels[i].rgb, 3));
    }

    const Bitmap many = decoded(png_make(arena, 96, 64, 2, 16, false), 96, 64);
    miptex_paint(arena, arena, many, PLAIN_COLOURS, &wall);
    const Texel mean = bitmap_resized(arena, many, 1, 1).texels[0];
    for (int c = 0; c < 3; c++) {
        double sum = 0;
        for (int i = 0; i < 96 * 64; i++) {
            CHECK(wall.mips[0][i] < PLAIN_COLOURS);
            sum += wall.palette[3 * wall.mips[0][i] + c];
        }
        CHECK_NEAR(sum / (96 * 64), mean.rgb[c], 1);
    }
}
