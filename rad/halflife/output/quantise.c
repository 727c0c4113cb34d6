// Splits the set of colours with the most variance at its mean, until there are enough sets.
#include "rad/halflife/output/quantise.h"

#include <math.h>

typedef struct {
    Texel *texels;
    int count;
    double means[3];
    int axis;     // of the most variance
    double error; // the sum of squares along it
} Cluster;

static Cluster cluster_of(Texel *texels, int count) {
    Cluster cluster = {texels, count};
    for (int axis = 0; axis < 3 && count; axis++) {
        int64_t sum = 0, squares = 0;
        for (int i = 0; i < count; i++) {
            sum += texels[i].rgb[axis];
            squares += texels[i].rgb[axis] * texels[i].rgb[axis];
        }
        cluster.means[axis] = (double)sum / count;
        const double error = (double)squares - cluster.means[axis] * (double)sum;
        if (error > cluster.error) {
            cluster.error = error;
            cluster.axis = axis;
        }
    }
    return cluster;
}

// Keeps the lower part, and returns the upper.
static Cluster split(Cluster *cluster) {
    Texel *texels = cluster->texels;
    const int count = cluster->count;
    int low = 0;
    for (int i = 0; i < count; i++)
        if (texels[i].rgb[cluster->axis] < cluster->means[cluster->axis]) {
            const Texel swapped = texels[low];
            texels[low++] = texels[i];
            texels[i] = swapped;
        }
    *cluster = cluster_of(texels, low);
    return cluster_of(texels + low, count - low);
}

int palette_choose(Arena *scratch, const Texel *texels, int count, int most,
                   uint8_t (*palette)[3]) {
    Texel *opaque = NEW_RAW(scratch, Texel, count);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!texels[i].is_clear)
            opaque[kept++] = texels[i];
    Cluster *clusters = NEW_RAW(scratch, Cluster, most);
    clusters[0] = cluster_of(opaque, kept);
    int size = 1;
    for (; size < most; size++) {
        Cluster *worst = clusters;
        for (int i = 1; i < size; i++)
            if (clusters[i].error > worst->error)
                worst = &clusters[i];
        if (worst->error < 0.25) // two texels that differ have at least a half
            break;
        clusters[size] = split(worst);
    }
    for (int i = 0; i < size; i++)
        for (int axis = 0; axis < 3; axis++)
            palette[i][axis] = (uint8_t)round(clusters[i].means[axis]);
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
