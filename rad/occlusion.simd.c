// The rays of a fan, eight samples at a time.
#include "rad/lanes.h"
#include "rad/samples.h"

void SIMD_NAME(aim_fan_ray)(const Tile frames[3], Vec3f local, Tile *ways) {
    V8 mins = v8(INFINITY, INFINITY, INFINITY), maxs = v8(-INFINITY, -INFINITY, -INFINITY);
    ways->count = frames[0].count;
    for (int i = 0; i < ways->count; i += 8) {
        const V8 way = v8_add(v8_add(v8_scale(tile_points(&frames[0], i), f8(local.x)),
                                     v8_scale(tile_points(&frames[1], i), f8(local.y))),
                              v8_scale(tile_points(&frames[2], i), f8(local.z)));
        v8_store(ways->x + i, ways->y + i, ways->z + i, way);
        mins = v8_min(way, mins);
        maxs = v8_max(way, maxs);
    }
    ways->bounds = (Bounds){vec3f(f8_least(mins.x), f8_least(mins.y), f8_least(mins.z)),
                            vec3f(f8_greatest(maxs.x), f8_greatest(maxs.y), f8_greatest(maxs.z))};
}

void SIMD_NAME(add_fan_lengths)(const Fan *fan, float (*distances)[TILE_POINTS], float least,
                                float *sums) {
    for (int i = 0; i < fan->sweeps[0].from->count; i += 8) {
        F8 sum = f8_load(sums + i);
        for (int k = 0; k < fan->count; k++) {
            const F8 lengths = f8_load(distances[k] + i);
            sum = f8_add(sum, f8_keep(f8_ge(lengths, f8(least)), lengths));
        }
        f8_store(sums + i, sum);
    }
}
