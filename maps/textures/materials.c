// A material is a function from a texel to its colour. All repeat every SIDE texels.
// The proportions were chosen by eye.
#include "common/base/hash.h"
#include "maps/textures/textures.h"

#include <stdlib.h>

enum { SIDE = 128 };

typedef struct {
    Vec3f main, other;
    int width, height; // of one brick, tile or plank
} Look;

static float dice(int x, int y, int seed) {
    return (float)(hash_join(hash_join((uint64_t)seed, (uint64_t)x), (uint64_t)y) >> 40) * 0x1p-24f;
}

static float mix(float a, float b, float t) {
    return a + (b - a) * t * t * (3 - 2 * t);
}

// From -1 to 1, with blobs of the given size.
static float noise(int x, int y, int width, int height) {
    const int left = x / width, top = y / height;
    const int right = (left + 1) % (SIDE / width), bottom = (top + 1) % (SIDE / height);
    const float u = (float)(x % width) / (float)width, v = (float)(y % height) / (float)height;
    const int seed = width * SIDE + height;
    return 2 * mix(mix(dice(left, top, seed), dice(right, top, seed), u),
                   mix(dice(left, bottom, seed), dice(right, bottom, seed), u), v) -
           1;
}

static Vec3f weathered(Vec3f colour, int x, int y, float amount) {
    const float stain = noise(x, y, 32, 32) + 0.7f * noise(x, y, 8, 8) + 0.6f * noise(x, y, 2, 2) +
                        0.5f * noise(x, y, 1, 1);
    return vec3f_scale(colour, 1 + amount * stain);
}

// The brightness of a raised block, lit from its top left; 0 in the joint around it.
static float bevel(int x, int y, int width, int height) {
    if (x == 0 || y == 0)
        return 0;
    return x == 1 || y == 1 ? 1.16f : x == width - 1 || y == height - 1 ? 0.72f : 1;
}

static Vec3f blocks(const Look *look, int x, int y, int shift, float wear) {
    const int row = y / look->height;
    const int along = (x + row % 2 * shift) % SIDE;
    const int column = along / look->width;
    const float relief = bevel(along % look->width, y % look->height, look->width, look->height);
    const Vec3f colour = vec3f_lerp(look->main, look->other, dice(column, row, 1));
    const float tone = relief > 0 ? relief * (0.9f + 0.2f * dice(column, row, 2)) : 0.48f;
    return weathered(vec3f_scale(colour, tone), x, y, wear);
}

static Vec3f masonry(const Look *look, int x, int y) {
    return blocks(look, x, y, look->width / 2, 0.075f);
}

static Vec3f tiles(const Look *look, int x, int y) {
    return blocks(look, x, y, 0, 0.025f);
}

static Vec3f plain(const Look *look, int x, int y) {
    return weathered(
        vec3f_lerp(look->main, look->other, 0.5f + 0.5f * noise(x, y, look->width, look->height)),
        x, y, 0.035f);
}

// Without grain, so that a picture shows the light alone, and packs small.
static Vec3f flat(const Look *look, int x, int y) {
    (void)x, (void)y;
    return look->main;
}

static Vec3f planks(const Look *look, int x, int y) {
    const float grain = 0.1f * noise(x, y, 1, 32) + 0.07f * noise(x, y, 4, 64);
    return vec3f_scale(blocks(look, x, y, 0, 0.02f), 1 + grain);
}

static Vec3f crate(const Look *look, int x, int y) {
    const int u = x % 64, v = y % 64, edge = min_int(min_int(u, 63 - u), min_int(v, 63 - v));
    const int brace = abs(u - v);
    if (edge == 8 || (edge > 8 && brace == 7))
        return vec3f_scale(look->main, 0.4f);
    const Look frame = {look->other, look->other, 64, 64};
    return edge < 8 || brace < 7 ? planks(&frame, x, y) : planks(look, x, y);
}

static Vec3f panels(const Look *look, int x, int y) {
    const int u = x % look->width, v = y % look->height;
    const bool rivet =
        abs(min_int(u, look->width - u) - 5) < 2 && abs(min_int(v, look->height - v) - 5) < 2;
    return vec3f_scale(blocks(look, x, y, 0, 0.05f), rivet ? 1.35f : 1);
}

// Brightest in the middle of each pane.
static Vec3f glass(const Look *look, int x, int y) {
    const float u = (float)(x % look->width) / (float)look->width - 0.5f;
    const float v = (float)(y % look->height) / (float)look->height - 0.5f;
    const Vec3f colour = vec3f_lerp(look->main, look->other, min_float(1, 2.5f * (u * u + v * v)));
    return vec3f_scale(colour, x % look->width && y % look->height ? 1 : 0.45f);
}

static Vec3f ripples(const Look *look, int x, int y) {
    const float wave = noise(x, y, look->width, look->height) + 0.5f * noise(x, y, 8, 8);
    const float crest = max_float(0, 1 - 2.5f * fabsf(wave));
    return vec3f_lerp(look->main, look->other, crest * crest);
}

static Vec3f lattice(const Look *look, int x, int y) {
    const bool bar = (x + y) % look->width < 5 || (x + SIDE - y) % look->width < 5;
    return bar ? plain(look, x, y) : vec3f(-1, 0, 0);
}

