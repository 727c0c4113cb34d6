// Whole layers at a time, for the curves and the encoding. Values past `count` are of no account.
#include "rad/lanes.h"
#include "rad/samples.h"

static ALWAYS_INLINE F8 brightest(V8 colours) {
    return f8_max(colours.x, f8_max(colours.y, colours.z));
}

// As colour_capped.
static ALWAYS_INLINE V8 capped(V8 colours, float most) {
    const F8 greatest = brightest(colours);
    return v8_select(f8_gt(greatest, f8(most)), v8_scale(colours, f8_div(f8(most), greatest)),
                     colours);
}

void SIMD_NAME(layer_drop_faint)(const Layer *layer, int count, float least) {
    for (int i = 0; i < count; i += 8) {
        const V8 colours = colours_at(layer, i);
        set_colours(layer, i, v8_keep(f8_gt(brightest(colours), f8(least)), colours));
    }
}

void SIMD_NAME(layer_clamp)(const Layer *from, int count, float least, float most, float factor,
                            const Layer *to) {
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < count; i += 8)
            f8_store(to->rgb[c] + i,
                     f8_mul(f8_clamp(f8_load(from->rgb[c] + i), f8(least), f8(most)), f8(factor)));
}

void SIMD_NAME(layer_cap)(const Layer *layer, int count, float most) {
    for (int i = 0; i < count; i += 8)
        set_colours(layer, i, capped(colours_at(layer, i), most));
}

LayerMeasures SIMD_NAME(layer_measure)(const Layer *layer, int count) {
    F8 peak = f8(0), peak_sum = f8(0), total = f8(0);
    for (int i = 0; i < count; i += 8) {
        const V8 colours = v8_keep(m8_of_bits(first_lanes(count - i)), colours_at(layer, i));
        const F8 sum = f8_add(f8_add(colours.x, colours.y), colours.z);
        peak = f8_max(brightest(colours), peak);
        peak_sum = f8_max(sum, peak_sum);
        total = f8_add(total, sum);
    }
    return (LayerMeasures){f8_greatest(peak), f8_greatest(peak_sum), f8_sum(total)};
}

void SIMD_NAME(layer_truncate)(const Layer *layer, int count, float cap, float slack,
                               uint8_t *rgb) {
    for (int i = 0; i < count; i += 8) {
        const V8 colours = v8_add(capped(colours_at(layer, i), cap), v8(slack, slack, slack));
        float values[3][8];
        f8_store(values[0], f8_clamp(colours.x, f8(0), f8(255)));
        f8_store(values[1], f8_clamp(colours.y, f8(0), f8(255)));
        f8_store(values[2], f8_clamp(colours.z, f8(0), f8(255)));
        for (int k = 0; k < 8; k++, rgb += 3)
            rgb[0] = (uint8_t)values[0][k], rgb[1] = (uint8_t)values[1][k],
            rgb[2] = (uint8_t)values[2][k];
    }
}
