#include "common/texture/texture.h"
#include "tests/fuzz/fuzz.h"

// Otherwise hardly any change to a PNG would get past them.
static void mend_checksums(uint8_t *data, size_t size) {
    for (size_t at = 8; at + 12 <= size;) {
        const size_t length = (size_t)data[at + 2] << 8 | data[at + 3];
        if (at + 12 + length > size)
            return;
        const uint32_t checksum = ~crc32_update(~0u, (Bytes){data + at + 4, length + 4});
        at += 8 + length;
        for (int shift = 24; shift >= 0; shift -= 8)
            data[at++] = (uint8_t)(checksum >> shift);
    }
}

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)log, (void)worker;
    uint8_t *data = COPY(arena, uint8_t, input.data, input.size);
    if (bytes_start_with(input, "\211PNG"))
        mend_checksums(data, input.size);
    Bitmap bitmap;
    if (bitmap_read(arena, (Bytes){data, input.size}, READ_TEXELS, &bitmap))
        return;
    Miptex texture = {"{fence"};
    const int width = min_int(bitmap.width, 9), height = min_int(2 * bitmap.height, 9);
    miptex_paint(arena, arena, bitmap_resized(arena, bitmap, width, height), 16, &texture);
    miptex_write(&(Buffer){.arena = arena}, &texture);
}
