#include "tests/support/imagemaker.h"

#include "common/draw/draw.h"

#include <stdlib.h>

enum { PNG_INDEXED = 3, TGA_INDEXED = 1, TGA_GREY = 3, TGA_RUNS = 8 };

// Neighbours are often equal, so that there are runs, and pixel (0, 0) is all zeros.
static int pattern(int x, int y, int channel, int bits) {
    return ((x / 3 * 40503 + y * 9973) * (channel * 2 + 1)) % (1 << bits);
}

static Texel palette_entry(int index) {
    return (Texel){{(uint8_t)index, (uint8_t)(255 - index), (uint8_t)(index * 7)}};
}

static int channels_of(int colour_type) {
    return (colour_type == 2 || colour_type == 6 ? 3 : 1) + (colour_type >= 4);
}

static uint8_t to_byte(int value, int bits) {
    return (uint8_t)lround(value * 255.0 / ((1 << bits) - 1));
}

// Without an alpha channel, the colour of all zeros is clear.
Texel png_made_texel(int x, int y, int colour_type, int bits) {
    const int channels = channels_of(colour_type);
    Texel texel = {.is_clear = true};
    for (int c = 0; c < 3; c++) {
        const int sample = pattern(x, y, channels >= 3 ? c : 0, bits);
        texel.rgb[c] =
            colour_type == PNG_INDEXED ? palette_entry(sample).rgb[c] : to_byte(sample, bits);
        texel.is_clear &= !sample;
    }
    if (colour_type >= 4)
        texel.is_clear = pattern(x, y, channels - 1, bits) < 1 << (bits - 1);
    return texel;
}

static void put_big(Buffer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_u8(out, (uint8_t)(value >> shift));
}

static void put_chunk(Buffer *out, const char *type, const uint8_t *body, size_t size) {
    put_big(out, (uint32_t)size);
    const size_t start = out->size;
    buffer_append(out, type, 4);
    buffer_append(out, body, size);
    put_big(out, ~crc32_update(~0u, (Bytes){out->data + start, size + 4}));
}

// In the standard's own words, so that it shares nothing with the reader.
static int guess(int filter, int a, int b, int c) {
    const int p = a + b - c, pa = abs(p - a), pb = abs(p - b), pc = abs(p - c);
    const int guesses[] = {0, a, b, (a + b) / 2, pa <= pb && pa <= pc ? a : pb <= pc ? b : c};
    return guesses[filter];
}

static void put_pass(Buffer *out, int width, int height, int channels, int bits, int pass) {
    static const char *const adam7[] = {"16462646", "77777777", "56565656", "77777777",
                                        "36463646", "77777777", "56565656", "77777777"};
    const int step = (channels * bits + 7) / 8;
    uint8_t *above = NEW(out->arena, uint8_t, width * step);
    for (int y = 0, rows = 0; y < height; y++) {
        uint8_t *row = NEW(out->arena, uint8_t, width * step);
        int used = 0;
        for (int x = 0; x < width; x++)
            for (int i = 0; i < channels * bits && (!pass || adam7[y % 8][x % 8] == '0' + pass);
                 i++, used++)
                row[used / 8] |=
                    (uint8_t)((pattern(x, y, i / bits, bits) >> (bits - 1 - i % bits) & 1)
                              << (7 - used % 8));
        if (!used)
            continue;
        const int filter = (pass + rows++) % 5;
        buffer_u8(out, (uint8_t)filter);
        for (int i = 0; i < (used + 7) / 8; i++)
            buffer_u8(out, (uint8_t)(row[i] - guess(filter, i >= step ? row[i - step] : 0, above[i],
                                                    i >= step ? above[i - step] : 0)));
        above = row;
    }
}

