// Light by style, at the slots of some samples or the points of a grid.
#include "rad/samples.h"

#include <string.h>

// A sample is dropped at this share of the coring, as in SDHLT.
#define SAMPLE_CORING 0.1f

Layer layer_new(Arena *arena, int style, int size) {
    float *values = NEW_RAW(arena, float, 3 * padded_to_8(size) + 8);
    return (Layer){style, {values, values + padded_to_8(size), values + 2 * padded_to_8(size)}};
}

Layer layers_get(Layers *layers, int style) {
    for (int i = 0; i < layers->list.count; i++)
        if (layers->list.at[i].style == style)
            return layers->list.at[i];
    const Layer layer = layer_new(layers->arena, style, layers->size);
    memset(layer.rgb[0], 0, 3 * (size_t)padded_to_8(layers->size) * sizeof(float));
    ARRAY_PUSH(layers->arena, &layers->list, layer);
    return layer;
}

Layers layers_copy(Arena *arena, const Layers *layers) {
    Layers copy = {arena, layers->size};
    ARRAY_NEW(arena, &copy.list, layers->list.count);
    for (int i = 0; i < layers->list.count; i++) {
        const Layer from = layers->list.at[i];
        copy.list.at[i] = layer_new(arena, from.style, layers->size);
        for (int c = 0; c < 3; c++)
            memcpy(copy.list.at[i].rgb[c], from.rgb[c], (size_t)layers->size * sizeof(float));
    }
    return copy;
}

// This also takes away what negative lights leave below black.
Layers layers_on_grid(const Scene *scene, const SampleGrid *grid, const Layers *by_slot) {
    Layers layers = {by_slot->arena, grid->count};
    // One tile that has every point has them in the grid's order.
    const bool is_in_order =
        by_slot->size == TILE_POINTS && grid->slots[grid->count - 1] == grid->count - 1;
    const int size = is_in_order ? grid->count : by_slot->size;
    for (int l = 0; l < by_slot->list.count; l++) {
        const Layer from = by_slot->list.at[l];
        const float least = SAMPLE_CORING * scene->corings[from.style];
        SIMD_PICK(scene->run->simd, layer_drop_faint)(&from, size, least);
        const Layer to = is_in_order ? from : layer_new(layers.arena, from.style, grid->count);
        for (int i = 0; i < grid->count && !is_in_order; i++)
            layer_set(to, i, grid->slots[i] == NO_SLOT ? grey(0) : layer_at(from, grid->slots[i]));
        ARRAY_PUSH(layers.arena, &layers.list, to);
    }
    return layers;
}
