// Where light is measured: points placed on a face or given one by one, packed into tiles for the
// tracer; the dirt on them; and the filter from a face's samples to its luxels.
#pragma once

#include "rad/scene.h"

// open.c

// Whether a ball is clear of the world's solid and sky.
bool world_has_room(const Scene *scene, Vec3 centre, double radius);

// Finds what part of each face lies in the open.
void faces_find_open_areas(Scene *scene, Worker *worker);

static inline bool face_is_clear(const Scene *scene, int face) {
    return scene->faces.at[face].open.is_clear;
}

// Whether a point of a face is in the open once it is lifted.
bool face_is_open_at(const Scene *scene, int face, Vec3 point);

// Which of a face's open pieces a point lies over, or -1. It tries `guess` first.
int face_piece_at(const LitFace *face, Vec3 point, int guess);

// Lifts a point of a face, and moves it into the open if it must. False if there is none.
bool face_lift(const Scene *scene, int face, Vec3 *point);

// samples.c

typedef enum {
    SAMPLE_IN_PLACE, // on the face, or carried onto a smooth neighbour
    SAMPLE_MOVED,    // its place was off the face or in a wall
    SAMPLE_BURIED,   // no point of the face is in the open
} SampleState;

typedef struct {
    Vec3f point;  // lifted
    Vec3f normal; // smoothed
    int face;     // that it came to lie on
    SampleState state;
} GridPoint;

enum { NO_SLOT = -1 };

// A lattice over a face: point (i, j) belongs at the luxel coordinates first + step * (i, j).
typedef struct {
    const LitFace *face;
    int density, margin;
    double first, step;
    int size[2], count;
    GridPoint *at; // row by row, s varying fastest
    Ints faces;    // that those lie on
    int *slots;    // of each among the Samples; NO_SLOT for one that no luxel uses
} SampleGrid;

// `density` points each way to a luxel, spread evenly over it, and `margin` more on every side.
SampleGrid *grid_place(Arena *arena, const Scene *scene, const LitFace *face, int density,
                       int margin);

typedef struct Layers Layers;
typedef struct Samples Samples;

// A point this near a plane is on it. Samples are floats, and vertices have been welded.
#define FLAT_EPSILON 0.04

// Rough samples take one in this many of dirt's rays, which is four of each ring, and of faint
// suns.
enum { ROUGH_STRIDE = 4 };

// A face's samples, dealt into turns that each have one in every luxel, slot for slot alike.
typedef struct {
    Samples **turns;
    int count;
    int *cell_slots; // for each slot of the whole, that of its luxel in a turn
} SparseSamples;

// Points that lie close together, with or without a face. Point i of tile t is slot
// t * TILE_POINTS + i of each array, and of a layer.
struct Samples {
    Arena *arena;             // a worker's scratch
    const Material *material; // how they take light
    int model;                // that they lie on, or ANY_MODEL
    const SampleGrid *grid;   // that they came from, or null
    uint32_t shadow_channels; // not 0: of their shadow rays, whatever the light

    Tile *tiles;
    int tile_count;
    float *normals[3];
    int *faces;  // that each lies on, or -1
    Ints leaves; // that they can lie in, perhaps repeated; with none, no PVS is used

    bool is_rough;        // only their mean light counts, so they take fewer rays
    bool turns_to_lights; // they are in the air, and face each light along the best axis
    Layers *directions;   // if not null, gets the way to each light, times its brightness

    // Set by samples_close.
    Bounds bounds;
    bool is_flat; // all share the normal of the first, and its plane
    Vec3f normal;
    float dist;
    const uint64_t *pvs; // what their leaves see; null for everything

    SparseSamples sparse; // see sparse_prepare

    // Set by dirt_measure, and null without dirt.
    float *occlusion;
    float *cleanness; // the share of light that the world's dirt rule leaves
};

// Samples from any points: begin with room for so many tiles, add points and leaves, and close.
// A null material is a plain one.
Samples *samples_begin(Arena *arena, const Material *material, int most_tiles);
void samples_close(const Scene *scene, Samples *samples);

