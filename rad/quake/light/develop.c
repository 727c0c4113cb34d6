// From light to bytes: tone each sample, filter the samples down to luxels, and truncate.
#include "rad/quake/light/lighting.h"

#include "rad/surface/surfaces.h"

// Keeps a value that is whole in theory, such as a minlight's, from truncating to the one below.
#define TRUNCATION_SLACK 0.002f

static Vec3f capped(Vec3f light, float most) {
    const float greatest = vec3f_greatest(light);
    return greatest > most ? vec3f_scale(light, most / greatest) : light;
}

static Vec3f toned(Vec3f light, const Look *look, const WorldSettings *world) {
    light = vec3f_min(vec3f_max(light, grey(0)), grey(1e12f));
    if (look->maxlight > 0)
        light = capped(light, 2 * look->maxlight); // the key is a byte at the usual range of 0.5
    if (look->saturation != 1)
        light = vec3f_lerp(grey(vec3f_greatest(light)), light, look->saturation);
    light = vec3f_scale(light, (float)world->range);
    for (int i = 0; i < 3 && world->gamma != 1; i++)
        light.v[i] =
            (float)min_double(255 * pow_portable(light.v[i] / 255.0, 1 / world->gamma), 1e12);
    return light;
}

// The blur and then the luxel's mean, as one set of weights along each axis.
typedef struct {
    float *weights;
    int count, stride;
} Filter;

static Filter make_filter(Arena *arena, const QuakeSettings *settings) {
    const int density = settings->density, blur = 2 * settings->soft + 1;
    const Filter filter = {NEW(arena, float, density + blur - 1), density + blur - 1, density};
    for (int i = 0; i < density; i++)
        for (int j = 0; j < blur; j++)
            filter.weights[i + j] += 1 / (float)(density * blur);
    return filter;
}

// Filters each of `height` rows down to `length` values, and turns the rows into columns.
static Vec3f *filter_rows(Arena *arena, Filter filter, const Vec3f *rows, int width, int height,
                          int length) {
    Vec3f *columns = NEW_RAW(arena, Vec3f, length * height);
    for (int row = 0; row < height; row++)
        for (int i = 0; i < length; i++) {
            const Vec3f *from = rows + row * width + i * filter.stride;
            Vec3f sum = vec3f(0, 0, 0);
            for (int j = 0; j < filter.count; j++)
                sum = vec3f_step(sum, from[j], filter.weights[j]);
            columns[i * height + row] = sum;
        }
    return columns;
}

// Without bytes if the layer is too faint to keep.
static Block develop_layer(const Lighting *lighting, const Canvas *canvas, const Surface *surface,
                           Layer layer) {
    Arena *arena = canvas->arena;
    const int count = canvas_sample_count(canvas);
    Vec3f *values = NEW_RAW(arena, Vec3f, count);
    float peak = 0, total = 0;
    for (int i = 0; i < count; i++) {
        values[i] =
            toned(layer_at(layer, canvas->slots[i]), canvas->look, &lighting->settings.world);
        const float sum = values[i].x + values[i].y + values[i].z;
        peak = max_float(peak, sum);
        total += sum;
    }
    if (peak < 3) // its channels average under one byte everywhere
        return (Block){0};
    const int *from = canvas->grid.size, *to = surface->extent.size;
    if (count != to[0] * to[1]) {
        const Filter filter = make_filter(arena, &lighting->settings);
        values = filter_rows(arena, filter, values, from[0], from[1], to[0]);
        values = filter_rows(arena, filter, values, from[1], to[0], to[1]);
    }
    uint8_t *rgb = NEW_RAW(arena, uint8_t, 3 * to[0] * to[1]);
    for (int i = 0; i < to[0] * to[1]; i++) {
        const Vec3f value = capped(values[i], 255);
        for (int channel = 0; channel < 3; channel++)
            rgb[3 * i + channel] = (uint8_t)(value.v[channel] + TRUNCATION_SLACK);
    }
    return (Block){layer.style, total / (float)(3 * count), rgb};
}

Lightmap canvas_develop(const Lighting *lighting, const Canvas *canvas, int index, Arena *arena) {
    const Surface *surface = &lighting->scene->surfaces.at[index];
    Block *blocks = NEW_RAW(canvas->arena, Block, canvas->layers.list.count);
    int count = 0;
    for (int i = 0; i < canvas->layers.list.count; i++) {
        blocks[count] = develop_layer(lighting, canvas, surface, canvas->layers.list.at[i]);
        count += blocks[count].rgb != NULL;
    }
    return lightmap_of_blocks(arena, blocks, count, surface_luxel_count(surface));
}
