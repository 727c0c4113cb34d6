// Sources of light, in sets that know which of them each leaf may see.
#pragma once

#include "rad/halflife/level/level.h"

typedef enum {
    LIGHT_POINT,
    LIGHT_SPOT,
    LIGHT_PANEL,   // a convex piece of a surface
    LIGHT_CLUSTER, // two panels or clusters of one plane, which from afar are one
    LIGHT_SUN,     // a set of beams
    LIGHT_BEAM,    // parallel light from the sky
} LightKind;

typedef struct {
    LightKind kind;
    int style;
    Vec3f colour; // times the cosines, and over the distance squared, it is the light received
    Vec3f origin;
    Vec3f target;                 // where shadow rays end
    Vec3f axis;                   // the way that it shines
    float cone_inner, cone_outer; // cosines
    int leaf;                     // or SKY_LEAVES
    int first, count;             // its parts, among the set's lights

    // Of panels and clusters.
    float radius;
    float area;
    float near;  // within this distance a panel is not taken as a point
    float gap;   // texels before it that stay unlit
    int surface; // that it lies on
    Winding winding;
} Light;

enum { SKY_LEAVES = -1 };

typedef ARRAY(Light) Lights;

typedef struct {
    Lights lights;
    Ints roots;      // the lights that are part of no other
    bool is_bounced; // tinted glass treats it differently
    int words;
    const uint64_t *seen; // for each leaf, `words` words with a bit for each root
} LightSet;

// The diffuse sky of one sun. What a patch receives is its mean over the cosine-weighted
// directions, with 0 for those that meet no sky.
typedef struct {
    Vec3f to_sun;
    Vec3f toward, away;
    int style;
    const uint64_t *pvs; // under -noskyfix, what the sun's leaf sees; otherwise null
} Dome;

typedef struct {
    LightSet by_luxel, by_patch;
    ARRAY(Dome) domes;
    int entity_count, panel_count;
} Sources;

static inline Vec3f dome_colour(const Dome *dome, Vec3f direction) {
    return vec3f_lerp(dome->toward, dome->away, (1 - vec3f_dot(dome->to_sun, direction)) / 2);
}

void add_light_entities(const Level *level, Sources *sources);
void add_texlights(const Level *level, Sources *sources);

// Adds a sun, and its sky, from an entity whose light goes along `sun.axis`.
void add_sun(const Level *level, Sources *sources, LightSet *set, const Entity *entity, Light sun);

// A piece of a surface as a panel of some radiance. False if it is all buried.
bool panel_of(const Level *level, int surface, Winding winding, Vec3f radiance, Light *panel);

// Groups panels into clusters, and adds them. Reorders `panels`.
void light_set_add_panels(const Level *level, LightSet *set, Lights panels);

static inline void light_set_add(Arena *arena, LightSet *set, Light root) {
    const int index = ARRAY_PUSH(arena, &set->lights, root);
    ARRAY_PUSH(arena, &set->roots, index);
}

// Fills `seen`. Call once the set is whole.
void light_set_close(const Level *level, LightSet *set);
