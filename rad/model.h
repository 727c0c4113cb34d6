// What a game is to rad: a row of rules, and code to read its keys and apply its curve.
#pragma once

#include "rad/colour.h"
#include "rad/options.h"

typedef struct Scene Scene;
typedef struct Material Material;
typedef struct Lights Lights;
typedef struct Lightmap Lightmap;

// Linear light of one style at each of a face's samples or luxels.
typedef struct {
    int style;
    float *rgb[3];
} Layer;

// How normals run between the corners: straight across, or back to the face's own at its centre.
typedef enum { BLEND_CORNERS, BLEND_TO_CENTRE } NormalBlend;

typedef struct {
    double lift;  // units that samples stand off the face
    double inset; // luxels that they keep from an edge with no smooth neighbour
    NormalBlend normals;
    bool smooths_past_square; // an angle over 90 degrees is obeyed
} SampleRules;

typedef enum {
    SHADOWS_FROM_CONTENTS, // wherever the world's contents change, drawn or not
    SHADOWS_FROM_FACES,    // so light passes through skip brushes and into liquids
} ShadowSource;

// How the directions of a wide sun are spread.
typedef enum { PENUMBRA_SPIRAL, PENUMBRA_LATTICE } PenumbraPattern;

typedef enum {
    BOUNCE_RADIOSITY,     // rays between patches; it needs the filter before the curve
    BOUNCE_FACE_EMITTERS, // each face shines from its centre
} BounceMethod;

typedef struct {
    bool stops_at_walls; // it leaves out samples that had to move; it needs an odd density
    bool follows_curve;  // it averages the curve's results, and not linear light
} FilterRules;

// Which styles a face keeps when it has too many.
typedef enum { RANK_BY_PEAK, RANK_BY_MEAN } StyleRank;

typedef struct {
    StyleRank rank;
    bool stores_rise;         // a style holds how far it raises style 0's byte
    bool ignores_switches;    // styled light passes a switchable shadow, where it would be lost
    bool black_has_an_offset; // a face without any style has the offset 0, and not -1
} StyleRules;

typedef struct {
    SampleRules samples;
    ShadowSource shadows;
    PenumbraPattern penumbra;
    BounceMethod bounce;
    FilterRules filter;
    StyleRules styles;
    bool clips_by_hue; // light past 255 is dimmed in all its channels alike

    // The game's keys, in the order of the calls.
    void (*read_options)(Scene *scene);  // the flags, and the keys that stand for flags
    void (*read_entities)(Scene *scene); // where models stand, and any edit to the entities
    void (*read_faces)(Scene *scene);    // the materials, and what casts shadows
    void (*read_lights)(Scene *scene, Lights *lights);

    // The curve: turns `count` values of linear light, none negative, into the scale of bytes.
    void (*tone)(const Scene *scene, const Material *material, Layer light, int count);
    // By how many bytes a grey rises for each unit of light. Only radiosity asks. With no material,
    // the curve has no floor.
    float (*tone_slope)(const Scene *scene, const Material *material, float brightness);

    // Judges the finished lightmaps, and may change them before they are stored.
    void (*finish)(Scene *scene, const Lights *lights, Lightmap *lightmaps);
} LightModel;

extern const LightModel halflife_model, quake_model;
