// Images in true colour, whichever file they came from.
#include "common/texture/texture.h"

const char *bitmap_set_size(Bitmap *bitmap, uint32_t width, uint32_t height) {
    if (!width || !height)
        return "it has no pixels";
    if (width > MAX_TEXTURE_SIDE || height > MAX_TEXTURE_SIDE || width * height > MAX_IMAGE_TEXELS)
        return "it is past the limit of 8192 pixels a side and 4096x4096 in all";
    *bitmap = (Bitmap){(int)width, (int)height};
    return NULL;
}

const char *bitmap_read(Arena *arena, Bytes file, ImageDepth depth, Bitmap *bitmap) {
    if (bytes_start_with(file, "\377\330\377"))
        return "it is a JPEG";
    return (bytes_start_with(file, "\211PNG") ? png_read : tga_read)(arena, file, depth, bitmap);
}

// It is clear if most of them are. Otherwise the clear ones, whose colour is arbitrary, give none.
static Texel mean_texel(Bitmap bitmap, int left, int top, int right, int bottom) {
    int64_t sums[2][3] = {{0}}, counts[2] = {0}; // of the opaque, and of the clear
    for (int y = top; y < bottom; y++)
        for (int x = left; x < right; x++) {
            const Texel texel = bitmap.texels[y * bitmap.width + x];
            counts[texel.is_clear]++;
            for (int c = 0; c < 3; c++)
                sums[texel.is_clear][c] += texel.rgb[c];
        }
    Texel mean = {.is_clear = counts[1] > counts[0]};
    const int64_t count = counts[mean.is_clear];
    for (int c = 0; c < 3 && count; c++)
        mean.rgb[c] = (uint8_t)((sums[mean.is_clear][c] + count / 2) / count);
    return mean;
}

Bitmap bitmap_resized(Arena *arena, Bitmap bitmap, int width, int height) {
    if (width == bitmap.width && height == bitmap.height)
        return bitmap;
    const Bitmap resized = {width, height, NEW_RAW(arena, Texel, width * height)};
    for (int y = 0; y < height; y++) {
        const int top = y * bitmap.height / height;
        const int bottom = max_int((y + 1) * bitmap.height / height, top + 1);
        for (int x = 0; x < width; x++) {
            const int left = x * bitmap.width / width;
            const int right = max_int((x + 1) * bitmap.width / width, left + 1);
            resized.texels[y * width + x] = mean_texel(bitmap, left, top, right, bottom);
        }
    }
    return resized;
}
