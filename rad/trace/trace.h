// The ray tracer. Any thread may ask it anything, and every instruction set gives the same bits.
//
// Rays that share a light or a direction are far cheaper by the tile than one at a time: the tree
// is walked once for the whole shaft, and a shaft that is empty or wholly blocked tests no ray.
// Polygons overlap their neighbours by a hair, so nothing slips between them. A ray's end that
// lies on a polygon is not blocked by it.
#pragma once

#include "common/cli/log.h"
#include "common/format/bspquery.h"
#include "common/simd/dispatch.h"
#include "common/sys/parallel.h"
#include "rad/colour.h"
#include "rad/geometry.h"

// ---- Occluders: the convex polygons that stand in the way of light

#define ALL_CHANNELS UINT32_MAX

enum { ANY_MODEL = -1 };

// What a set of polygons does to light. With a tint or a style it is partial, and otherwise opaque.
typedef struct {
    uint32_t channels;  // it meets only rays that share one of these bits
    int receiver;       // and only rays from this model, or ANY_MODEL
    Vec3f tint;         // the share of light that passes, taken once however many polygons are met
    float texture_tint; // from 0 to 1: how far the texture's colour filters that light as well
    int style;          // not 0: light passes, but only while this style is on
} Caster;

static inline Caster caster_opaque(void) {
    return (Caster){.channels = ALL_CHANNELS, .receiver = ANY_MODEL};
}

// A texture on a polygon, which cuts holes in its shadow or colours it.
typedef struct {
    float axes[2][4]; // texel coordinates of a point in the world, as in a texinfo
    int width, height;
    const uint8_t *pixels;
    const uint8_t *palette; // 256 RGB triples; only a texture tint needs them
    bool has_holes;         // CLEAR_TEXEL lets rays through
} AlphaMask;

typedef struct {
    Winding winding; // in the world
    Plane plane;
    int face; // of the BSP, or -1
    int caster;
    bool sky;
    bool one_sided; // meets only rays that arrive at its front; faster, for closed solids
    const AlphaMask *alpha_mask; // or null
    int kin;                     // it is merged only with polygons of the same
} Occluder;

// A zeroed list is empty.
typedef struct {
    ARRAY(Occluder) polygons;
    ARRAY(Caster) casters;
} Occluders;

int occluders_add_caster(Arena *arena, Occluders *occluders, Caster caster);

// Adds every place where the world's contents change, drawn or not, as one-sided polygons seen
// from the clear side. Each lies within one face and names it, or within none.
void occluders_add_boundary(Arena *arena, Worker *worker, Occluders *occluders, const Bsp *bsp,
                            int caster);

// The same for another model, moved by `offset`.
void occluders_add_model_boundary(Arena *arena, Worker *worker, Occluders *occluders,
                                  const Bsp *bsp, int model, Vec3 offset, int caster);

// Adds a face, two-sided, moved by `offset`. With pixels, a `texture` whose name starts with { has
// holes; it may be null. Returns the polygon, which may be changed until the next is added.
Occluder *occluders_add_face(Arena *arena, Occluders *occluders, const Bsp *bsp, int face,
                             Vec3 offset, const Miptex *texture, int caster);

// Joins neighbours that cast one convex shadow. Each result names the face of one of its parts, and
// the others are left without corners.
void occluders_merge(Arena *arena, Worker *worker, Occluders *occluders);

// ---- The tracer, and the questions that it answers

typedef struct Tracer Tracer;

// Keeps the casters and alpha masks of `occluders`, but not its polygons.
const Tracer *tracer_build(Arena *arena, Worker *worker, Log *log, Simd simd,
                           const Occluders *occluders);

// The plain twin: the same answers, from following each ray by itself.
const Tracer *tracer_plain(Arena *arena, const Tracer *tracer);

bool tracer_has_sky(const Tracer *tracer);
Bounds tracer_sky_bounds(const Tracer *tracer); // inside out if it has none
bool tracer_has_partial_casters(const Tracer *tracer);
const Caster *tracer_caster(const Tracer *tracer, int caster);

// Who is asking; see Caster.
typedef struct {
    uint32_t channels;
    int model;
    bool opaque_only; // partial casters are not there at all
} RayFilter;

