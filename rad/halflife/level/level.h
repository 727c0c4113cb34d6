// The scene with all that Half-Life's textures, keys and flags say about it. Every pass reads it.
#pragma once

#include "rad/halflife/level/keys.h"
#include "rad/halflife/output/tone.h"
#include "rad/halflife/settings.h"
#include "rad/surface/samples.h"
#include "rad/surface/surfaces.h"
#include "rad/trace/trace.h"

#define SAMPLE_LIFT 0.5 // units off the face

// What a texture does with light.
typedef struct {
    Vec3f reflectivity;
    Vec3f emission;
    Vec3f translucency; // the share of its light that comes from behind
    double smooth;      // degrees
    double chop_scale;
    float minlight;               // from 0 to 255; negative to leave it to the entity
    float fade_power, fade_scale; // the cosine of incidence becomes scale * cosine ^ power
    int family;                   // shared by the materials that take light alike
} Material;

// What a model does with light.
typedef struct {
    float opacity;        // the factor on what its textures reflect
    int glow_style;       // of its texlights
    int bounce_style;     // not 0: it reflects only into this style
    float minlight;       // from 0 to 255
    int embed_resolution; // not 0: its light is painted into its textures
    bool is_stripped;     // of its lightmaps
    bool blocks_samples;
} Body;

// How a surface gives light.
typedef struct {
    Vec3f colour;       // added to its own luxels
    Vec3f radiance;     // cast on others
    Vec3f reflectivity; // its material's, unless a light_surface gives a colour
    int style;
    float cone_inner, cone_outer; // cosines
    float gap;                    // texels
    double chop;                  // units
    bool by_patch;
} Emitter;

typedef struct {
    Scene *scene;
    Run *run;
    HalflifeSettings settings;
    bool has_rad_file;
    Material *materials;               // for each texture, and one more for faces with none
    bool has_fading, has_translucency; // in any material
    Body *bodies;                      // for each model
    Emitter *emitters;                 // for each surface
    float corings[STYLE_COUNT];
    const Tone *tone;
    const Sampler *sampler;
    const Tracer *tracer;
    Ints sky_leaves; // those that may touch the sky
} Level;

// Entities that only reflect stand in the way of bounce rays alone.
enum { CHANNEL_SHADOW = 1, CHANNEL_BOUNCE = 2 };
#define SHADOW_RAYS ((RayFilter){CHANNEL_SHADOW, ANY_MODEL})
#define BOUNCE_RAYS ((RayFilter){CHANNEL_BOUNCE, ANY_MODEL})

// The steps that fill a level, in their order.
void read_materials(Level *level);
void read_rad_files(Level *level);
void read_bodies(Level *level);
void prepare_surfaces(Level *level);
void read_emitters(Level *level);
void build_shadows(Level *level);

// The points of a tile, not yet closed, that no opaque thing hides from `eye`.
uint64_t points_in_sight(const Level *level, Tile *tile, Vec3f eye);

// What a texture of one colour, from 0 to 255, reflects.
Vec3f reflectivity_of_colour(const HalflifeSettings *settings, Vec3 colour);

// The size of a surface's patches, for a flag's value of `chop`.
double chop_of(const Level *level, int index, double chop);

static inline const Material *material_of(const Level *level, int surface) {
    return &level->materials[level->scene->surfaces.at[surface].texture_index];
}

static inline const Body *body_of(const Level *level, int surface) {
    return &level->bodies[level->scene->surfaces.at[surface].model];
}

static inline Vec3f reflectivity_of(const Level *level, int surface) {
    return vec3f_scale(level->emitters[surface].reflectivity, body_of(level, surface)->opacity);
}

static inline float minlight_of(const Level *level, int surface) {
    const float own = material_of(level, surface)->minlight;
    return own >= 0 ? own : body_of(level, surface)->minlight;
}

static inline bool material_fades(const Material *material) {
    return material->fade_power != 1 || material->fade_scale != 1;
}

// From a sample on a translucent face to its twin behind.
static inline Vec3f step_behind(const Level *level, int surface) {
    const Vec3 normal = level->scene->surfaces.at[surface].plane.normal;
    return vec3_narrow(vec3_scale(normal, -(level->settings.depth + 2 * SAMPLE_LIFT)));
}

// What is left of a filter's colour when bounced light passes it.
static inline Vec3f transfer_of(const Level *level, Vec3f filter) {
    return level->settings.coloured_transfers ? filter : grey(mean_of(filter));
}

static inline Vec3f bounce_tint(const Level *level, Vec3f tint) {
    return level->settings.tinted_bounce ? transfer_of(level, tint) : grey(1);
}

// The style of light after it has met something that is there only in `gate`, or -1 if it is lost:
// a lightmap cannot hold the product of two styles.
static inline int style_through(int style, int gate) {
    return !gate || style == gate ? style : !style ? gate : -1;
}
