#include "bsp/assemble.h"

typedef struct {
    Arena *arena;
    const CsgFile *csg;
    Bsp bsp;
    HashTable plane_lookup;
    int *texinfo_numbers; // by csg's number: the BSP's plus one, or 0 while unused
} Assembly;

static int add_plane(Assembly *assembly, BspPlane plane) {
    return stored_plane_number(assembly->arena, &assembly->plane_lookup, &assembly->bsp, plane);
}

static int add_texinfo(Assembly *assembly, int index) {
    int *number = &assembly->texinfo_numbers[index];
    if (!*number)
        *number = 1 + ARRAY_PUSH(assembly->arena, &assembly->bsp.texinfos,
                                 assembly->csg->texinfos.at[index]);
    return *number - 1;
}

// `before` is the BSP as it was before this model, for its counts.
static void add_tree(Assembly *assembly, const Bsp *part, const Bsp *before) {
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    for (int i = 0; i < part->nodes.count; i++) {
        BspNode node = part->nodes.at[i];
        node.plane = add_plane(assembly, part->planes.at[i]);
        node.first_face += before->faces.count;
        for (int k = 0; k < 2; k++)
            if (node.children[k] >= 0)
                node.children[k] += before->nodes.count;
            else if (node.children[k] != -1)
                node.children[k] -= before->leaves.count - 1;
        ARRAY_PUSH(arena, &bsp->nodes, node);
    }
    for (int i = 0; i < part->leaves.count; i++) {
        BspLeaf leaf = part->leaves.at[i];
        leaf.first_mark += before->marks.count;
        ARRAY_PUSH(arena, &bsp->leaves, leaf);
    }
    for (int i = 0; i < part->marks.count; i++)
        ARRAY_PUSH(arena, &bsp->marks, part->marks.at[i] + before->faces.count);
}

static void add_faces(Assembly *assembly, const Bsp *part, const Bsp *before) {
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    for (int i = 0; i < part->faces.count; i++) {
        BspFace face = part->faces.at[i];
        face.plane = bsp->nodes.at[before->nodes.count + face.plane].plane;
        face.texinfo = add_texinfo(assembly, face.texinfo);
        face.first_edge += before->surfedges.count;
        ARRAY_PUSH(arena, &bsp->faces, face);
    }
    const int edge_offset = before->edges.count - 1, vertex_offset = before->vertices.count;
    for (int i = 0; i < part->surfedges.count; i++) {
        const int edge = part->surfedges.at[i];
        ARRAY_PUSH(arena, &bsp->surfedges, edge < 0 ? edge - edge_offset : edge + edge_offset);
    }
    for (int i = 0; i < part->edges.count; i++) {
        const int32_t *ends = part->edges.at[i].vertices;
        ARRAY_PUSH(arena, &bsp->edges,
                   (BspEdge){{ends[0] + vertex_offset, ends[1] + vertex_offset}});
    }
    for (int i = 0; i < part->vertices.count; i++)
        ARRAY_PUSH(arena, &bsp->vertices, part->vertices.at[i]);
}

static void add_model(Assembly *assembly, const Bsp *part, Box bounds) {
    const Bsp before = assembly->bsp;
    add_tree(assembly, part, &before);
    add_faces(assembly, part, &before);
    const BspModel model = {.mins = vec3_narrow(bounds.mins),
                            .maxs = vec3_narrow(bounds.maxs),
                            .heads = {before.nodes.count},
                            .visleafs = part->leaves.count,
                            .first_face = before.faces.count,
                            .face_count = part->faces.count};
    ARRAY_PUSH(assembly->arena, &assembly->bsp.models, model);
}

// Writes the clipnodes in reverse, as engines allow none before its hull's head. Returns the head.
static int add_clip_hull(Assembly *assembly, const ClipHull *hull) {
    const int last = assembly->bsp.clipnodes.count + hull->count - 1;
    for (int i = hull->count - 1; i >= 0; i--) {
        BspClipnode node = hull->nodes[i];
        node.plane = add_plane(assembly, hull->planes[i]);
        for (int k = 0; k < 2; k++)
            if (node.children[k] >= 0)
                node.children[k] = last - node.children[k];
        ARRAY_PUSH(assembly->arena, &assembly->bsp.clipnodes, node);
    }
    return hull->root < 0 ? hull->root : last - hull->root;
}

static void add_clip_hulls(Assembly *assembly, const Hulls *hulls, int hull_count) {
    Bsp *bsp = &assembly->bsp;
    int last_head = -1;
    for (int i = 0; i < hulls->model_count; i++)
        for (int hull = 1; hull < hull_count; hull++) {
            const int head = add_clip_hull(assembly, &hulls->models[i].clips[hull]);
            bsp->models.at[i].heads[hull] = head;
            last_head = max_int(last_head, head);
        }
    // GoldSrc takes a hull whose head is the last clipnode to be empty.
    if (last_head >= 0 && last_head == bsp->clipnodes.count - 1)
        ARRAY_PUSH(assembly->arena, &bsp->clipnodes, bsp->clipnodes.at[last_head]);
}

Bsp assemble_bsp(Arena *arena, const Game *game, const CsgFile *csg, const Hulls *hulls,
                 Ints *face_groups) {
    Assembly assembly = {arena, csg, .texinfo_numbers = NEW(arena, int, csg->texinfos.count)};
    Bsp *bsp = &assembly.bsp;
    bsp->format = game->format;
    bsp->entities = entities_write(arena, &csg->entities);
    bsp->texture_lump = csg->texture_lump;
    for (int i = 0; i < csg->bspx.count; i++)
        ARRAY_PUSH(arena, &bsp->bspx, csg->bspx.at[i]);
    ARRAY_PUSH(arena, &bsp->leaves, (BspLeaf){CONTENTS_SOLID, -1});
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{0, 0}});

    // Faces hold a plane's number in 16 bits, and clipnodes in 32, so the faces' planes go first.
    for (int i = 0; i < hulls->model_count; i++) {
        const Shape *shape = &hulls->models[i].shape;
        add_model(&assembly, &shape->records, csg->models.at[i].bounds);
        for (int k = 0; k < shape->face_groups.count; k++)
            ARRAY_PUSH(arena, face_groups, shape->face_groups.at[k]);
    }
    add_clip_hulls(&assembly, hulls, game->hull_count);
    return assembly.bsp;
}
