// Everything that gives light, as the entities and settings describe it.
#pragma once

#include "rad/quake/keys.h"
#include "rad/quake/looks.h"

// The values of `delay`.
typedef enum {
    FALLOFF_LINEAR,
    FALLOFF_INVERSE,
    FALLOFF_SQUARE,
    FALLOFF_NONE,
    FALLOFF_LOCAL_MINLIGHT,
    FALLOFF_SOFT_SQUARE,
    FALLOFF_COUNT
} Falloff;

#define FALLOFF_UNIT 128.0f  // the distance at which an inverse light has its own level
#define GRAZING_COSINE 0.01f // a sun or an emitter this little behind a face still reaches it

typedef struct {
    bool applies;
    float scale, gain;           // 0 for the world's
    float off_radius, on_radius; // it grows between these distances from the light, if they differ
} DirtRule;

// A texture that a lamp shines through. A point's place on it, from -1 to 1 each way, is its
// distance along `right` and `up` over that along `forward`.
typedef struct {
    Vec3f forward, right, up;
    const Miptex *texture;
    uint8_t colours[256][3];
} Projection;

// What lamps and suns share.
typedef struct {
    float level;       // never negative
    Vec3f colour;      // 1 for white, and below 0 for a light that darkens
    float angle_share; // how much of it goes by the cosine
    int style;
    bool darkens;
    DirtRule dirt;
} Shine;

typedef struct {
    Shine shine;
    Vec3f origin;
    Falloff falloff;
    float fade; // multiplies distances
    bool is_spot, bleeds;
    Vec3f aim;
    float outer_cosine, inner_cosine;
    uint32_t channels, shadow_channels;
    const Projection *projection; // or null
} Lamp;

typedef struct {
    Shine shine;
    Vec3f direction;     // towards it
    const char *texture; // the only sky that it shines from, or ""
} Sun;

// A point that stands for part of a face that shines, by bounce or by its own glow.
typedef struct {
    Vec3f origin, normal;
    Vec3f power;   // the light that it gives at a distance of 1
    float nearest; // nearer than this it grows no brighter
    float fade, setback;
    float spread; // 0 shines by the cosines at both ends, and 0.5 only half by them
    bool shines_all_ways;
    int style;
    int surface;
} Emitter;

typedef ARRAY(Emitter) Emitters;

// The light that a face which shines by area has on itself.
typedef struct {
    bool glows;
    Vec3f light;
    int style;
} Glow;

typedef struct {
    ARRAY(Lamp) lamps;
    ARRAY(Sun) suns;
    Emitters emitters;
    Glow *glows; // for each surface; null if none does
} Sources;

// A stated limit. Past as many emitters, the faces that are left shine from their centres.
enum { MAX_LAMPS = 1 << 20 };

Sources sources_read(Scene *scene, const QuakeSettings *settings, const Look *looks);

// Shares `emitter`'s power among points of its surface, as -emissivequality says.
void emitters_add(Arena *arena, Emitters *emitters, const Scene *scene, Emitter emitter,
                  EmitQuality quality, double chop);
