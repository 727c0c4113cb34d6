// Cuts the faces of one solid by the brushes that reach them.
#pragma once

#include "common/format/csgfile.h"
#include "csg/brush/effect.h"
#include "csg/brush/patch.h"

typedef struct {
    Box bounds; // of its solid
    const Brush *brush;
} Neighbour;

// A neighbour that covers some of a face: the part within its bounds and behind all of its blades.
typedef struct {
    const Neighbour *neighbour;
    Effect effect;
    int first_blade, blade_count;
} Cutter;

// A piece of a face, and the cutters that it has yet to meet.
typedef struct {
    Patch patch;
    CsgFaceKind kind;
    int group;
    const Cutter *const *cutters;
    int count;
} Piece;

typedef struct {
    const Job *job;
    const Scene *scene;
    const Brush *brush;
    int hull;
    ARRAY(Neighbour) neighbours; // the other brushes of its model that its solid touches
    Arena *results;              // for the points of `faces`
    CsgFaces faces;              // all that is left so far

    // Kept from face to face. Like the other arrays, they are in the bench's scratch.
    Bench bench;
    ARRAY(Cutter) cutters;
    ARRAY(Blade) blades;
    ARRAY(Piece) pending;
} Carver;

// Appends what is left of a face, whose shape is the patch, to the carver's. If it `steers`, what
// is buried stays too.
void carve_face(Carver *carver, const Patch *patch, CsgFace face, bool steers);