// The same, spared a test if they are known to be flat.
void samples_close_known(const Scene *scene, Samples *samples, bool is_surely_flat);

// Makes the next point begin a tile.
static inline void samples_end_tile(Samples *samples) {
    if (samples->tiles[samples->tile_count - 1].count)
        samples->tiles[samples->tile_count++].count = 0;
}

// Returns the point's slot.
static inline int samples_add(Samples *samples, Vec3f point, Vec3f normal, int face) {
    if (samples->tiles[samples->tile_count - 1].count == TILE_POINTS)
        samples_end_tile(samples);
    Tile *tile = &samples->tiles[samples->tile_count - 1];
    const int slot = (samples->tile_count - 1) * TILE_POINTS + tile->count;
    tile_add(tile, point);
    for (int axis = 0; axis < 3; axis++)
        samples->normals[axis][slot] = normal.v[axis];
    samples->faces[slot] = face;
    return slot;
}

// Adds a tile of the points of a grid that have these numbers, if there are any. Returns its first
// slot.
int samples_add_tile(Samples *samples, const SampleGrid *grid, const int *places, int count);

static inline int pieces_of(int length, int longest) {
    return (length + longest - 1) / longest;
}

// A lattice cut into tiles, which are square, or along a narrow one as long as they can be.
typedef struct {
    int width, height, columns, rows, count;
} Tiling;

typedef struct {
    int left, right, top, bottom; // the second of each pair is past the end
} TileSpan;

Tiling tiling_of(int width, int height);
TileSpan tiling_span(Tiling tiling, int tile);

// The points of a grid that some luxel uses, closed. Fills the grid's slots.
Samples *samples_of_grid(Arena *arena, const Scene *scene, SampleGrid *grid);

// For each tile of a grid's samples, those that are buried or had to move more than a luxel.
const uint64_t *samples_occluded(const Scene *scene, const Samples *samples);

// The samples of a grid again, slot for slot, each moved by so many luxels unless a wall is in the
// way. They keep their normals and their dirt. There must be at least one.
Samples *samples_shifted(Arena *arena, const Scene *scene, const Samples *samples, double across,
                         double down);

// One point that looks each way along each axis, closed. Its slots are 0 to 5.
Samples *samples_of_point(Arena *arena, const Scene *scene, Vec3f point);

static inline int samples_size(const Samples *samples) {
    return samples->tile_count * TILE_POINTS;
}

static inline Vec3f sample_point(const Samples *samples, int slot) {
    return tile_point(&samples->tiles[slot / TILE_POINTS], slot % TILE_POINTS);
}

static inline Vec3f sample_normal(const Samples *samples, int slot) {
    return vec3f(samples->normals[0][slot], samples->normals[1][slot], samples->normals[2][slot]);
}

// From a point on a translucent face to its twin behind.
static inline Vec3f step_behind(const Scene *scene, int face) {
    const double depth = scene->options.depth + 2 * scene->rules->samples.lift;
    return vec3_narrow(vec3_scale(scene->faces.at[face].plane.normal, -depth));
}

// layers.c

// Light by style. Start one as `Layers layers = {arena, size}`.
struct Layers {
    Arena *arena;
    int size;
    ARRAY(Layer) list; // in the order of first use
};

static inline Vec3f layer_at(Layer layer, int slot) {
    return vec3f(layer.rgb[0][slot], layer.rgb[1][slot], layer.rgb[2][slot]);
}

static inline void layer_set(Layer layer, int slot, Vec3f light) {
    for (int i = 0; i < 3; i++)
        layer.rgb[i][slot] = light.v[i];
}

static inline int padded_to_8(int size) {
    return (size + 7) & ~7;
}

// A layer whose values are not set. Its arrays run on to a multiple of 8, and a kernel may read
// eight values from any of its own.
Layer layer_new(Arena *arena, int style, int size);

