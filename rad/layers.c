#include "rad/layers.h"

Layer layers_get(Layers *layers, int style) {
    for (int i = 0; i < layers->list.count; i++)
        if (layers->list.at[i].style == style)
            return layers->list.at[i];
    const int padded = (layers->size + 7) & ~7;
    float *values = NEW(layers->arena, float, 3 * padded);
    const Layer layer = {style, {values, values + padded, values + 2 * padded}};
    ARRAY_PUSH(layers->arena, &layers->list, layer);
    return layer;
}
