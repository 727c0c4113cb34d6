// Joins the hulls' records into one BSP.
#include "bsp/bsp.h"

static int add_plane(BspAssembly *assembly, BspPlane plane) {
    return stored_plane_number(assembly->arena, &assembly->plane_lookup, &assembly->bsp, plane);
}

static int add_texinfo(BspAssembly *assembly, BspTexinfo texinfo) {
    const Bytes bytes = {(const uint8_t *)&texinfo, sizeof texinfo};
    const uint64_t hash = hash_bytes(0, bytes.data, bytes.size);
    for (HashProbe probe = hash_probe(&assembly->texinfo_lookup, hash); hash_next(&probe);)
        if (bytes_equal(bytes, (Bytes){(const uint8_t *)&assembly->bsp.texinfos.at[probe.index],
                                       bytes.size}))
            return probe.index;
    const int index = ARRAY_PUSH(assembly->arena, &assembly->bsp.texinfos, texinfo);
    hash_insert(assembly->arena, &assembly->texinfo_lookup, hash, index);
    return index;
}

// `before` is the BSP as it was before this model, for its counts.
static void add_tree(BspAssembly *assembly, const Bsp *part, const Bsp *before) {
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

static void add_faces(BspAssembly *assembly, const Bsp *part, const Bsp *before) {
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    for (int i = 0; i < part->faces.count; i++) {
        BspFace face = part->faces.at[i];
        face.plane = bsp->nodes.at[before->nodes.count + face.plane].plane;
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

static void add_model(BspAssembly *assembly, const Bsp *part, Box bounds) {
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
static int add_clip_hull(BspAssembly *assembly, const ClipHull *hull) {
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

void add_clip_hulls(BspAssembly *assembly, const ModelHulls *models, int hull_count) {
    Bsp *bsp = &assembly->bsp;
    int last_head = -1;
    for (int i = 0; i < bsp->models.count; i++)
        for (int hull = 1; hull < hull_count; hull++) {
            const int head = add_clip_hull(assembly, &models[i].hulls[hull].clip);
            bsp->models.at[i].heads[hull] = head;
            last_head = max_int(last_head, head);
        }
    // GoldSrc takes a hull whose head is the last clipnode to be empty.
    if (last_head >= 0 && last_head == bsp->clipnodes.count - 1)
        ARRAY_PUSH(assembly->arena, &bsp->clipnodes, bsp->clipnodes.at[last_head]);
}

typedef struct {
    const CsgFile *csg;
    const Bsp *bsp;
    const BspTexinfo **settled; // by face; null if its texinfo stays as csg gave it
} Settling;

static void settle_face(void *context, int i, Worker *worker) {
    const Settling *settling = context;
    const Bsp *bsp = settling->bsp;
    BspTexinfo texinfo = settling->csg->texinfos.at[bsp->faces.at[i].texinfo];
    settling->settled[i] = settle_extents(bsp, &bsp->faces.at[i], &texinfo)
                               ? COPY(&worker->arena, BspTexinfo, &texinfo, 1)
                               : NULL;
}

// Faces come with csg's numbers for their texinfos.
static void add_texinfos(BspAssembly *assembly, Worker *worker, const CsgFile *csg) {
    Bsp *bsp = &assembly->bsp;
    Settling settling = {csg, bsp, NEW_RAW(&worker->scratch, const BspTexinfo *, bsp->faces.count)};
    parallel_for_batched(worker, bsp->faces.count, BATCH, settle_face, &settling);
    int *numbers = NEW(&worker->scratch, int, csg->texinfos.count); // plus one
    for (int i = 0; i < bsp->faces.count; i++) {
        const int old = bsp->faces.at[i].texinfo;
        if (!settling.settled[i] && !numbers[old])
            numbers[old] = 1 + add_texinfo(assembly, csg->texinfos.at[old]);
        bsp->faces.at[i].texinfo =
            settling.settled[i] ? add_texinfo(assembly, *settling.settled[i]) : numbers[old] - 1;
    }
}

// Gives each array its full size at once, as growing would copy it time and again.
static void make_room(BspAssembly *assembly, const ModelHulls *models, int count) {
    int nodes = 0, leaves = 1, marks = 0, faces = 0, surfedges = 0, edges = 1, vertices = 0;
    for (int i = 0; i < count; i++) {
        const Bsp *part = &models[i].hulls[DRAW_HULL].draw.records;
        nodes += part->nodes.count;
        leaves += part->leaves.count;
        marks += part->marks.count;
        faces += part->faces.count;
        surfedges += part->surfedges.count;
        edges += part->edges.count;
        vertices += part->vertices.count;
    }
    Arena *arena = assembly->arena;
    Bsp *bsp = &assembly->bsp;
    ARRAY_RESERVE(arena, &bsp->nodes, nodes);
    ARRAY_RESERVE(arena, &bsp->leaves, leaves);
    ARRAY_RESERVE(arena, &bsp->marks, marks);
    ARRAY_RESERVE(arena, &bsp->faces, faces);
    ARRAY_RESERVE(arena, &assembly->face_groups, faces);
    ARRAY_RESERVE(arena, &bsp->surfedges, surfedges);
    ARRAY_RESERVE(arena, &bsp->edges, edges);
    ARRAY_RESERVE(arena, &bsp->vertices, vertices);
}

BspAssembly assemble_draw_hulls(Worker *worker, const Game *game, const CsgFile *csg,
                                const ModelHulls *models) {
    Arena *arena = &worker->arena;
    BspAssembly assembly = {arena};
    make_room(&assembly, models, csg->models.count);
    Bsp *bsp = &assembly.bsp;
    bsp->format = game->format;
    bsp->entities = entities_write(arena, &csg->entities);
    bsp->texture_lump = csg->texture_lump;
    bsp->textures = csg->textures;
    for (int i = 0; i < csg->bspx.count; i++)
        ARRAY_PUSH(arena, &bsp->bspx, csg->bspx.at[i]);
    ARRAY_PUSH(arena, &bsp->leaves, (BspLeaf){CONTENTS_SOLID, -1});
    ARRAY_PUSH(arena, &bsp->edges, (BspEdge){{0, 0}});

    // Faces hold a plane's number in 16 bits, and clipnodes in 32, so the faces' planes go first.
    for (int i = 0; i < csg->models.count; i++) {
        const DrawHull *drawn = &models[i].hulls[DRAW_HULL].draw;
        add_model(&assembly, &drawn->records, csg->models.at[i].bounds);
        for (int k = 0; k < drawn->face_groups.count; k++)
            ARRAY_PUSH(arena, &assembly.face_groups, drawn->face_groups.at[k]);
    }
    add_texinfos(&assembly, worker, csg);
    return assembly;
}
