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

typedef struct {
    NodeArenas arenas;
    const Node *root;
    OpenFaces open;
    const Planes *planes;
    NodeFaces *placed; // by batch of open faces
} FacePlacing;

static void place_batch(void *context, int batch, Worker *worker) {
    const FacePlacing *placing = context;
    const int first = batch * BATCH, count = min_int(BATCH, placing->open.count - first);
    FacePlacer placer = {node_arena(placing->arenas, worker)};
    ARRAY_RESERVE(placer.arena, &placer.faces, count + count / 4);
    for (int i = first; i < first + count; i++) {
        placer.source = placing->open.at[i];
        const CsgFace *face = placer.source.face;
        if (!face_is_stored(face))
            continue;
        placer.normal = placing->planes->at[face->plane].normal;
        const Box near = box_padded(winding_bounds(face->winding), 2 * NEARLY_ON);
        place(&placer, tree_node_holding(placing->root, &near), face->winding, NULL);
    }
    placing->placed[batch] = placer.faces;
}

// A counting sort, which keeps the order of each node's faces.
static FaceBatches batch_by_node(Arena *arena, Arena *scratch, const NodeFaces *placed, int count,
                                 int node_count) {
    int *starts = NEW(scratch, int, node_count), total = 0;
    for (int i = 0; i < count; total += placed[i++].count)
        for (int k = 0; k < placed[i].count; k++)
            starts[placed[i].at[k].node->number]++;
    NodeFace *faces = NEW_RAW(arena, NodeFace, total);
    FaceBatches batches = {0};
    for (int node = 0, first = 0, end = 0; first < total; node++) {
        const int start = end;
        end += starts[node];
        starts[node] = start;
        if (end - first >= BATCH || end == total) {
            ARRAY_PUSH(arena, &batches, (NodeFaces){faces + first, end - first});
            first = end;
        }
    }
    for (int i = 0; i < count; i++)
        for (int k = 0; k < placed[i].count; k++)
            faces[starts[placed[i].at[k].node->number]++] = placed[i].at[k];
    return batches;
}

FaceBatches place_faces(Worker *worker, NodeArenas arenas, Tree tree, TreeSize size, OpenFaces open,
                        const Planes *planes) {
    const int count = batch_count(open.count);
    FacePlacing placing = {arenas, tree.root, open, planes,
                           NEW_RAW(&worker->scratch, NodeFaces, count)};
    parallel_for(worker, count, place_batch, &placing);
    return batch_by_node(node_arena(arenas, worker), &worker->scratch, placing.placed, count,
                         size.nodes);
}
