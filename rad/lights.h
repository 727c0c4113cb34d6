// Everything that gives light, which of it can reach some samples, and how much does.
#pragma once

#include "rad/samples.h"

typedef enum {
    LIGHT_POINT,
    LIGHT_SPOT,
    LIGHT_SUN,     // parallel light from the sky; a penumbra or a dome is many faint ones
    LIGHT_AREA,    // a convex piece of a face
    LIGHT_CLUSTER, // two area lights or clusters of one plane, which from afar are one
    LIGHT_EMITTER, // a point that stands for a piece of a face
} LightKind;

// How a point or a spot fades, with x for `fade` times the distance. The first six are Quake's
// values of `delay`.
typedef enum {
    FALLOFF_LINEAR,      // level - x
    FALLOFF_INVERSE,     // level * FALLOFF_UNIT / x
    FALLOFF_SQUARE,      // level * (FALLOFF_UNIT / x)^2
    FALLOFF_NONE,        // level
    FALLOFF_FLAT,        // level, whatever the angle or the cone
    FALLOFF_SOFT_SQUARE, // level * (FALLOFF_UNIT / (x + FALLOFF_UNIT))^2
    FALLOFF_PHYSICAL,    // the cosines at both ends over the distance squared, and no level
} Falloff;

#define FALLOFF_UNIT 128.0f  // the distance at which an inverse light has its own level
#define GRAZING_COSINE 0.01f // a sun or an emitter this little behind a face still reaches it
#define ENDLESS 1e18f        // a range or a ray's reach; its square still fits a float

// The box of a face's samples must lie this far behind an emitter before the face is passed over.
#define BEHIND_MARGIN 0.5f

// A texture that a light shines through. A point's place on it, from -1 to 1 each way, is its
// distance along `right` and `up` over that along `forward`.
typedef struct {
    Vec3f forward, right, up;
    const Miptex *texture;
    uint8_t colours[256][3];
} Projection;

// In place of a light's leaf: it shines wherever sky is seen; or everywhere.
enum { SKY_LEAVES = -1, ALL_LEAVES = -2 };

// A sample that it reaches gets `colour` times a weight, which direct.simd.c finds.
typedef struct {
    LightKind kind;
    Falloff falloff;
    LightEffect effect;
    int style;
    Vec3f colour; // below 0 for a light that darkens
    Vec3f origin;
    Vec3f axis;                   // the way that it shines
    float cone_inner, cone_outer; // cosines
    float level;                  // never negative
    float fade;                   // multiplies distances
    float angle_share;            // how much of it goes by the cosine
    float bounce_scale;           // how much of it face emitters reflect
    float gate;                   // the weight at which it is too faint to count
    bool bleeds;                  // it lights the backs of faces
    bool shines_all_ways;         // of an emitter
    uint32_t channels, shadow_channels;
    int leaf;
    DirtRule dirt;
    const Projection *projection; // or null
    const char *sky_texture;      // the only sky that a sun shines from, or null

    // Of the kinds that lie on a face.
    int face;
    float near;    // within this, an area is no point and an emitter grows no brighter
    float setback; // how much further off an emitter seems
    float radius, area;
    float gap;        // texels before it that stay unlit
    Vec3f target;     // where shadow rays to an area end
    int first, count; // a cluster's parts, among the set's lights
    Winding winding;
} Light;

typedef ARRAY(Light) LightArray;

// A white light of a kind that adds by the cosine, on the default channel.
static inline Light light_of_kind(LightKind kind) {
    return (Light){kind,
                   FALLOFF_PHYSICAL,
                   .colour = grey(1),
                   .level = 1,
                   .fade = 1,
                   .angle_share = 1,
                   .bounce_scale = 1,
                   .channels = DEFAULT_CHANNEL,
                   .shadow_channels = DEFAULT_CHANNEL};
}

typedef struct LightIndex LightIndex;

