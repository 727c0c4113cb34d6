// TGA: a header, perhaps a palette, and then pixels from any corner, plain or in runs.
#include "common/texture/texture.h"

enum { HEADER_SIZE = 18 };
enum { KIND_INDEXED = 1, KIND_COLOUR, KIND_GREY, IN_RUNS = 8 };
enum { FROM_RIGHT = 16, FROM_TOP = 32 };
enum { REPEATS = 128 }; // in the byte that starts a run

typedef struct {
    int kind, bits, corner;
    bool in_runs;
    Bytes palette;
    int first_index, palette_bits;
} TgaFile;

static size_t bytes_of_bits(int bits) {
    return (size_t)(bits + 7) / 8;
}

static bool is_colour_depth(int bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

// Writers disagree on the spare bit of 16, so it is not taken for alpha.
static Texel colour_at(const uint8_t *at, int bits) {
    if (bits >= 24)
        return (Texel){{at[2], at[1], at[0]}, bits == 32 && at[3] < 128};
    Texel texel = {0};
    for (int c = 0; c < 3; c++)
        texel.rgb[c] = (uint8_t)(((load_u16(at) >> (10 - 5 * c) & 31) * 255 + 15) / 31);
    return texel;
}

static Texel texel_at(const TgaFile *tga, const uint8_t *at) {
    if (tga->kind == KIND_COLOUR)
        return colour_at(at, tga->bits);
    if (tga->kind == KIND_GREY)
        return (Texel){{at[0], at[0], at[0]}, tga->bits == 16 && at[1] < 128};
    const int64_t size = (int64_t)bytes_of_bits(tga->palette_bits);
    const int64_t offset = ((tga->bits == 16 ? load_u16(at) : at[0]) - tga->first_index) * size;
    return bytes_hold(tga->palette, offset, size)
               ? colour_at(tga->palette.data + offset, tga->palette_bits)
               : (Texel){0};
}

// A TGA has no magic number, so a header that makes no sense means another kind of file.
static const char *read_header(Reader *in, TgaFile *tga, Bitmap *bitmap) {
    const uint8_t *header = read_bytes(in, HEADER_SIZE).data;
    if (in->failed)
        return "it is cut short";
    *tga = (TgaFile){.kind = header[2] & ~IN_RUNS,
                     .bits = header[16],
                     .corner = header[17],
                     .in_runs = (header[2] & IN_RUNS) != 0,
                     .first_index = load_u16(header + 3),
                     .palette_bits = header[7]};
    const int has_palette = header[1];
    if (has_palette > 1 || tga->kind < KIND_INDEXED || tga->kind > KIND_GREY ||
        !(tga->kind == KIND_COLOUR ? is_colour_depth(tga->bits)
                                   : tga->bits == 8 || tga->bits == 16) ||
        (tga->kind == KIND_INDEXED && !(has_palette && is_colour_depth(tga->palette_bits))))
        return "it is neither a PNG nor a TGA";
    read_bytes(in, header[0]); // a comment
    if (has_palette)
        tga->palette = read_bytes(in, load_u16(header + 5) * bytes_of_bits(tga->palette_bits));
    return bitmap_set_size(bitmap, load_u16(header + 12), load_u16(header + 14));
}

static void put_texel(const TgaFile *tga, Bitmap *bitmap, int index, Texel texel) {
    const int x = index % bitmap->width, y = index / bitmap->width;
    const int row = tga->corner & FROM_TOP ? y : bitmap->height - 1 - y;
    bitmap->texels[row * bitmap->width + (tga->corner & FROM_RIGHT ? bitmap->width - 1 - x : x)] =
        texel;
}

// A run may carry on into the next row. Without texels to fill, this only checks that all is there.
static bool read_pixels(Reader in, const TgaFile *tga, Bitmap *bitmap) {
    const int count = bitmap->width * bitmap->height;
    const size_t size = bytes_of_bits(tga->bits);
    for (int done = 0; done < count && !in.failed;) {
        const Bytes start = read_bytes(&in, tga->in_runs);
        const bool repeats = start.size && start.data[0] & REPEATS;
        const int run = start.size ? min_int(start.data[0] % REPEATS + 1, count - done) : count;
        const Bytes pixels = read_bytes(&in, repeats ? size : size * (size_t)run);
        for (int i = 0; i < run && bitmap->texels && !in.failed; i++)
            put_texel(tga, bitmap, done + i,
                      texel_at(tga, pixels.data + (repeats ? 0 : size * (size_t)i)));
        done += run;
    }
    return !in.failed;
}

// Many programs write 32 bits with every alpha 0, and mean no alpha.
static void show_if_invisible(Bitmap *bitmap) {
    const int count = bitmap->width * bitmap->height;
    for (int i = 0; i < count; i++)
        if (!bitmap->texels[i].is_clear)
            return;
    for (int i = 0; i < count; i++)
        bitmap->texels[i].is_clear = false;
}

const char *tga_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap) {
    Reader in = {file};
    TgaFile tga;
    const char *fault = read_header(&in, &tga, bitmap);
    if (fault)
        return fault;
    if (!read_pixels(in, &tga, bitmap))
        return "its pixels are cut short";
    if (depth == READ_TEXELS) {
        bitmap->texels = NEW(arena, Texel, bitmap->width * bitmap->height);
        read_pixels(in, &tga, bitmap);
        show_if_invisible(bitmap);
    }
    return NULL;
}