#define ANY_RAY ((RayFilter){ALL_CHANNELS, ANY_MODEL, false})

// What became of light that passed through partial casters.
typedef struct {
    Vec3f tint;          // 1 where it met none
    uint8_t style;       // the lowest that it met, or 0
    bool several_styles; // it met others too
} Transmission;

enum { TILE_POINTS = 64 };

// Points that lie close together. Point i is bit i of a mask.
typedef struct {
    float x[TILE_POINTS], y[TILE_POINTS], z[TILE_POINTS];
    Bounds bounds;
    int count;
} Tile;

// Call once the points and their count, at least 1, are set: finds the box, and fills the unused
// places with the last point.
void tile_close(Tile *tile);

static inline void tile_add(Tile *tile, Vec3f point) {
    const int i = tile->count++;
    tile->x[i] = point.x, tile->y[i] = point.y, tile->z[i] = point.z;
}

// A bit for each of the first `count` of 64 places, or for all.
static inline uint64_t first_bits(int count) {
    return count < TILE_POINTS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static inline uint64_t tile_mask(const Tile *tile) {
    return first_bits(tile->count);
}

static inline Vec3f tile_point(const Tile *tile, int i) {
    return vec3f(tile->x[i], tile->y[i], tile->z[i]);
}

typedef struct {
    uint64_t partial; // the points whose light met a tint or a style; only their entries are set
    Transmission at[TILE_POINTS];
} TileTransmission;

// Tiles that lie close together, such as those of one face, and a mask for each.
typedef struct {
    const Tile *tiles;
    int count; // at least 1
    RayFilter filter;
    uint64_t *lit; // in: the points to trace; out: those of them that the light reaches
    TileTransmission *transmissions; // out, one a tile; if null, partial casters are opaque
    Vec3f light;                     // a point, or the unit direction of parallel rays
} RayPacket;

// Shadow rays, from each point of each packet. Packets need have nothing in common, but give many
// at once.
void trace_to_points(const Tracer *tracer, const RayPacket *packets, int count);
// Lit where the first thing met is sky.
void trace_to_sky(const Tracer *tracer, const RayPacket *packets, int count);

// One shadow ray. `transmission` is as a packet's `transmissions`.
bool trace_clear(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f to,
                 Transmission *transmission);

typedef struct {
    Vec3f origin;
    Vec3f direction; // distances are in multiples of it
    float reach;
} Ray;

enum { NO_CASTER = -1 };

typedef struct {
    float distance; // the ray's reach if it met nothing
    int face;       // or -1
    int caster;     // or NO_CASTER
    bool sky;
    bool behind; // it met the back of a two-sided polygon
} RayHit;

// The first polygon on a ray, whatever its tint or style.
RayHit trace_closest(const Tracer *tracer, RayFilter filter, Ray ray);

enum { PENCIL_RAYS = 32 };

// Rays from one point, along unit directions. Start one zeroed.
typedef struct {
    float x[PENCIL_RAYS], y[PENCIL_RAYS], z[PENCIL_RAYS];
    Vec3f origin;
    float reach;
    int count;
} Pencil;

static inline Ray pencil_ray(const Pencil *pencil, int i) {
    return (Ray){pencil->origin, vec3f(pencil->x[i], pencil->y[i], pencil->z[i]), pencil->reach};
}

// The same for a pencil, and the faster the narrower it is.
void trace_pencil(const Tracer *tracer, RayFilter filter, const Pencil *pencil, RayHit *hits);

// A ray from each point of a tile. They go much the same way.
typedef struct {
    const Tile *from;
    const Tile *ways; // the unit direction of each, or null if all have this one:
    Vec3f way;
} Sweep;

enum { FAN_SWEEPS = 48 };

// Short sweeps from tiles that lie close together.
typedef struct {
    Sweep sweeps[FAN_SWEEPS];
    int count; // at least 1
    float reach;
    RayFilter filter;
} Fan;

// How far each ray of each sweep gets. Sky is as far as the reach.
void trace_fan(const Tracer *tracer, const Fan *fan, float (*distances)[TILE_POINTS]);
