#include "csg/texture/pixels.h"

#include <stdio.h>

// Quake's last 32 colours glow in the dark, and the very last is clear in a { texture.
enum { PLAIN_COLOURS = 224, CLEAR = 255 };

static uint8_t nearest_colour(uint8_t palette[256][3], const uint8_t *colour) {
    int best = 0, least = INT32_MAX;
    for (int i = 0; i < PLAIN_COLOURS; i++) {
        int distance = 0;
        for (int c = 0; c < 3; c++)
            distance += (palette[i][c] - colour[c]) * (palette[i][c] - colour[c]);
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return (uint8_t)best;
}

void convert_texture(Arena *arena, const Game *game, Miptex *texture) {
    if (game->format->has_palettes == (texture->palette != NULL) || !texture->mips[0])
        return;
    uint8_t shared[256][3];
    miptex_colours(&(Miptex){0}, shared);
    if (!texture->palette) {
        texture->palette = arena_copy(arena, shared, 1, sizeof shared);
        return;
    }
    uint8_t indices[256];
    for (int i = 0; i < 256; i++)
        indices[i] = nearest_colour(shared, texture->palette + 3 * i);
    if (texture->name[0] == '{')
        indices[CLEAR] = CLEAR;
    for (int level = 0; level < 4; level++) {
        const int count = (texture->width >> level) * (texture->height >> level);
        uint8_t *pixels = NEW_RAW(arena, uint8_t, count);
        for (int i = 0; i < count; i++)
            pixels[i] = indices[texture->mips[level][i]];
        texture->mips[level] = pixels;
    }
    texture->palette = NULL;
}

Miptex placeholder_texture(Arena *arena, const Game *game, const char *name) {
    static const uint8_t palette[256 * 3] = {48, 48, 48, 224, 96, 224};
    const bool is_sky = game_texture_is_sky(name); // Quake takes only this size for it
    Miptex texture = {.width = is_sky ? 256 : 64, .height = is_sky ? 128 : 64, .palette = palette};
    snprintf(texture.name, MIPTEX_NAME_SIZE, "%s", name);
    uint8_t *pixels = NEW_RAW(arena, uint8_t, texture.width * texture.height);
    for (int i = 0; i < texture.width * texture.height; i++)
        pixels[i] = (uint8_t)((i % texture.width / 16 + i / texture.width / 16) % 2);
    texture.mips[0] = pixels;
    miptex_make_mips(arena, &texture);
    convert_texture(arena, game, &texture);
    return texture;
}