enum { BLOCK_EMITTERS = 128 };

// Emitters that lie together and shine in one manner, laid out for bound_emitters.
typedef struct {
    Box reach;      // of all their light
    bool heeds_pvs; // it covers their leaves
    int count;
    int lights[BLOCK_EMITTERS], leaves[BLOCK_EMITTERS]; // the leaves in rising order
    float origins[3][BLOCK_EMITTERS], axes[3][BLOCK_EMITTERS];
    float powers[BLOCK_EMITTERS]; // the mean of each one's colour
    float gates[BLOCK_EMITTERS], lucks[BLOCK_EMITTERS];
    Vec3f hues[BLOCK_EMITTERS]; // the colour over the power
} EmitterBlock;

typedef struct {
    LightArray lights;
    Ints roots;              // the lights that are part of no cluster, in the order of the sums
    bool is_radiosity;       // it is light that patches reflect, which tinted glass treats as such
    const LightIndex *index; // see light_set_close; null for an empty set
    ARRAY(EmitterBlock) blocks; // the roots that can delegate, which the index leaves out
} LightSet;

// The diffuse sky of one sun. What a patch receives is its mean over the cosine-weighted
// directions, with 0 for those that meet no sky.
typedef struct {
    Vec3f to_sun;
    Vec3f toward, away;
    int style;
    const uint64_t *pvs; // under -noskyfix, what the sun's leaf sees; otherwise null
} SkyLight;

struct Lights {
    LightSet by_sample;
    LightSet by_patch;            // fast or weak lights, which radiosity finds for whole patches
    ARRAY(SkyLight) skies;        // that radiosity gathers
    LightSet bounced;             // see bounce_face_emitters
    int entity_count, area_count; // of light entities and of area lights, for messages
};

static inline Vec3f sky_colour(const SkyLight *sky, Vec3f direction) {
    return vec3f_lerp(sky->toward, sky->away, (1 - vec3f_dot(sky->to_sun, direction)) / 2);
}

static inline void light_set_add(Arena *arena, LightSet *set, Light root) {
    const int index = ARRAY_PUSH(arena, &set->lights, root);
    ARRAY_PUSH(arena, &set->roots, index);
}

// lights.c

// A stated limit, for the points and for the emitters of a set.
enum { MAX_LIGHTS = 1 << 20 };

// How a point or a spot is placed. With a radius it casts soft shadows.
typedef struct {
    double radius;
    int copies; // that fill the radius; at least 1
    bool leaves_walls;
    bool has_target, fades_past_target;
    Vec3 target; // that each copy aims at
    Place place; // of its entity
} LightPlacement;

void lights_add_point(const Scene *scene, LightSet *set, Light light, Vec3 origin,
                      const LightPlacement *placement);

// Direction `index` of a spiral about an axis, at the cosine `height` from it.
Vec3f spiral_direction(Vec3f axis, int index, double height);

// As SDHLT counts them: the corners of an octahedron whose faces are cut in four again and again.
static inline int directions_at_level(int level) {
    return (1 << 2 * level) + 2;
}

// Adds a sun whose light goes along `travel`, with a penumbra of `spread` degrees each way.
void lights_add_sun(const Scene *scene, LightSet *set, Light sun, Vec3 travel, double spread);

// Adds light from half the sky, as rings of suns. `up` is 1 or -1.
void lights_add_dome(const Scene *scene, LightSet *set, Light sun, double up);

// Adds a diffuse sky as suns all over the sphere, so that each sample gathers it for itself.
void lights_add_sky(const Scene *scene, LightSet *set, Light sun, const SkyLight *sky);

// surfaces.c

#define LEAST_SURFACE_AREA 0.01

// A convex polygon that shines as one, whatever the faces under it.
typedef struct {
    int face; // one of its region's, which all share their plane, texture and material
    int leaf; // see emitter_leaf; of its centre
    Winding winding;
    Vec3 centre;
    double area;
} Surface;

