#include "common/draw/png.h"

#include "common/base/hash.h"
#include "common/draw/deflate.h"

#include <stdlib.h>
#include <string.h>

typedef enum { FILTER_NONE, FILTER_LEFT, FILTER_UP, FILTER_MEAN, FILTER_PAETH, FILTERS } Filter;

static int predict(Filter filter, int left, int up, int corner) {
    switch (filter) {
    case FILTER_LEFT:
        return left;
    case FILTER_UP:
        return up;
    case FILTER_MEAN:
        return (left + up) / 2;
    case FILTER_PAETH: {
        const int off_left = abs(up - corner), off_up = abs(left - corner);
        const int off_corner = abs(left + up - 2 * corner);
        return off_left <= off_up && off_left <= off_corner ? left
               : off_up <= off_corner                       ? up
                                                            : corner;
    }
    default:
        return 0;
    }
}

// Writes what the filter fails to predict of a row, and returns the sum of its sizes.
static int filter_row(Filter filter, const uint8_t *row, const uint8_t *above, size_t size,
                      uint8_t *out) {
    int total = 0;
    for (size_t i = 0; i < size; i++) {
        const int left = i < 3 ? 0 : row[i - 3], corner = i < 3 ? 0 : above[i - 3];
        out[i] = (uint8_t)(row[i] - predict(filter, left, above[i], corner));
        total += min_int(out[i], 256 - out[i]);
    }
    return total;
}

// Each row under the filter that leaves least, after a byte that names it.
static Bytes filter_rows(Arena *arena, Image image) {
    const size_t size = (size_t)image.width * 3;
    uint8_t *rows = arena_alloc(arena, (size_t)image.height, size + 1);
    uint8_t *trial = NEW(arena, uint8_t, size);
    const uint8_t *above = NEW(arena, uint8_t, size);
    for (int y = 0; y < image.height; y++) {
        const uint8_t *row = image.pixels + (size_t)y * image.stride;
        uint8_t *out = rows + (size_t)y * (size + 1);
        int least = INT32_MAX;
        for (Filter filter = FILTER_NONE; filter < FILTERS && least > 0; filter++) {
            const int total = filter_row(filter, row, above, size, trial);
            if (total < least) {
                least = total;
                out[0] = (uint8_t)filter;
                memcpy(out + 1, trial, size);
            }
        }
        above = row;
    }
    return (Bytes){rows, (size_t)image.height * (size + 1)};
}

static uint32_t adler32(Bytes bytes) {
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        low = (low + bytes.data[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

static void put_big_endian(Buffer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_u8(out, (uint8_t)(value >> shift));
}

static void put_chunk(Buffer *out, const char *type, Bytes body) {
    put_big_endian(out, (uint32_t)body.size);
    const size_t start = out->size;
    buffer_append(out, type, 4);
    buffer_append(out, body.data, body.size);
    put_big_endian(out, ~crc32_update(~0u, (Bytes){out->data + start, out->size - start}));
}

Bytes png_write(Arena *arena, Image image) {
    Buffer header = {.arena = arena}, stream = {.arena = arena}, file = {.arena = arena};
    put_big_endian(&header, (uint32_t)image.width);
    put_big_endian(&header, (uint32_t)image.height);
    buffer_append(&header, "\x08\x02\0\0\0", 5); // 8 bits, RGB, not interlaced

    Arena scratch = {0};
    const Bytes rows = filter_rows(&scratch, image);
    buffer_append(&stream, "\x78\x9c", 2); // zlib: deflate with a window of 32 KB
    deflate(&scratch, rows, &stream);
    put_big_endian(&stream, adler32(rows));
    arena_free(&scratch);

    buffer_append(&file, "\x89PNG\r\n\x1a\n", 8);
    put_chunk(&file, "IHDR", buffer_bytes(&header));
    put_chunk(&file, "IDAT", buffer_bytes(&stream));
    put_chunk(&file, "IEND", bytes_of_text(""));
    return buffer_bytes(&file);
}

void png_save(Log *log, const char *path, Image image) {
    Arena arena = {0};
    log_write_file(log, path, png_write(&arena, image));
    arena_free(&arena);
}
