#include "tests/support/picture.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Bytes bytes;
    size_t bit;
} Bits;

// A canonical code: how many symbols have each length, and the symbols in order of their codes.
typedef struct {
    int counts[16];
    int symbols[320];
} Decoder;

static int take(Bits *bits, int count) {
    int value = 0;
    for (int i = 0; i < count; i++, bits->bit++) {
        CHECK(bits->bit / 8 < bits->bytes.size);
        value |= (bits->bytes.data[bits->bit / 8] >> bits->bit % 8 & 1) << i;
    }
    return value;
}

static Decoder decoder_of(const int *lengths, int count) {
    Decoder decoder = {{0}};
    int used = 0, space = 0;
    for (int length = 1; length < 16; length++)
        for (int i = 0; i < count; i++)
            if (lengths[i] == length) {
                decoder.counts[length]++;
                decoder.symbols[used++] = i;
                space += 1 << (15 - length);
            }
    CHECK_EQUAL(space, 1 << 15); // zlib refuses a code with gaps
    return decoder;
}

static int decode(Bits *bits, const Decoder *decoder) {
    for (int length = 1, code = 0, skipped = 0; length < 16; length++) {
        code = 2 * code + take(bits, 1);
        if (code < decoder->counts[length])
            return decoder->symbols[skipped + code];
        code -= decoder->counts[length];
        skipped += decoder->counts[length];
    }
    FAIL("a code without a symbol");
}

static void read_codes(Bits *bits, Decoder *literals, Decoder *distances) {
    static const int order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    const int literal_count = 257 + take(bits, 5);
    const int distance_count = 1 + take(bits, 5);
    int header[19] = {0}, lengths[320] = {0};
    for (int i = 0, count = 4 + take(bits, 4); i < count; i++)
        header[order[i]] = take(bits, 3);
    const Decoder runs = decoder_of(header, 19);
    for (int i = 0; i < literal_count + distance_count;) {
        const int symbol = decode(bits, &runs);
        const int run = symbol < 16    ? 1
                        : symbol == 16 ? 3 + take(bits, 2)
                        : symbol == 17 ? 3 + take(bits, 3)
                                       : 11 + take(bits, 7);
        CHECK(i + run <= literal_count + distance_count && (i || symbol != 16));
        for (int end = i + run; i < end; i++)
            lengths[i] = symbol < 16 ? symbol : symbol == 16 ? lengths[i - 1] : 0;
    }
    *literals = decoder_of(lengths, literal_count);
    *distances = decoder_of(lengths + literal_count, distance_count);
}

// The symbols' ranges follow one another, and all but the first `plain` grow every `steps`.
static int read_range(Bits *bits, int symbol, int least, int plain, int steps) {
    for (int i = 0;; i++) {
        const int extra = i < plain ? 0 : (i - plain) / steps + 1;
        if (i == symbol)
            return least + take(bits, extra);
        least += 1 << extra;
    }
}

Bytes inflate(Bytes stream) {
    Bits bits = {stream};
    Buffer out = {.arena = test_arena()};
    for (bool is_last = false; !is_last;) {
        is_last = take(&bits, 1);
        CHECK_EQUAL(take(&bits, 2), 2);
        Decoder literals, distances;
        read_codes(&bits, &literals, &distances);
        for (int symbol; (symbol = decode(&bits, &literals)) != 256;) {
            if (symbol < 256) {
                buffer_u8(&out, (uint8_t)symbol);
                continue;
            }
            const int length = symbol == 285 ? 258 : read_range(&bits, symbol - 257, 3, 8, 4);
            const size_t back = (size_t)read_range(&bits, decode(&bits, &distances), 1, 4, 2);
            CHECK(back <= out.size && back <= 32768);
            uint8_t *to = buffer_extend(&out, (size_t)length);
            for (int i = 0; i < length; i++)
                to[i] = (to - back)[i];
        }
    }
    CHECK((bits.bit + 7) / 8 == stream.size);
    return buffer_bytes(&out);
}

static uint32_t big_endian(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)(at[1] << 16 | at[2] << 8 | at[3]);
}

static Bytes read_chunk(Reader *reader, const char *type) {
    const Bytes size = read_bytes(reader, 4);
    CHECK(!reader->failed);
    const Bytes chunk = read_bytes(reader, 4 + big_endian(size.data));
    const Bytes sum = read_bytes(reader, 4);
    CHECK(!reader->failed && bytes_start_with(chunk, type));
    uint32_t crc = ~0u;
    for (size_t i = 0; i < 8 * chunk.size; i++)
        crc = crc >> 1 ^ ((crc ^ chunk.data[i / 8] >> i % 8) & 1 ? 0xedb88320u : 0);
    CHECK_EQUAL(big_endian(sum.data), ~crc);
    return bytes_slice(chunk, 4, chunk.size - 4);
}

static int predicted(int filter, int left, int up, int corner) {
    if (filter < 4)
        return filter == 3 ? (left + up) / 2 : filter == 2 ? up : filter * left;
    const int guess = left + up - corner;
    const int nearer = abs(guess - up) < abs(guess - left) ? up : left;
    return abs(guess - corner) < abs(guess - nearer) ? corner : nearer;
}

Image picture_decode(Bytes png) {
    CHECK(bytes_start_with(png, "\x89PNG\r\n\x1a\n"));
    Reader reader = {png, 8};
    const Bytes header = read_chunk(&reader, "IHDR");
    const Bytes zlib = read_chunk(&reader, "IDAT");
    read_chunk(&reader, "IEND");
    CHECK(header.size == 13 && !memcmp(header.data + 8, "\x08\x02\0\0", 5));
    CHECK(zlib.size > 6 && (zlib.data[0] * 256 + zlib.data[1]) % 31 == 0);

    const Bytes rows = inflate(bytes_slice(zlib, 2, zlib.size - 6));
    uint64_t low = 1, high = 0;
    for (size_t i = 0; i < rows.size; i++)
        high += low += rows.data[i];
    CHECK_EQUAL(big_endian(zlib.data + zlib.size - 4), high % 65521 << 16 | low % 65521);

    Image image = {NULL, (int)big_endian(header.data), (int)big_endian(header.data + 4)};
    image.stride = 3 * (size_t)image.width;
    CHECK_EQUAL(rows.size, (image.stride + 1) * image.height);
    image.pixels = NEW(test_arena(), uint8_t, image.stride * (image.height + 1)) + image.stride;
    for (int y = 0; y < image.height; y++) {
        const uint8_t *in = rows.data + y * (image.stride + 1);
        uint8_t *row = image.pixels + y * image.stride, *above = row - image.stride;
        CHECK(in[0] <= 4);
        for (size_t i = 0; i < image.stride; i++)
            row[i] = (uint8_t)(in[i + 1] + predicted(in[0], i < 3 ? 0 : row[i - 3], above[i],
                                                     i < 3 ? 0 : above[i - 3]));
    }
    return image;
}

Image picture_load(const char *path) {
    return picture_decode(slurp(path));
}

uint32_t pixel_of(Image image, int x, int y) {
    const uint8_t *pixel = image.pixels + y * image.stride + 3 * (size_t)x;
    return (uint32_t)(pixel[0] << 16 | pixel[1] << 8 | pixel[2]);
}

int count_pixels(Image image, uint32_t rgb) {
    int count = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            count += pixel_of(image, x, y) == rgb;
    return count;
}