typedef struct {
    int first, count;
} SurfaceRange;

typedef struct {
    ARRAY(Surface) list;
    SurfaceRange *of_face; // those of each face's whole region
} Surfaces;

// An emitter shines from one unit above its point of a face.
static inline Vec3f emitter_origin(const Scene *scene, int face, Vec3 point) {
    return vec3f_add(vec3_narrow(point), vec3_narrow(scene->faces.at[face].plane.normal));
}

static inline int emitter_leaf(const Scene *scene, int face, Vec3 point) {
    return bsp_leaf_at(&scene->bsp, 0, vec3_widen(emitter_origin(scene, face, point)));
}

// The surfaces of the wanted faces. Needs faces_smooth.
Surfaces surfaces_find(Arena *arena, const Scene *scene, const bool *wanted);

// texlights.c

typedef struct {
    Place place;
    const char *texture;
    const char *value; // the rest of the line, without its comment or any quotes
} RadLine;

typedef ARRAY(RadLine) RadLines;

// The lines that are not blank. A file that is not text is fatal.
RadLines rad_file_lines(Arena *arena, Log *log, const char *path);

// The same for the file at a path, which must be there.
RadLines rad_file_read(Scene *scene, const char *path);

// Adds the area lights of every material that has a Texlight.
void texlights_add(Scene *scene, Lights *lights);

// A piece of a face as an area light of some radiance. False if it is all buried.
bool area_light_of(const Scene *scene, int face, Winding winding, Vec3f radiance, Light *piece);

// Groups area lights into clusters, and adds them. Reorders `pieces`.
void light_set_add_areas(const Scene *scene, LightSet *set, LightArray pieces);

// Shares an emitter's colour among points of a surface. `chop` is for EMIT_FROM_GRID.
void emitters_add(Arena *arena, Scene *scene, LightSet *set, Light emitter, const Surface *surface,
                  EmitQuality quality, double chop);

// delegates.c

// An emitter that shines for a group of faint ones, or for itself alone.
typedef struct {
    int light;    // among the set's
    Vec3f colour; // in place of its own
    float most;   // that it can bring a sample
} Delegate;

typedef ARRAY(Delegate) Delegates;

bool light_can_delegate(const Scene *scene, const Light *light);

// Fills the set's blocks.
void delegates_prepare(Arena *arena, const Scene *scene, LightSet *set);

// Those that bring the light of the set's blocks to some samples.
Delegates delegates_draw(const Scene *scene, const LightSet *set, const Samples *samples);

// cull.c

// How far a light reaches before it is too faint to count.
float light_range(const Light *light);

// Whether a PVS has any bit from `first` to `last`.
bool pvs_has_any(const uint64_t *pvs, int first, int last);

// Indexes a set by leaf and by range. Call once it is whole.
void light_set_close(Arena *arena, const Scene *scene, LightSet *set);

typedef struct {
    const LightSet *set;
    Ints lights;         // among the set's
    unsigned effects;    // a bit for each LightEffect that any light of the set has
    Delegates delegates; // which all add
} LightList;

// The roots in range of the samples and in their PVS. In rising order, so that sums do not depend
// on the PVS.
LightList cull_lights(const Scene *scene, const LightSet *set, const Samples *samples);

// cull.simd.c

enum { BLOCK_REACHES = 64 };

typedef struct {
    float places[3][BLOCK_REACHES]; // of lights, or the ways to suns
    float ranges[BLOCK_REACHES];
    float depths[BLOCK_REACHES]; // see light_depth
    int count;
} ReachBlock;

// A bit for each light that is near enough to some sample, and not behind them all.
SIMD_DECLARE(uint64_t, lights_in_range, (const ReachBlock *block, const Samples *samples));

// A bit for each sun that is not behind the samples, and towards which some of them has the sky.
SIMD_DECLARE(uint64_t, suns_in_sight,
             (const ReachBlock *block, const Samples *samples, Bounds sky));