Bytes png_make(Arena *arena, int width, int height, int colour_type, int bits, bool interlaced) {
    Buffer file = {.arena = arena}, header = file, palette = file, rows = file, packed = file;
    put_big(&header, (uint32_t)width);
    put_big(&header, (uint32_t)height);
    buffer_append(&header, (uint8_t[]){(uint8_t)bits, (uint8_t)colour_type, 0, 0, interlaced}, 5);
    buffer_print(&file, "\211PNG\r\n\032\n");
    put_chunk(&file, "IHDR", header.data, header.size);
    for (int i = 0; colour_type == PNG_INDEXED && i < 1 << bits; i++) {
        const Texel entry = palette_entry(i);
        buffer_append(&palette, entry.rgb, 3);
    }
    if (palette.size)
        put_chunk(&file, "PLTE", palette.data, palette.size);
    static const uint8_t zeros[6] = {0};
    if (colour_type < 4)
        put_chunk(&file, "tRNS", zeros, palette.size ? 1 : 2 * (size_t)channels_of(colour_type));

    for (int pass = interlaced; pass <= (interlaced ? 7 : 0); pass++)
        put_pass(&rows, width, height, channels_of(colour_type), bits, pass);
    buffer_print(&packed, "\x78\x9c");
    deflate(arena, buffer_bytes(&rows), &packed);
    uint32_t sum = 1, sums = 0;
    for (size_t i = 0; i < rows.size; i++) {
        sum = (sum + rows.data[i]) % 65521;
        sums = (sums + sum) % 65521;
    }
    put_big(&packed, sums << 16 | sum);
    put_chunk(&file, "IDAT", packed.data, 3);
    put_chunk(&file, "IDAT", packed.data + 3, packed.size - 3);
    put_chunk(&file, "IEND", zeros, 0);
    return buffer_bytes(&file);
}

Texel tga_made_texel(int x, int y, int kind, int bits) {
    if (kind % TGA_RUNS == TGA_INDEXED)
        return palette_entry(pattern(x, y, 0, 8));
    const bool is_grey = kind % TGA_RUNS == TGA_GREY;
    const int depth = is_grey || bits >= 24 ? 8 : 5;
    Texel texel = {.is_clear = bits == (is_grey ? 16 : 32) && pattern(x, y, 3, 8) < 128};
    for (int c = 0; c < 3; c++)
        texel.rgb[c] = to_byte(pattern(x, y, is_grey ? 0 : c, depth), depth);
    return texel;
}

enum { FIRST_INDEX = 300 }; // of a palette whose indices have 16 bits

static uint32_t tga_pixel(int x, int y, int kind, int bits) {
    const uint32_t alpha = (uint32_t)pattern(x, y, 3, 8), first = (uint32_t)pattern(x, y, 0, 8);
    if (kind == TGA_INDEXED)
        return first + (bits == 16 ? FIRST_INDEX : 0);
    if (kind == TGA_GREY)
        return alpha << 8 | first;
    const int depth = bits >= 24 ? 8 : 5;
    uint32_t pixel = bits == 32 ? alpha : 0;
    for (int c = 0; c < 3; c++)
        pixel = pixel << depth | (uint32_t)pattern(x, y, c, depth);
    return pixel;
}

Bytes tga_make(Arena *arena, int width, int height, int kind, int bits, int corner) {
    Buffer out = {.arena = arena};
    const bool is_indexed = kind % TGA_RUNS == TGA_INDEXED;
    buffer_append(&out, (uint8_t[]){2, is_indexed, (uint8_t)kind}, 3);
    buffer_u16(&out, is_indexed && bits == 16 ? FIRST_INDEX : 0);
    buffer_u16(&out, is_indexed ? 256 : 0);
    buffer_u8(&out, is_indexed ? 24 : 0);
    buffer_u32(&out, 0);
    buffer_u16(&out, (uint16_t)width);
    buffer_u16(&out, (uint16_t)height);
    buffer_append(&out, (uint8_t[]){(uint8_t)bits, (uint8_t)corner, 'i', 'd'}, 4);
    for (int i = 0; is_indexed && i < 256 * 3; i++)
        buffer_u8(&out, palette_entry(i / 3).rgb[2 - i % 3]);

    const int count = width * height;
    uint32_t *pixels = NEW(arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        pixels[i] =
            tga_pixel(corner & 16 ? width - 1 - i % width : i % width,
                      corner & 32 ? i / width : height - 1 - i / width, kind % TGA_RUNS, bits);
    // Packets of two, which repeat if they can, and which cross the ends of odd rows.
    for (int i = 0; i < count; i++) {
        const bool starts = kind >= TGA_RUNS && i % 2 == 0, has_two = i + 1 < count;
        const bool repeats = starts && has_two && pixels[i] == pixels[i + 1];
        if (starts)
            buffer_u8(&out, (uint8_t)(repeats * 128 + has_two));
        for (int shift = 0; shift < bits; shift += 8)
            buffer_u8(&out, (uint8_t)(pixels[i] >> shift));
        i += repeats;
    }
    return buffer_bytes(&out);
}
