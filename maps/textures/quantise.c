#include "maps/textures/textures.h"

#include <string.h>

enum {
    HOLE = 255,
    OWN_COLOURS = 96,        // plenty for one material, and quick to search
    QUAKE_LIT_COLOURS = 224, // the rest glow in the dark
    WATER_FOG = 3, // GoldSrc takes a liquid's fog colour from here, and its density from the next
    FIRST_OWN = WATER_FOG + 2,
};

typedef struct {
    uint8_t colours[256][3];
    int first, end; // those that a pixel may take
} Palette;

static float distance_to(const Palette *palette, int index, Vec3f colour) {
    const uint8_t *entry = palette->colours[index];
    const Vec3f error = vec3f_sub(colour, vec3f(entry[0], entry[1], entry[2]));
    return vec3f_dot(error, error);
}

static void set_colour(Palette *palette, int index, Vec3f colour) {
    for (int c = 0; c < 3; c++)
        palette->colours[index][c] = (uint8_t)clamp_float(colour.v[c] + 0.5f, 0, 255);
}

// Each new colour is the pixel that the palette so far serves worst.
static void choose_colours(Arena *arena, Picture picture, Palette *palette) {
    const int count = picture.width * picture.height;
    float *errors = NEW(arena, float, count);
    int worst = 0;
    for (palette->first = palette->end = FIRST_OWN; palette->end < FIRST_OWN + OWN_COLOURS;
         palette->end++) {
        set_colour(palette, palette->end, picture.pixels[worst]);
        for (int i = 0; i < count; i++) {
            const float error =
                picture.pixels[i].x < 0 ? 0 : distance_to(palette, palette->end, picture.pixels[i]);
            errors[i] = palette->end == FIRST_OWN ? error : min_float(errors[i], error);
        }
        for (int i = 0; i < count; i++)
            worst = errors[i] > errors[worst] ? i : worst;
    }
    set_colour(palette, WATER_FOG, picture.pixels[0]);
    set_colour(palette, WATER_FOG + 1, vec3f(48, 48, 48));
    set_colour(palette, HOLE, vec3f(0, 0, 255));
}

// The colour nearest the mean of a square of pixels; a hole if most of them are.
static uint8_t index_of(Picture picture, const Palette *palette, int left, int top, int side) {
    Vec3f sum = vec3f(0, 0, 0);
    int solid = 0;
    for (int i = 0; i < side * side; i++) {
        const Vec3f pixel = picture.pixels[(top + i / side) * picture.width + left + i % side];
        sum = pixel.x < 0 ? sum : vec3f_add(sum, pixel);
        solid += pixel.x >= 0;
    }
    if (2 * solid < side * side)
        return HOLE;
    const Vec3f mean = vec3f_scale(sum, 1 / (float)solid);
    int best = palette->first;
    for (int index = best + 1; index < palette->end; index++)
        best = distance_to(palette, index, mean) < distance_to(palette, best, mean) ? index : best;
    return (uint8_t)best;
}

Miptex quantise(Arena *arena, const Game *game, Picture picture) {
    Miptex texture = {.width = picture.width, .height = picture.height};
    memcpy(texture.name, picture.name, strlen(picture.name) + 1);
    Palette *palette = NEW(arena, Palette, 1);
    if (game->format->has_palettes) {
        choose_colours(arena, picture, palette);
        texture.palette = palette->colours[0];
    } else {
        miptex_colours(&texture, palette->colours);
        palette->end = *picture.name == '~' ? HOLE : QUAKE_LIT_COLOURS;
    }
    for (int level = 0; level < 4; level++) {
        const int width = picture.width >> level, height = picture.height >> level;
        uint8_t *pixels = NEW(arena, uint8_t, width * height);
        for (int i = 0; i < width * height; i++)
            pixels[i] =
                index_of(picture, palette, (i % width) << level, (i / width) << level, 1 << level);
        texture.mips[level] = pixels;
    }
    return texture;
}
