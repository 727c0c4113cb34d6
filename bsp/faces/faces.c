#include "bsp/faces/faces.h"

#include "bsp/faces/merge.h"
#include "bsp/faces/subdivide.h"
#include "bsp/tolerances.h"

// Where the tree lost a face's own node within the skin, one this near will do.
#define NEARLY_ON (2 * SKIN + ON_PLANE)

// A sliver lies on every plane that runs along it, but belongs only on one that faces its way.
#define PARALLEL 0.999

typedef struct {
    Arena *arena;
    Faces faces;
    SeenFace seen;
    Vec3 normal;
} Placer;

static void put_on(Placer *placer, const Node *node, Winding winding) {
    const Face face = {winding, node, placer->seen.face, placer->seen.contents,
                       vec3_dot(node->plane.normal, placer->normal) < 0};
    ARRAY_PUSH(placer->arena, &placer->faces, face);
}

// Cuts a face as the tree cut its facet, down to the nodes of its plane.
static void place(Placer *placer, const Node *node, Winding winding, const Node *nearest) {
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

// Faces that compare equal may be merged.
static int compare_faces(const void *a, const void *b, const void *context) {
    (void)context;
    const Face *first = a, *second = b;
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

static void merge_faces(Arena *arena, Faces *faces) {
    Winding *alike = NEW_RAW(arena, Winding, faces->count);
    int kept = 0;
    for (int next = 0; next < faces->count;) {
        Face face = faces->at[next];
        int count = 0;
        while (next < faces->count && !compare_faces(&face, &faces->at[next], NULL))
            alike[count++] = faces->at[next++].winding;
        count = merge_windings(arena, alike, count, face_normal(&face));
        for (int i = 0; i < count; i++) {
            face.winding = alike[i];
            faces->at[kept++] = face;
        }
    }
    faces->count = kept;
}

// The face that would be cut into the most parts, if all together would be too many.
static const CsgFace *find_excess(Faces faces, const CsgFile *csg, int size) {
    double total = 0, most = 0;
    const CsgFace *worst = NULL;
    for (int i = 0; i < faces.count; i++) {
        const BspTexinfo *texinfo = &csg->texinfos.at[faces.at[i].source->texinfo];
        const double parts =
            subdivide_estimate(faces.at[i].winding, texinfo, subdivide_steps(size, texinfo));
        total += parts;
        if (parts > most) {
            most = parts;
            worst = faces.at[i].source;
        }
    }
    return total > MAX_MODEL_FACES ? worst : NULL;
}

static Faces subdivide_faces(Arena *arena, Faces faces, const CsgFile *csg, int size) {
    Faces result = {0};
    Windings parts = {0};
    ARRAY_RESERVE(arena, &result, faces.count + faces.count / 2);
    for (int i = 0; i < faces.count; i++) {
        Face face = faces.at[i];
        const BspTexinfo *texinfo = &csg->texinfos.at[face.source->texinfo];
        parts.count = 0;
        subdivide(arena, face.winding, texinfo, subdivide_steps(size, texinfo), &parts);
        for (int k = 0; k < parts.count; k++) {
            face.winding = parts.at[k];
            ARRAY_PUSH(arena, &result, face);
        }
    }
    return result;
}

Faces faces_make(Arena *arena, Tree tree, SeenFaces seen, const CsgFile *csg,
                 const Settings *settings, const CsgFace **culprit) {
    Placer placer = {.arena = arena};
    ARRAY_RESERVE(arena, &placer.faces, seen.count + seen.count / 2);
    for (int i = 0; i < seen.count; i++) {
        placer.seen = seen.at[i];
        placer.normal = csg->planes.at[placer.seen.face->plane].normal;
        if (face_is_stored(placer.seen.face))
            place(&placer, tree.root, placer.seen.face->winding, NULL);
    }
    Faces faces = placer.faces;
    const ArenaMark mark = arena_mark(arena);
    sort_stable(arena, faces.at, faces.count, sizeof(Face), compare_faces, NULL);
    arena_release(arena, mark);
    if (!settings->no_merge)
        merge_faces(arena, &faces);
    *culprit = find_excess(faces, csg, settings->subdivide);
    return *culprit ? (Faces){0} : subdivide_faces(arena, faces, csg, settings->subdivide);
}
