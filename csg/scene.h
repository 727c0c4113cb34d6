// The map as it will be built: its brushes sorted into models, each knowing what it is.
#pragma once

#include "common/math/plane.h"
#include "csg/game/matter.h"
#include "csg/job.h"

enum { HULL_DRAWN = 1, HULLS_CLIP = (1 << MAX_HULLS) - 2 };

// How far from the origin a brush may lie: node bounds are 16-bit, except in BSP2.
enum { NARROW_REACH = 32767, WIDE_REACH = 131072 };

typedef struct HullShape HullShape;

// What an entity's class and keys say about all of its brushes.
typedef struct {
    bool in_world;
    unsigned hulls; // a bit for each that they may be in
    int matter;     // that replaces their own, or 0
    int detail, clip_detail;
    int chop_down, chop_up; // how many levels they cut down into, or are cut from above
    int priority;           // among faces in one plane
    bool coarser_wins;      // there, before priority is looked at
    bool invisible;
    int two_sided; // -1 leaves it to their matter
    bool keeps_inner_faces;
    bool unlit_liquids;
    int group;                          // an index into the scene's `groups`, or -1
    const HullShape *shapes[MAX_HULLS]; // null for the hull's box
} Treatment;

// A plane that touches a brush, and a point where it does.
typedef struct {
    Plane plane;
    Vec3 near;
    int side; // of the map's brush; -1 for a bevel
} Facet;

typedef ARRAY(Facet) Facets;

// Whether one of them looks this way, to within about the angle at which planes are welded.
static inline bool facets_face(const Facets *facets, Vec3 normal) {
    for (int i = 0; i < facets->count; i++)
        if (vec3_dot(facets->at[i].plane.normal, normal) > 1 - 1e-10)
            return true;
    return false;
}

// A brush as one hull has it. Some of its planes may be redundant.
typedef struct {
    int *planes;
    int count;      // 0 if the brush is not in this hull
    int wall_count; // the first planes are axial, and so lie on its bounds
    Box bounds;
} Solid;

typedef struct {
    const MapBrush *source;
    const Treatment *treatment;
    Nature nature;
    int model;
    unsigned hulls;          // a bit for each that it is in
    int matter, clip_matter; // in hull 0, and in the others
    int rank, clip_rank;     // of those, among the game's `strengths`
    int detail;
    int group;
    bool two_sided;

    Facets facets; // its faces, in the order of solids[0]'s planes, and then its edge bevels
    Solid solids[MAX_HULLS];
} Brush;

typedef struct {
    int entity;
    int first_brush, brush_count;
    Vec3 pivot;
    bool spins;
    Box bounds; // as the BSP stores them
} Model;

typedef struct {
    Entities entities, groups;
    ARRAY(Model) models;
    ARRAY(Brush) brushes; // model by model, each in file order
    const TextureRule *textures;
    PlaneTable planes;
    bool needs_wide_format;
} Scene;

static inline const TextureRule *side_rule(const Scene *scene, const Brush *brush, int side) {
    return &scene->textures[brush->source->sides[side].texture];
}

static inline bool side_is_unexpanded(const Scene *scene, const Brush *brush, int side) {
    return side >= 0 && (brush->nature.flags & BRUSH_UNEXPANDED ||
                         side_rule(scene, brush, side)->flags & SIDE_UNEXPANDED);
}
