#include "common/base/hash.h"
#include "common/draw/draw.h"
#include "tests/support/picture.h"

static size_t round_trip(Bytes input) {
    Arena scratch = {0};
    Buffer out = {.arena = test_arena()};
    deflate(&scratch, input, &out);
    arena_free(&scratch);
    CHECK(bytes_equal(inflate(buffer_bytes(&out)), input));
    return out.size;
}

TEST(deflate_keeps_every_short_input) {
    for (size_t size = 0; size <= 12; size++)
        round_trip((Bytes){(const uint8_t *)"aaaaabaaaaab", size});
}

TEST(deflate_finds_repeats_of_every_length_and_distance) {
    Random random = {1};
    Buffer text = {.arena = test_arena()};
    while (text.size < 33000)
        buffer_u8(&text, (uint8_t)random_u64(&random));
    CHECK(round_trip(buffer_bytes(&text)) < 33200);
    for (int length = 3; length < 270; length++) {
        const size_t back = (size_t)(32768 >> length % 16) + (size_t)(length % 3 == 1);
        for (int i = 0; i < length; i++)
            buffer_u8(&text, text.data[text.size - back]);
    }
    CHECK(round_trip(buffer_bytes(&text)) < 35500);
}

// Counts that grow as Fibonacci's numbers make the deepest Huffman tree.
TEST(deflate_limits_the_length_of_codes) {
    Buffer text = {.arena = test_arena()};
    for (int symbol = 0, count = 1, next = 2; symbol < 18; symbol++) {
        for (int i = 0; i < count; i++)
            buffer_u8(&text, (uint8_t)symbol);
        next += count;
        count = next - count;
    }
    Random random = {2};
    Buffer mixed = {.arena = test_arena()};
    for (size_t i = 0; i < text.size; i++) { // noise between them, so that there are no repeats
        buffer_u8(&mixed, text.data[i]);
        buffer_u16(&mixed, (uint16_t)(random_u64(&random) | 0xc0c0));
    }
    round_trip(buffer_bytes(&mixed));
}

TEST(png_keeps_every_pixel_and_is_small) {
    const Image whole = image_new(test_arena(), 210, 120, colour_of_hex(0x203040));
    for (int y = 0; y < 60; y++)
        for (int x = 0; x < whole.width; x++)
            image_blend(whole, x, y, colour_of_hex((uint32_t)(x << 16 | (x + y) / 2 << 8 | y)));
    draw_disc(whole, (Point){100, 70}, 30, colour_of_hex(0xffcc00));
    const Image image = image_part(whole, 3, 2, 201, 111);

    const Bytes png = png_write(test_arena(), image);
    CHECK(png.size < 201 * 111 * 3 / 20);
    const Image read = picture_decode(png);
    CHECK(read.width == 201 && read.height == 111);
    for (int y = 0; y < read.height; y++)
        for (int x = 0; x < read.width; x++)
            CHECK_EQUAL(pixel_of(read, x, y), pixel_of(image, x, y));
}