// exposure.c

// Whether the samples take no light from behind one plane.
static inline bool samples_have_back(const Samples *samples) {
    return samples->is_flat && !samples->material->two_sided;
}

// How far behind that plane a light can be, or for a sun, its direction.
float light_depth(const Scene *scene, const Light *light);

// One light on some samples: the share of its colour that each gets, if it is `lit`.
typedef struct {
    const Light *light;
    Vec3f colour; // in place of the light's own
    const Samples *samples;
    float *weights;
    uint64_t *lit;
    TileTransmission *transmissions; // null if the map has no use for them
} Exposure;

typedef void (*ExposureSink)(void *context, const Exposure *exposure);

// Traces the listed lights of one effect, and hands on in order each that lights any sample. A
// faint one may come on one of the samples' turns instead.
void direct_trace(const Scene *scene, LightList list, LightEffect effect, const Samples *samples,
                  ExposureSink sink, void *context);

static inline Vec3f way_to(const Light *light, const Samples *samples, int slot) {
    return light->kind == LIGHT_SUN ? vec3f_neg(light->axis)
                                    : vec3f_sub(light->origin, sample_point(samples, slot));
}

// direct.c

// Brings the listed lights of one effect to the layers, which are by slot.
void direct_light(const Scene *scene, LightList list, LightEffect effect, Samples *samples,
                  Layers *layers);

// The light that a set adds at each slot, in the samples' arena.
Layers direct_light_of_set(const Scene *scene, const LightSet *set, Samples *samples);

// What is left of a filter's colour when bounced light passes it.
static inline Vec3f transfer_of(const Scene *scene, Vec3f filter) {
    return scene->options.coloured_transfers ? filter : grey(mean_of(filter));
}

static inline Vec3f bounce_tint(const Scene *scene, Vec3f tint) {
    return scene->options.tinted_bounce ? transfer_of(scene, tint) : grey(1);
}

// The style of light after it has met something that is there only in `gate`, or -1 if it is lost:
// a lightmap cannot hold the product of two styles.
static inline int style_through(int style, int gate) {
    return !gate || style == gate ? style : !style ? gate : -1;
}

// direct.simd.c

// Sets `weights` to the share of a light's colour that each sample would get without shadows, and
// `lit` to those where it is above the gate. Returns whether there is any. A sun tries only the
// samples that are lit already.
SIMD_DECLARE(bool, attenuate, (const Exposure *exposure));

// Finds the most light that each emitter of a block can bring any sample, and sets the bits of
// those that can bring some. `manner` is any one of them.
SIMD_DECLARE(void, bound_emitters,
             (const EmitterBlock *block, const Light *manner, const Samples *samples, float *most,
              uint64_t *reaching));

// Adds the colour to the lit samples, times their weights and any `factors`.
SIMD_DECLARE(void, accumulate,
             (const Exposure *exposure, const float *factors, const Layer *layer));

// shading.c

// Completes the options of shading_options, and tells of those that will do nothing.
void shading_settle(Scene *scene);

// Brings the lights that add to a face's samples, with -pcf and -ao. The layers must be empty.
void shading_add_lights(const Scene *scene, LightList near, Samples *samples, Layers *layers);

// Dims a face's finished light, by -aoall or by dirt that no light has taken for itself.
void shading_finish(const Scene *scene, const LitFace *face, Layers *layers);

// minlight.c

// Measures the light at the centre of each model that has an automatic minlight.
void minlight_prepare(Scene *scene, const Lights *lights);

// Raises a face's layers, which are by slot, to its floors.
void minlight_apply(const Scene *scene, const Samples *samples, Layers *layers);

// Scales the direct light by the option, and adds the ambient light and the face's own glow.
// Radiosity reflects none of this.
void ambient_add(const Scene *scene, const Material *material, Layers *layers);
