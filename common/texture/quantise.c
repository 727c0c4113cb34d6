// Chooses a palette for an image: splits the set of colours with the most variance at its mean,
// until there are enough sets.
#include "common/texture/texture.h"

#include <math.h>

typedef struct {
    Texel *texels;
    int count;
    double means[3];
    int axis;     // of the most variance
    double error; // the sum of squares along it
} ColourSet;

static ColourSet set_of(Texel *texels, int count) {
    ColourSet set = {texels, count};
    for (int axis = 0; axis < 3 && count; axis++) {
        int64_t sum = 0, squares = 0;
        for (int i = 0; i < count; i++) {
            sum += texels[i].rgb[axis];
            squares += texels[i].rgb[axis] * texels[i].rgb[axis];
        }
        set.means[axis] = (double)sum / count;
        const double error = (double)squares - set.means[axis] * (double)sum;
        if (error > set.error) {
            set.error = error;
            set.axis = axis;
        }
    }
    return set;
}

// Keeps the lower part, and returns the upper.
static ColourSet split(ColourSet *set) {
    Texel *texels = set->texels;
    const int count = set->count;
    int low = 0;
    for (int i = 0; i < count; i++)
        if (texels[i].rgb[set->axis] < set->means[set->axis]) {
            const Texel swapped = texels[low];
            texels[low++] = texels[i];
            texels[i] = swapped;
        }
    *set = set_of(texels, low);
    return set_of(texels + low, count - low);
}

int palette_choose(Arena *scratch, const Texel *texels, int count, int most,
                   uint8_t (*palette)[3]) {
    Texel *opaque = NEW_RAW(scratch, Texel, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!texels[i].is_clear)
            opaque[kept++] = texels[i];
    ColourSet *sets = NEW_RAW(scratch, ColourSet, most);
    sets[0] = set_of(opaque, kept);
    int size = 1;
    for (; size < most; size++) {
        ColourSet *worst = sets;
        for (int i = 1; i < size; i++)
            if (sets[i].error > worst->error)
                worst = &sets[i];
        if (worst->error < 0.25) // two texels that differ have at least a half
            break;
        sets[size] = split(worst);
    }
    for (int i = 0; i < size; i++)
        for (int axis = 0; axis < 3; axis++)
            palette[i][axis] = (uint8_t)round(sets[i].means[axis]);
    return size;
}

int palette_nearest(uint8_t (*palette)[3], int size, Texel texel) {
    int best = 0, least = 1 << 30;
    for (int i = 0; i < size && least; i++) {
        int distance = 0;
        for (int axis = 0; axis < 3; axis++)
            distance += (palette[i][axis] - texel.rgb[axis]) * (palette[i][axis] - texel.rgb[axis]);
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

enum { CLEAR_INDEX = OPAQUE_COLOURS, MOST_SAMPLES = 1 << 18, MEMO_BITS = 16 };

// Of a large image, a sample tells the colours as well. An odd step visits every column.
static int choose_from_sample(Arena *scratch, Bitmap bitmap, bool has_holes, int colours,
                              uint8_t (*palette)[3]) {
    const int count = bitmap.width * bitmap.height, step = count / MOST_SAMPLES | 1;
    Texel *sample = NEW_RAW(scratch, Texel, count / step);
    for (int i = 0; i < count / step; i++) {
        sample[i] = bitmap.texels[i * step];
        sample[i].is_clear &= has_holes;
    }
    return palette_choose(scratch, sample, count / step, colours, palette);
}

void miptex_paint(Arena *arena, Arena *scratch, Bitmap bitmap, int colours, Miptex *texture) {
    const bool has_holes = texture->name[0] == '{';
    uint8_t(*palette)[3] = arena_alloc(arena, 256, sizeof *palette);
    const int size = choose_from_sample(scratch, bitmap, has_holes, colours, palette);
    palette[CLEAR_INDEX][2] = 255; // blue, as Half-Life's artists paint holes

    // The latest colour with each hash, above one more than its index.
    uint32_t *memo = NEW(scratch, uint32_t, 1 << MEMO_BITS);
    uint8_t *pixels = NEW_RAW(arena, uint8_t, bitmap.width * bitmap.height);
    for (int i = 0; i < bitmap.width * bitmap.height; i++) {
        const Texel texel = bitmap.texels[i];
        const uint32_t colour = (uint32_t)(texel.rgb[0] << 16 | texel.rgb[1] << 8 | texel.rgb[2]);
        uint32_t *known = &memo[hash_u64(colour) >> (64 - MEMO_BITS)];
        if (!*known || *known >> 8 != colour)
            *known = colour << 8 | (uint32_t)(palette_nearest(palette, size, texel) + 1);
        pixels[i] = has_holes && texel.is_clear ? CLEAR_INDEX : (uint8_t)(*known - 1);
    }
    texture->width = bitmap.width;
    texture->height = bitmap.height;
    texture->palette = (const uint8_t *)palette;
    texture->mips[0] = pixels;
    miptex_make_mips(arena, texture);
}