// Quake slides the left half, where black is clear, over the right.
static Vec3f clouds(const Look *look, int x, int y) {
    const int u = x % SIDE;
    const float cover =
        noise(u, y, 32, 32) + 0.5f * noise(u, y, 16, 16) + 0.25f * noise(u, y, 4, 4);
    return x < SIDE ? vec3f(0, 0, 0)
                    : vec3f_lerp(look->main, look->other, clamp_float(0.5f + 0.4f * cover, 0, 1));
}

#define HALFLIFE (1u << GAME_HALFLIFE)
#define QUAKE (1u << GAME_QUAKE)
#define RGB(r, g, b) \
    {                \
        { r, g, b }  \
    }

static const struct {
    const char *name;
    unsigned games;
    Vec3f (*paint)(const Look *look, int x, int y);
    Look look;
} materials[] = {
    {"brick", HALFLIFE, masonry, {RGB(168, 92, 66), RGB(140, 98, 80), 32, 16}},
    {"ashlar", HALFLIFE, masonry, {RGB(206, 190, 158), RGB(186, 174, 152), 64, 32}},
    {"flags", HALFLIFE, masonry, {RGB(150, 144, 132), RGB(128, 128, 126), 64, 64}},
    {"cobbles", HALFLIFE, masonry, {RGB(164, 150, 130), RGB(132, 128, 124), 16, 16}},
    {"roof", HALFLIFE, masonry, {RGB(186, 88, 56), RGB(156, 84, 60), 8, 16}},
    {"plaster", HALFLIFE, plain, {RGB(226, 208, 172), RGB(214, 192, 154), 64, 64}},
    {"marble", HALFLIFE, plain, {RGB(222, 220, 212), RGB(190, 192, 192), 8, 32}},
    {"grass", HALFLIFE, plain, {RGB(74, 116, 46), RGB(118, 144, 62), 2, 4}},
    {"tile_white", HALFLIFE, tiles, {RGB(214, 216, 208), RGB(200, 206, 204), 32, 32}},
    {"tile_teal", HALFLIFE, tiles, {RGB(40, 132, 146), RGB(70, 164, 160), 8, 8}},
    {"tile_floor", HALFLIFE, tiles, {RGB(196, 170, 140), RGB(170, 140, 116), 32, 32}},
    {"planks", HALFLIFE, planks, {RGB(132, 92, 56), RGB(108, 76, 50), 16, 128}},
    {"crate", HALFLIFE, crate, {RGB(150, 112, 68), RGB(178, 138, 86), 8, 64}},
    {"iron", HALFLIFE, panels, {RGB(92, 96, 102), RGB(80, 80, 84), 32, 64}},
    {"window", HALFLIFE, glass, {RGB(60, 84, 110), RGB(30, 42, 60), 16, 16}},
    {"~lamp_warm", HALFLIFE, glass, {RGB(255, 250, 224), RGB(255, 206, 128), 16, 16}},
    {"~lamp_cool", HALFLIFE, glass, {RGB(236, 255, 255), RGB(140, 226, 255), 16, 16}},
    {"!water", HALFLIFE, ripples, {RGB(44, 140, 164), RGB(150, 222, 228), 16, 16}},
    {"{lattice", HALFLIFE, lattice, {RGB(120, 84, 52), RGB(96, 68, 44), 32, 32}},
    {"stone", QUAKE, masonry, {RGB(132, 104, 88), RGB(112, 90, 74), 64, 32}},
    {"slate", QUAKE, masonry, {RGB(86, 86, 88), RGB(104, 104, 104), 32, 32}},
    {"pillar", QUAKE, plain, {RGB(160, 136, 120), RGB(136, 110, 94), 4, 64}},
    {"oak", QUAKE, planks, {RGB(100, 64, 42), RGB(82, 52, 34), 16, 128}},
    {"bronze", QUAKE, panels, {RGB(116, 88, 32), RGB(96, 72, 30), 32, 32}},
    {"~ember", QUAKE, glass, {RGB(255, 243, 147), RGB(219, 127, 59), 16, 16}},
    {"*water", QUAKE, ripples, {RGB(46, 66, 56), RGB(104, 124, 114), 16, 16}},
    {"sky_dusk", QUAKE, clouds, {RGB(62, 62, 92), RGB(139, 139, 203), 2 * SIDE, SIDE}},
    {"chalk", HALFLIFE | QUAKE, flat, {RGB(171, 171, 171)}},
    {"ochre", HALFLIFE | QUAKE, flat, {RGB(195, 75, 27)}},
};

Pictures paint_materials(Arena *arena, const Game *game) {
    Pictures pictures = {0};
    for (int m = 0; m < COUNT_OF(materials); m++) {
        if (!(materials[m].games & 1u << game->id))
            continue;
        // Software Quake has liquids of 64 texels, so they take every second one.
        const int step = *materials[m].name == '*' ? 2 : 1;
        const int width = max_int(SIDE, materials[m].look.width) / step, height = SIDE / step;
        Vec3f *pixels = NEW(arena, Vec3f, width * height);
        for (int i = 0; i < width * height; i++)
            pixels[i] = materials[m].paint(&materials[m].look, i % width * step, i / width * step);
        ARRAY_PUSH(arena, &pictures, (Picture){materials[m].name, width, height, pixels});
    }
    return pictures;
}
