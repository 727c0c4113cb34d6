// Which lights of a block can reach the box of some samples, eight at a time.
#include "rad/lanes.h"
#include "rad/lights.h"

static ALWAYS_INLINE V8 places_from(const ReachBlock *block, int first) {
    return v8_load(block->places[0] + first, block->places[1] + first, block->places[2] + first);
}

// `dist` is that of the samples' plane, or 0 for directions.
static ALWAYS_INLINE M8 are_behind(const ReachBlock *block, int first, const Samples *samples,
                                   float dist) {
    const V8 normal = v8_of(samples_have_back(samples) ? samples->normal : vec3f(0, 0, 0));
    const F8 depths = f8_sub(f8(samples_have_back(samples) ? dist : 0),
                             v8_dot(places_from(block, first), normal));
    return f8_gt(depths, f8_load(block->depths + first));
}

uint64_t SIMD_NAME(lights_in_range)(const ReachBlock *block, const Samples *samples) {
    const V8 mins = v8_of(samples->bounds.mins), maxs = v8_of(samples->bounds.maxs);
    uint64_t found = 0;
    for (int i = 0; i < block->count; i += 8) {
        const V8 places = places_from(block, i);
        const V8 gaps = v8_sub(v8_min(v8_max(places, mins), maxs), places);
        const F8 ranges = f8_load(block->ranges + i);
        const M8 near = f8_lt(v8_dot(gaps, gaps), f8_mul(ranges, ranges));
        found |= (uint64_t)m8_bits(m8_and_not(near, are_behind(block, i, samples, samples->dist)))
                 << i;
    }
    return found & first_bits(block->count);
}

uint64_t SIMD_NAME(suns_in_sight)(const ReachBlock *block, const Samples *samples, Bounds sky) {
    const Vec3f lows = vec3f_sub(sky.mins, samples->bounds.maxs);
    const Vec3f highs = vec3f_sub(sky.maxs, samples->bounds.mins);
    uint64_t found = 0;
    for (int i = 0; i < block->count; i += 8) {
        F8 enter = f8(0), leave = f8(INFINITY);
        for (int axis = 0; axis < 3; axis++) {
            const F8 inverses = f8_div(f8(1), f8_load(block->places[axis] + i));
            const F8 low = f8_mul(f8(lows.v[axis]), inverses);
            const F8 high = f8_mul(f8(highs.v[axis]), inverses);
            enter = f8_max(enter, f8_min(low, high));
            leave = f8_min(leave, f8_max(low, high));
        }
        found |=
            (uint64_t)m8_bits(m8_and_not(f8_le(enter, leave), are_behind(block, i, samples, 0)))
            << i;
    }
    return found & first_bits(block->count);
}
