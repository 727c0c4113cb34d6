// PNG: chunks, whose data unpack to filtered rows of samples, in one pass or in Adam7's seven.
#include "common/format/png.h"
#include "common/texture/texture.h"

#include <string.h>

enum { HAS_PALETTE = 1, HAS_COLOUR = 2, HAS_ALPHA = 4 }; // the bits of a colour type
enum { INDEXED = HAS_PALETTE | HAS_COLOUR };
enum { BEST_PACKING = 1032 }; // deflate's: 258 bytes in two bits

typedef struct {
    int bits, type, channels;
    bool is_interlaced;
    Bytes palette, transparency;
    Buffer packed;
} PngFile;

// The pixels at (x + i * across, y + j * down).
typedef struct {
    int x, y, across, down;
} PngPass;

static uint32_t load_big_endian(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

// Gives a chunk's type and body together, as its checksum covers them.
static const char *read_chunk(Reader *in, Bytes *chunk) {
    const Bytes length = read_bytes(in, 4);
    if (in->failed || load_big_endian(length.data) > in->bytes.size)
        return "it is cut short";
    *chunk = read_bytes(in, 4 + (size_t)load_big_endian(length.data));
    const Bytes checksum = read_bytes(in, 4);
    if (in->failed)
        return "it is cut short";
    return load_big_endian(checksum.data) == ~crc32_update(~0u, *chunk) ? NULL : "it is damaged";
}

static const char *read_header(Reader *in, PngFile *png, Bitmap *bitmap) {
    Bytes chunk;
    const char *fault = read_chunk(in, &chunk);
    if (fault)
        return fault;
    if (!bytes_start_with(chunk, "IHDR") || chunk.size != 17)
        return "its header is damaged";
    const uint8_t *fields = chunk.data + 4;
    png->bits = fields[8];
    png->type = fields[9];
    png->is_interlaced = fields[12] == 1;
    const bool is_indexed = png->type == INDEXED;
    png->channels = (png->type & HAS_COLOUR && !is_indexed ? 3 : 1) + !!(png->type & HAS_ALPHA);

    const int least_bits = png->channels == 1 ? 1 : 8, most_bits = is_indexed ? 8 : 16;
    if ((png->type & ~(HAS_COLOUR | HAS_ALPHA) && !is_indexed) || png->bits < least_bits ||
        png->bits > most_bits || png->bits & (png->bits - 1) || fields[10] || fields[11] ||
        fields[12] > 1)
        return "it is a kind of PNG that the standard does not have";
    return bitmap_set_size(bitmap, load_big_endian(fields), load_big_endian(fields + 4));
}

static const char *read_chunks(Reader *in, PngFile *png) {
    for (;;) {
        Bytes chunk;
        const char *fault = read_chunk(in, &chunk);
        if (fault || bytes_start_with(chunk, "IEND"))
            return fault;
        const Bytes body = bytes_slice(chunk, 4, chunk.size - 4);
        if (bytes_start_with(chunk, "PLTE"))
            png->palette = body;
        else if (bytes_start_with(chunk, "tRNS"))
            png->transparency = body;
        else if (bytes_start_with(chunk, "IDAT"))
            buffer_append(&png->packed, body.data, body.size);
    }
}

static int count_along(int size, int first, int step) {
    return (size - first + step - 1) / step;
}

// In bytes, without the one before it that names its filter.
static size_t row_size(const PngFile *png, int width) {
    return ((size_t)width * (size_t)(png->channels * png->bits) + 7) / 8;
}

// A pass with no columns has no rows either.
static size_t pass_size(const PngFile *png, const Bitmap *bitmap, PngPass pass) {
    const int width = count_along(bitmap->width, pass.x, pass.across);
    const int height = count_along(bitmap->height, pass.y, pass.down);
    return width ? (size_t)height * (1 + row_size(png, width)) : 0;
}

// `above` is null for a pass's first row.
static void unfilter(PngFilter filter, uint8_t *row, const uint8_t *above, size_t size,
                     size_t step) {
    for (size_t i = 0; i < size && filter != FILTER_NONE; i++) {
        const int left = i >= step ? row[i - step] : 0, up = above ? above[i] : 0;
        const int corner = above && i >= step ? above[i - step] : 0;
        row[i] = (uint8_t)(row[i] + png_predict(filter, left, up, corner));
    }
}

static int sample_at(const uint8_t *row, int index, int bits) {
    if (bits == 16)
        return row[2 * index] << 8 | row[2 * index + 1];
    return row[index * bits / 8] >> (8 - bits - index * bits % 8) & ((1 << bits) - 1);
}

// An index beyond the palette is black, as in other readers.
static Texel indexed_texel(const PngFile *png, size_t index) {
    Texel texel = {.is_clear =
                       index < png->transparency.size && png->transparency.data[index] < 128};
    if (index < png->palette.size / 3)
        memcpy(texel.rgb, png->palette.data + 3 * index, 3);
    return texel;
}

// Without an alpha channel, one colour may be named as clear.
static Texel texel_at(const PngFile *png, const uint8_t *row, int x) {
    const int first = x * png->channels, white = (1 << png->bits) - 1;
    if (png->type == INDEXED)
        return indexed_texel(png, (size_t)sample_at(row, x, png->bits));
    const int colours = png->type & HAS_COLOUR ? 3 : 1;
    Texel texel = {.is_clear = png->transparency.size == 2 * (size_t)colours};
    for (int c = 0; c < 3; c++) {
        const int channel = colours == 3 ? c : 0;
        const int sample = sample_at(row, first + channel, png->bits);
        texel.rgb[c] = (uint8_t)(png->bits == 8 ? sample : (sample * 255 + white / 2) / white);
        texel.is_clear = texel.is_clear && sample == sample_at(png->transparency.data, channel, 16);
    }
    if (png->type & HAS_ALPHA)
        texel.is_clear = sample_at(row, first + colours, png->bits) <= white / 2;
    return texel;
}

static bool decode_pass(const PngFile *png, PngPass pass, uint8_t *rows, Bitmap *bitmap) {
    const int width = count_along(bitmap->width, pass.x, pass.across);
    const size_t size = row_size(png, width);
    const uint8_t *above = NULL;
    for (int y = pass.y; width && y < bitmap->height; y += pass.down, rows += 1 + size) {
        if (rows[0] >= FILTERS)
            return false;
        unfilter((PngFilter)rows[0], rows + 1, above, size, row_size(png, 1));
        above = rows + 1;
        for (int i = 0; i < width; i++)
            bitmap->texels[y * bitmap->width + pass.x + i * pass.across] = texel_at(png, above, i);
    }
    return true;
}

static const char *decode(Arena *arena, const PngFile *png, Bitmap *bitmap) {
    static const PngPass whole[] = {{0, 0, 1, 1}};
    static const PngPass adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                    {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    const PngPass *passes = png->is_interlaced ? adam7 : whole;
    const int pass_count = png->is_interlaced ? COUNT_OF(adam7) : 1;
    size_t size = 0;
    for (int i = 0; i < pass_count; i++)
        size += pass_size(png, bitmap, passes[i]);

    // zlib puts two bytes before the stream. Its checksum adds nothing to those of the chunks.
    const Bytes packed = buffer_bytes(&png->packed);
    if (packed.size < 2 + size / BEST_PACKING)
        return "its pixels are cut short";
    uint8_t *rows = NEW_RAW(arena, uint8_t, size);
    const char *fault = inflate_into(bytes_slice(packed, 2, packed.size - 2), rows, size);
    if (fault)
        return fault;
    bitmap->texels = NEW_RAW(arena, Texel, bitmap->width * bitmap->height);
    for (int i = 0; i < pass_count; rows += pass_size(png, bitmap, passes[i++]))
        if (!decode_pass(png, passes[i], rows, bitmap))
            return "its pixels are damaged";
    return NULL;
}

const char *png_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap) {
    if (!bytes_start_with(file, PNG_MAGIC))
        return "its header is damaged";
    Reader in = {file, strlen(PNG_MAGIC)};
    PngFile png = {.packed.arena = arena};
    const char *fault = read_header(&in, &png, bitmap);
    if (!fault)
        fault = read_chunks(&in, &png);
    if (!fault && png.type == INDEXED && png.palette.size < 3)
        fault = "its palette is missing";
    return fault || depth == READ_SIZE ? fault : decode(arena, &png, bitmap);
}
