// The faces that a model stores: placed on its nodes, merged, and cut to size.
#pragma once

#include "bsp/settings.h"
#include "bsp/tree/facets.h"

typedef struct {
    Winding winding;
    const Node *node;
    const CsgFace *source; // for its texinfo, group and kind
    int contents;          // of the space that it looks into
    int side;              // 1 if it looks to the back of its node
    int first_leaf, leaf_count;
} Face;

typedef ARRAY(Face) Faces;

static inline Vec3 face_normal(const Face *face) {
    return face->side ? vec3_neg(face->node->plane.normal) : face->node->plane.normal;
}

// No engine could light more, and a texture scaled down by mistake could ask for billions.
enum { MAX_MODEL_FACES = 1 << 20 };

// The tree's nodes must be numbered, and the faces come in that order. If there would be more than
// MAX_MODEL_FACES, there are none, and `*culprit` is set to the face that needs the most.
Faces faces_make(Arena *arena, Tree tree, SeenFaces seen, const CsgFile *csg,
                 const Settings *settings, const CsgFace **culprit);
