// The rays are a rank-1 lattice, shifted at random: as they go once round the normal in even steps,
// they sweep many times from the horizon to the zenith. Doubling their number puts new ones between
// the old. This leaves an eighth less noise than Sobol's sequence does.
#include "rad/bounce/spread.h"

#include "common/base/hash.h"

#include <string.h>

// How many times they sweep. It is among those that spread 16 to 512 rays most evenly over a
// hemisphere, and of those it has the best continued fractions for up to 32,768.
#define LATTICE_MULTIPLIER 19817u

// More than the diagonal of the largest world, which is 65536 a side.
#define RAY_REACH 131072.0f

const Turns *turns_new(Arena *arena) {
    Turns *turns = NEW_RAW(arena, Turns, 1);
    for (int i = 0; i < TURN_STEPS; i++) {
        const int back = i - TURN_STEPS / 4;
        const double angle = (i + 0.5) * 360 / TURN_STEPS;
        turns->at[i][0] = back < 0 ? (float)cos_degrees(angle) : -turns->at[back][1];
        turns->at[i][1] = back < 0 ? (float)sin_degrees(angle) : turns->at[back][0];
    }
    return turns;
}

RaySpread spread_rays(Vec3f origin, Vec3f normal, float power, int had, int total) {
    uint32_t bits[3];
    memcpy(bits, origin.v, sizeof bits);
    const uint64_t seed = hash_join(hash_u64((uint64_t)bits[0] << 32 | bits[1]), bits[2]);
    Vec3 u, v;
    vec3_basis(vec3_widen(normal), &u, &v);
    return (RaySpread){.origin = origin,
                       .normal = normal,
                       .u = vec3_narrow(u),
                       .v = vec3_narrow(v),
                       .power = power,
                       .turn = (uint32_t)(seed >> 32),
                       .height = (uint32_t)seed,
                       .step = UINT32_MAX / (uint32_t)total + 1,
                       .next = had ? 1 : 0,
                       .total = total,
                       .skip = had ? total / had - 1 : -1};
}

bool aim_pencil(const Turns *turns, RaySpread *spread, Pencil *pencil) {
    if (spread->next >= spread->total)
        return false;
    *pencil = (Pencil){.origin = spread->origin, .reach = RAY_REACH};
    int count = 0, next = spread->next;
    for (; count < PENCIL_RAYS && next < spread->total; count++) {
        const uint32_t along = (uint32_t)next * spread->step;
        const uint32_t height = spread->height + along * LATTICE_MULTIPLIER;
        const float *turn = turns->at[(spread->turn + along) / (UINT32_MAX / TURN_STEPS + 1)];
        pencil->x[count] = turn[0];
        pencil->y[count] = turn[1];
        pencil->z[count] = ((float)(height >> 9) + 0.5f) * 0x1p-23f; // the cosine, squared
        next += (next + 1) & spread->skip ? 1 : 2;
    }
    pencil->count = count;
    spread->next = next;
    for (int i = 0; spread->power != 1 && i < count; i++)
        pencil->z[i] = (float)pow_portable(pencil->z[i], 2 / (1 + (double)spread->power));
    const Vec3f u = spread->u, v = spread->v, normal = spread->normal;
    for (int i = 0; i < PENCIL_RAYS; i++) {
        const float up = sqrtf(pencil->z[i]), out = sqrtf(1 - pencil->z[i]);
        const float s = pencil->x[i] * out, t = pencil->y[i] * out;
        pencil->x[i] = u.x * s + v.x * t + normal.x * up;
        pencil->y[i] = u.y * s + v.y * t + normal.y * up;
        pencil->z[i] = u.z * s + v.z * t + normal.z * up;
    }
    return true;
}
