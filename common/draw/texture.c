#include "common/draw/texture.h"

enum { CHANNELS = 5 };

static TextureLevel level_new(Arena *arena, int width, int height) {
    return (TextureLevel){arena_alloc_raw(arena, (size_t)width * height, CHANNELS), width, height};
}

static TextureLevel halved(Arena *arena, TextureLevel large) {
    const TextureLevel small = level_new(arena, large.width / 2, large.height / 2);
    for (int y = 0; y < small.height; y++)
        for (int x = 0; x < small.width; x++)
            for (int c = 0; c < CHANNELS; c++) {
                int sum = 2;
                for (int k = 0; k < 4; k++)
                    sum += large.texels[(2 * y + k / 2) * large.width + 2 * x + k % 2][c];
                small.texels[y * small.width + x][c] = (uint8_t)(sum / 4);
            }
    return small;
}

Texture texture_of_miptex(Arena *arena, const Miptex *miptex, const Texel palette[256]) {
    TextureLevel level = level_new(arena, miptex->width, miptex->height);
    for (int i = 0; i < level.width * level.height; i++) {
        const Texel texel = palette[miptex->mips[0][i]];
        const Colour colour = colour_dimmed(texel.colour, texel.colour.a);
        const float parts[CHANNELS] = {colour.r, colour.g, colour.b, colour.a, texel.glow};
        for (int c = 0; c < CHANNELS; c++)
            level.texels[i][c] = (uint8_t)floorf(parts[c] * 255 + 0.5f);
    }
    Texture texture = {0};
    ARRAY_PUSH(arena, &texture, level);
    while (level.width % 2 == 0 && level.height % 2 == 0) {
        level = halved(arena, level);
        ARRAY_PUSH(arena, &texture, level);
    }
    return texture;
}

// The two texels on either side of a coordinate, and how far it is towards the second.
static float neighbours(double coordinate, int size, int pair[2]) {
    coordinate = clamp_double(coordinate - 0.5, -1e9, 1e9);
    const int whole = (int)floor(coordinate);
    pair[0] = (whole % size + size) % size;
    pair[1] = pair[0] + 1 < size ? pair[0] + 1 : 0;
    return (float)(coordinate - whole);
}

Texel texture_sample(const Texture *texture, double s, double t, double spacing) {
    int index = 0;
    for (; spacing > 2 && index + 1 < texture->count; index++) {
        s /= 2;
        t /= 2;
        spacing /= 2;
    }
    const TextureLevel level = texture->at[index];
    int x[2], y[2];
    const float across = neighbours(s, level.width, x), down = neighbours(t, level.height, y);
    float sum[CHANNELS] = {0};
    for (int k = 0; k < 4; k++) {
        const float weight = (k % 2 ? across : 1 - across) * (k / 2 ? down : 1 - down) / 255;
        const uint8_t *texel = level.texels[y[k / 2] * level.width + x[k % 2]];
        for (int c = 0; c < CHANNELS; c++)
            sum[c] += weight * (float)texel[c];
    }
    const Colour colour = {sum[0], sum[1], sum[2], sum[3]};
    return (Texel){colour_dimmed(colour, sum[3] > 0 ? 1 / sum[3] : 0), sum[4]};
}
