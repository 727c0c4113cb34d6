// A face's texture with its light painted in, and a palette chosen for it.
#include "common/texture/texture.h"
#include "rad/halflife/halflife.h"

#include <string.h>

// The lightmap byte that leaves a texel as it is, and the game's curve about it, as SDHLT has them.
#define NEUTRAL_LIGHT 188.0
#define LIGHT_GAMMA 1.05

// A baked texel is clear unless more than this share of it is not.
#define LEAST_COVER 0.4

// A liquid's palette has the colour of its fog in entry 3, and the density in entry 4.
enum { FOG_ENTRIES = 5 };

typedef struct {
    const LitFace *face;
    const Lightmap *lightmap;
    int resolution;
    uint8_t colours[256][3]; // of the old texture
    double gains[257];       // by lightmap byte, and one more to blend towards
    Miptex texture;
} Baker;

Vec3 light_between(const uint8_t *rgb, const int size[2], double s, double t) {
    s = clamp_double(s, 0, size[0] - 1);
    t = clamp_double(t, 0, size[1] - 1);
    Vec3 light = vec3(0, 0, 0);
    for (int row = (int)t; row <= min_int((int)t + 1, size[1] - 1); row++)
        for (int column = (int)s; column <= min_int((int)s + 1, size[0] - 1); column++) {
            const uint8_t *luxel = rgb + 3 * (row * size[0] + column);
            light = vec3_step(light, vec3(luxel[0], luxel[1], luxel[2]),
                              (1 - fabs(s - column)) * (1 - fabs(t - row)));
        }
    return light;
}

static int wrap(int value, int size) {
    return (value % size + size) % size;
}

// The lit mean of a square of the face's texture, from texel (s, t).
static Texel bake_texel(const Baker *baker, int s, int t, int side) {
    const LitFace *face = baker->face;
    const Miptex *texture = face->texture;
    Vec3 sum = vec3(0, 0, 0);
    int covered = 0;
    for (int row = t; row < t + side; row++)
        for (int column = s; column < s + side; column++) {
            const int index = texture->mips[0][wrap(row, texture->height) * texture->width +
                                               wrap(column, texture->width)];
            if (index == CLEAR_TEXEL && texture_has_holes(texture))
                continue;
            const uint8_t *rgb = baker->colours[index];
            sum = vec3_add(sum, vec3(rgb[0], rgb[1], rgb[2]));
            covered++;
        }
    Texel texel = {.is_clear = covered <= LEAST_COVER * side * side};
    const Lightmap *lightmap = baker->lightmap;
    if (texel.is_clear || !lightmap->count || lightmap->maps[0].style != 0)
        return texel;
    const Vec3 light = light_between(lightmap->maps[0].rgb, face->extent.size,
                                     (s + side / 2.0) / LUXEL_SIZE - face->extent.first[0],
                                     (t + side / 2.0) / LUXEL_SIZE - face->extent.first[1]);
    for (int i = 0; i < 3; i++) {
        const double *gains = baker->gains + (int)light.v[i];
        const double gain = gains[0] + (gains[1] - gains[0]) * (light.v[i] - floor(light.v[i]));
        texel.rgb[i] = (uint8_t)round(min_double(sum.v[i] / covered * gain, 255));
    }
    return texel;
}

// The texture tiles, and is larger than the face: so it shows the face in the middle of one tile's
// worth of texels, wherever those fall. A coarse one is shifted to centre its texels on luxels.
static Texel *bake_mip(Arena *arena, const Baker *baker, int level) {
    const LitFace *face = baker->face;
    const int size[2] = {baker->texture.width >> level, baker->texture.height >> level};
    const int side = baker->resolution << level, shift = baker->resolution / 2;
    int first[2];
    for (int i = 0; i < 2; i++) {
        const double middle =
            LUXEL_SIZE * (face->extent.first[i] + (face->extent.size[i] - 1) / 2.0);
        first[i] = (int)floor((middle + shift) / side) - size[i] / 2;
    }
    Texel *texels = NEW(arena, Texel, size[0] * size[1]);
    for (int t = first[1]; t < first[1] + size[1]; t++)
        for (int s = first[0]; s < first[0] + size[0]; s++)
            texels[wrap(t, size[1]) * size[0] + wrap(s, size[0])] =
                bake_texel(baker, s * side - shift, t * side - shift, side);
    return texels;
}

// With room round the face so that the game's filter does not wrap.
static int baked_size(int luxels, int resolution, bool in_powers) {
    const int texels = (luxels - 1) * LUXEL_SIZE + max_int(LUXEL_SIZE, 4 * resolution);
    int size = 16;
    while (size * resolution < texels)
        size += in_powers ? size : 16;
    return size;
}

bool texture_ripples(const Miptex *texture) {
    const char *name = texture->name;
    return *name == '!' || *name == '*' || text_starts_alike(name, "water") ||
           text_starts_alike(name, "laser");
}

Miptex bake_texture(Worker *worker, const LitFace *face, const Lightmap *lightmap, int resolution,
                    bool in_powers) {
    Baker baker = {face, lightmap, resolution};
    miptex_colours(face->texture, baker.colours);
    for (int i = 0; i < COUNT_OF(baker.gains); i++)
        baker.gains[i] = pow_portable(i / NEUTRAL_LIGHT, LIGHT_GAMMA);
    Miptex *texture = &baker.texture;
    texture->width = baked_size(face->extent.size[0], resolution, in_powers);
    texture->height = baked_size(face->extent.size[1], resolution, in_powers);

    uint8_t(*palette)[3] = arena_alloc(&worker->arena, 256, sizeof *palette);
    palette[CLEAR_TEXEL][2] = 255; // blue, as editors show holes
    texture->palette = palette[0];
    const int kept = texture_ripples(face->texture) ? FOG_ENTRIES : 0;
    memcpy(palette, baker.colours, kept * sizeof *palette);
    for (int level = 0, colours = 0; level < COUNT_OF(texture->mips); level++) {
        const int count = (texture->width * texture->height) >> (2 * level);
        const Texel *texels = bake_mip(&worker->scratch, &baker, level);
        if (level == 0)
            colours =
                palette_choose(&worker->scratch, texels, count, CLEAR_TEXEL - kept, palette + kept);
        uint8_t *pixels = NEW_RAW(&worker->arena, uint8_t, count);
        for (int i = 0; i < count; i++)
            pixels[i] = (uint8_t)(texels[i].is_clear
                                      ? CLEAR_TEXEL
                                      : kept + palette_nearest(palette + kept, colours, texels[i]));
        texture->mips[level] = pixels;
    }
    return *texture;
}