// The layer of a style, added black if there is none.
Layer layers_get(Layers *layers, int style);
Layers layers_copy(Arena *arena, const Layers *layers);

// From the samples' slots to their grid's order, without the light that is too faint to keep.
// The layers are used up.
Layers layers_on_grid(const Scene *scene, const SampleGrid *grid, const Layers *by_slot);

// layers.simd.c

// Blackens the colours that have no channel above `least`.
SIMD_DECLARE(void, layer_drop_faint, (const Layer *layer, int count, float least));

// Holds each value to a range, and then multiplies it. `to` may be `from`.
SIMD_DECLARE(void, layer_clamp,
             (const Layer *from, int count, float least, float most, float factor,
              const Layer *to));

// colour_capped, for each colour.
SIMD_DECLARE(void, layer_cap, (const Layer *layer, int count, float most));

typedef struct {
    float peak;     // of any channel, or 0
    float peak_sum; // of one colour's three
    float total;    // of all channels
} LayerMeasures;

SIMD_DECLARE(LayerMeasures, layer_measure, (const Layer *layer, int count));

// Caps each colour, adds the slack, and truncates it to three bytes. They run on as the layer does.
SIMD_DECLARE(void, layer_truncate,
             (const Layer *layer, int count, float cap, float slack, uint8_t *rgb));

// sparse.c

// Deals the samples of a grid into turns, if luxels have several and take their plain mean.
void sparse_prepare(const Scene *scene, Samples *samples);

// Adds to each sample the value of its luxel, which is by the slots of a turn.
void sparse_spread(const Samples *samples, const float *values, float *results);

// occlusion.c

// How dirt darkens one light.
typedef struct {
    bool applies;
    float scale, gain;           // 0 for the world's
    float off_radius, on_radius; // it grows between these distances from the light, if they differ
} DirtRule;

// Sets the scene's fans, if the options or any light ask for them.
void occlusion_prepare(Scene *scene, const Lights *lights);

// Measures the dirt on a face's samples, if they take any.
void dirt_measure(const Scene *scene, Samples *samples);

// The share of a light that its rule leaves at a sample.
float dirt_cleanness(const RadOptions *options, DirtRule rule, float occlusion, float distance);

// For each slot of a face's samples, the colour that white light is left with.
Layer occlusion_shade(const Scene *scene, const Samples *samples, bool has_ao, bool has_dirt);

// Prints what -aostats asks for, once every face is lit.
void occlusion_report(const Scene *scene);

// occlusion.simd.c

// The direction that `local` has in the frame of each point of a tile.
SIMD_DECLARE(void, aim_fan_ray, (const Tile frames[3], Vec3f local, Tile *ways));

// Adds to each point's sum the lengths of its rays that get as far as `least`.
SIMD_DECLARE(void, add_fan_lengths,
             (const Fan *fan, float (*distances)[TILE_POINTS], float least, float *sums));

// filter.c

typedef struct {
    SampleGrid *grid;
    const float *kernel; // the weights along one axis, over a luxel's samples and the margin
    int width;           // how many they are
    float clamp;         // the option `blur_clamp`
    Simd simd;
    const float *weights; // if walls stop it, those of each luxel's window; see filter.h
} Filter;

// A wall may stand on a face and bury none of its samples, or make one move to its far side.
bool has_wall_between(const Scene *scene, const GridPoint *a, const GridPoint *b);

// Places the grid that a face's luxels need, weighs it, and marks the points that none uses.
const Filter *filter_new(Arena *arena, const Scene *scene, const LitFace *face);

// From a value at each point of the grid to one at each luxel.
Layer filter_layer(Arena *arena, const Filter *filter, Layer sampled);
Layers filter_layers(const Filter *filter, const Layers *sampled);

// The point of the grid at the middle of a luxel.
static inline int filter_centre(const Filter *filter, int s, int t) {
    const SampleGrid *grid = filter->grid;
    const int half = filter->width / 2;
    return (t * grid->density + half) * grid->size[0] + s * grid->density + half;
}
