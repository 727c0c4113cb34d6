// Puts each face on the node whose plane it lies in, cut as the nodes above cut it. An engine draws
// a face when its walk of the tree comes to that node, which sorts the faces by distance.
#include "bsp/bsp.h"

// A sliver lies on every plane that runs along it, but belongs only on one that faces its way.
#define PARALLEL 0.999

typedef struct {
    Arena *arena;
    NodeFaces faces;
    OpenFace source;
    Vec3 normal;
} FacePlacer;

static void put_on(FacePlacer *placer, const Node *node, Winding winding) {
    const NodeFace face = {winding, node, placer->source.face, placer->source.contents,
                           vec3_dot(node->plane.normal, placer->normal) < 0};
    ARRAY_PUSH(placer->arena, &placer->faces, face);
}

// Cuts a face as the partition cut it, down to the nodes of its plane.
static void place(FacePlacer *placer, const Node *node, Winding winding, const Node *nearest) {
    while (!node_is_leaf(node)) {
        const HeightRange heights = node_heights(node, winding);
        const Side side = heights_side(heights, ON_PLANE);
        if (heights_side(heights, NEARLY_ON) == SIDE_ON &&
            fabs(vec3_dot(node->plane.normal, placer->normal)) > PARALLEL) {
            nearest = node;
            // Just behind this plane, the face's own node would have only skin before it.
            if (side == (vec3_dot(node->plane.normal, placer->normal) > 0 ? SIDE_BACK : SIDE_FRONT))
                break;
        }
        if (side == SIDE_ON)
            break;
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(placer->arena, winding, &node->plane, ON_PLANE, &front, &winding);
            place(placer, node->children[0], front, nearest);
        }
        node = node->children[side != SIDE_FRONT];
    }
    if (nearest)
        put_on(placer, nearest, winding);
}

int compare_faces(const void *a, const void *b, const void *context) {
    (void)context;
    const NodeFace *first = a, *second = b;
    if (first->node != second->node)
        return COMPARE(first->node->number, second->node->number);
    const int keys[][2] = {
        {first->side, second->side},
        {first->source->texinfo, second->source->texinfo},
        {first->contents, second->contents},
        {first->source->group, second->source->group},
        {(int)first->source->kind, (int)second->source->kind},
    };
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

NodeFaces place_faces(Arena *arena, Tree tree, OpenFaces open, const Planes *planes) {
    FacePlacer placer = {.arena = arena};
    ARRAY_RESERVE(arena, &placer.faces, open.count + open.count / 2);
    for (int i = 0; i < open.count; i++) {
        placer.source = open.at[i];
        placer.normal = planes->at[placer.source.face->plane].normal;
        if (face_is_stored(placer.source.face))
            place(&placer, tree.root, placer.source.face->winding, NULL);
    }
    NodeFaces faces = placer.faces;
    const ArenaMark mark = arena_mark(arena);
    sort_stable(arena, faces.at, faces.count, sizeof(NodeFace), compare_faces, NULL);
    arena_release(arena, mark);
    return faces;
}
