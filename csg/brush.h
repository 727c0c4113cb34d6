// The geometry that the passes over brushes share.
#pragma once

#include "csg/csg.h"
#include "csg/extent.h"

// Adds a plane that only touches the brush, unless one of the sides looks the same way.
static inline void add_bevel(Arena *arena, BrushSides *sides, Vec3 normal, Vec3 point) {
    for (int i = 0; i < sides->count; i++)
        if (vec3_dot(sides->at[i].plane.normal, normal) > 1 - 1e-10) // as planes are welded
            return;
    ARRAY_PUSH(arena, sides, (BrushSide){{normal, vec3_dot(normal, point)}, point, -1});
}

static inline bool side_is_unexpanded(const CsgScene *scene, const Brush *brush, int side) {
    return side >= 0 && (brush->textured.flags & BRUSH_UNEXPANDED ||
                         side_rule(scene, brush, side)->flags & SURF_UNEXPANDED);
}

// hullshape.c

bool hull_shape_is_empty(const HullShape *shape); // and so collides with nothing
Box hull_shape_bounds(const HullShape *shape);
// Appends the planes of a brush grown by a shape, apart from its bounding box.
void expand_by_shape(Arena *arena, const CsgScene *scene, const Brush *brush,
                     const HullShape *shape, BrushSides *sides);

// expand.c

// The bounds of all the hulls that a brush will be in, before their planes are welded.
Box brush_reach(const CsgJob *job, const CsgScene *scene, const Brush *brush);

// polyhedron.c

// A face that reaches this far is unbounded. It is well past any brush that a BSP can hold.
#define UNBOUNDED_REACH 524288.0

// A convex volume. Axial planes only narrow a box, whose sides are known without any clipping.
typedef struct {
    const Plane *planes; // facing outwards
    Box box;
    int axial[6]; // the plane on each side of the box, -x +x -y +y -z +z, or -1
    Ints oblique; // the other planes
    bool is_flat; // so is its box, and it has no faces

    // Two buffers, between which a face is clipped to and fro.
    int capacity;
    Vec3 *points[2];
    int *across[2];
    double *heights; // of its points above the plane that clips it
} Polyhedron;

// Valid until the next face is asked for.
typedef struct {
    Winding winding;
    const int *across; // for each point, the plane beyond the edge that starts there, or -1
} PolyhedronFace;

// Which side of a box a normal points out of, or -1 if it is oblique.
static inline int box_side_of_normal(Vec3 normal) {
    static const int low_sides[4] = {0, 2, 4, [OBLIQUE] = -1};
    return low_sides[normal_axis(normal)] | (normal.x + normal.y + normal.z > 0);
}

static inline Vec3 box_side_normal(int side) {
    static const Vec3 normals[6] = {{{-1, 0, 0}}, {{1, 0, 0}},  {{0, -1, 0}},
                                    {{0, 1, 0}},  {{0, 0, -1}}, {{0, 0, 1}}};
    return normals[side];
}

Polyhedron polyhedron_of_planes(Arena *scratch, const Plane *planes, int count);
Polyhedron polyhedron_of_hull(Arena *scratch, const CsgScene *scene, const BrushHull *hull);

// No polygon if the plane is redundant. Of two equal planes, the first has the face.
PolyhedronFace polyhedron_face(Polyhedron *poly, int plane);

// boxtree.c

typedef struct {
    const Extent *boxes;
    int count;
} BoxLevel;

struct BoxTree {
    const int *items;    // the index of each box of the lowest level
    BoxLevel levels[10]; // enough for a billion boxes
    int top;
};

// Empty boxes are left out.
BoxTree box_tree_build(Arena *arena, Worker *worker, const Box *boxes, int count);
// Appends the index of each box that overlaps or touches `box`. For one that is inside out, with
// its corners swapped, these are the boxes that hold it.
void box_tree_find(Arena *arena, const BoxTree *tree, Box box, Ints *found);

// contents.c

// What one brush does to the part of another's face that it covers, in the order in which they are
// best applied.
typedef enum {
    EFFECT_REMOVE,
    EFFECT_HIDE,  // it is not drawn, but still bounds its brush
    EFFECT_MARK,  // it joins the other brush's group
    EFFECT_SPLIT, // it becomes a face of its own
    EFFECT_NONE,
} ClipEffect;

typedef enum {
    CONTACT_INSIDE, // the other brush is on both sides of the face
    CONTACT_FLUSH,  // it has a face in the same plane that looks the same way
    CONTACT_FACING, // it has one that looks the other way
    CONTACT_COUNT,
} FaceContact;

// Sets the ClipEffect for each contact. Both brushes are of one model, in the scene's array.
void effects_on_faces(const CsgJob *job, int hull, const Brush *own, const Brush *other,
                      uint8_t effects[CONTACT_COUNT]);

// The kind of face that a side of a brush makes, once the brush and its entity have had their say.
int side_face_kind(const CsgScene *scene, const Brush *brush, int side);

// carve.c

// A convex part of a face. Most are rectangles along the axes, and those are cut as boxes, with no
// points at all.
typedef struct {
    Extent box;
    Winding winding; // no polygon if the box itself is the fragment
} Fragment;

// A plane that cuts. What lies within `epsilon` of it counts as behind it.
typedef struct {
    Plane plane;
    double epsilon;
} ClipPlane;

// Another brush of the model, whose hull touches the one that is being cut.
typedef struct {
    Extent bounds;
    const Brush *brush;
    const BrushHull *hull;
    uint8_t effects[CONTACT_COUNT];
} BrushNeighbour;

// A neighbour that covers some of a face: the part within its bounds and behind all of its planes.
typedef struct {
    const BrushNeighbour *neighbour;
    ClipEffect effect;
    int first_plane, plane_count;
} Cutter;

// A fragment of a face, and the cutters that it has yet to meet.
typedef struct {
    Fragment fragment;
    const Cutter *cutters, *end;
    CsgFaceKind kind;
    int group;
} PendingFragment;

// What follows from the way that a face looks.
typedef struct {
    Extent epsilons; // of a clip plane on each side of a box
    Extent margins;  // from a fragment's bounds to its reach
    Vec3 normal;
    int box_side; // as box_side_of_normal gives it
} FaceFrame;

// Cuts the faces of one brush in one hull.
typedef struct {
    const CsgJob *job;
    const CsgScene *scene;
    const Brush *brush;
    int hull, detail;
    ARRAY(BrushNeighbour) neighbours;
    Arena *results; // for the points of `faces`
    Arena *scratch; // for all the arrays
    CsgFaces faces; // all that is left so far

    FaceFrame frame; // of the face that is being cut

    // Room to work in, kept from face to face.
    ARRAY(Cutter) cutters;
    ARRAY(Cutter) ordered;
    ARRAY(ClipPlane) planes; // of all the cutters
    ARRAY(ClipPlane) active; // of one cut...
    Windings outside;        // ...and what each of them takes off
    ARRAY(PendingFragment) stack;
} Carver;

// `is_axial` is of its face's plane.
void fragment_set(Fragment *fragment, Winding winding, bool is_axial);

// Appends what is left of a face to the carver's. Give `face` its fragment, kind and group; it is
// used up. If it `steers`, what is buried stays too.
void carve_face(Carver *carver, PendingFragment *face, int plane, int texinfo, bool steers);
