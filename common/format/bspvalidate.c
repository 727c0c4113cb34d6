// A BSP's invariants, as code. Each check returns null, or what is wrong with one record.
//
// Released maps hold garbage wherever no engine looks, since their compilers left memory as they
// found it. That is blanked, so that later code may trust every record, and is no fault.
#include "common/format/bspfile.h"

enum {
    MAX_TREE_DEPTH = 4096, // real trees are under 200 deep; this keeps recursion on the stack
    MAX_FACE_EDGES = 4096,
    // How often, on average, a record may be shared by the ranges that refer to it.
    MAX_EDGE_SHARING = 4,
    MAX_MARK_SHARING = 64,
    LOWEST_CONTENTS = -64, // mods add contents of their own
    // An engine that reads a lightmap this near its lump is still inside its own memory.
    LIGHTMAP_OVERRUN = 4 << 20,
};

typedef struct {
    Bsp *bsp;
    bool *blanked;          // for each lump
    bool *used[LUMP_COUNT]; // which records an engine may reach; null if it loads them all
    int *node_owner;        // the model that reached each node, plus one
    int *leaf_parents;      // in the world's tree
    int *clip_height;       // 0 until visited, -1 while being visited
    int64_t face_edges; // totals, since ranges that overlap could multiply the work of every pass
    int64_t leaf_marks;
} Checker;

static bool is_range(int64_t first, int64_t length, int count) {
    return length == 0 || (first >= 0 && length > 0 && first + length <= count);
}

static bool is_point(Vec3f point) {
    return fabsf(point.x) < MAX_BSP_COORDINATE && fabsf(point.y) < MAX_BSP_COORDINATE &&
           fabsf(point.z) < MAX_BSP_COORDINATE;
}

static bool is_contents(int value) {
    return value < 0 && value >= LOWEST_CONTENTS;
}

static const char *check_plane(Checker *checker, int index) {
    const BspPlane *plane = &checker->bsp->planes.at[index];
    if (!(fabsf(vec3f_length(plane->normal) - 1) < 0.1f) ||
        !(fabsf(plane->dist) < MAX_BSP_COORDINATE))
        return "is not a plane";
    return NULL;
}

static const char *check_vertex(Checker *checker, int index) {
    return is_point(checker->bsp->vertices.at[index]) ? NULL : "is not a finite point";
}

static const char *check_texinfo(Checker *checker, int index) {
    BspTexinfo *texinfo = &checker->bsp->texinfos.at[index];
    for (int i = 0; i < 8; i++) {
        if (fabsf(texinfo->axes[i / 4][i % 4]) < 1e15f)
            continue;
        if (!(texinfo->flags & TEX_SPECIAL)) // or else no extent is tested
            return "has an axis that is not finite";
        texinfo->axes[i / 4][i % 4] = 0;
        checker->blanked[LUMP_TEXINFO] = true;
    }
    const int textures = checker->bsp->textures.count;
    return !textures || is_index(texinfo->texture, textures) ? NULL : "names no texture";
}

static const char *check_edge(Checker *checker, int index) {
    const Bsp *bsp = checker->bsp;
    const int32_t *ends = bsp->edges.at[index].vertices;
    const bool dummy = index == 0 && !bsp->surfedges.count;
    const bool sound =
        is_index(ends[0], bsp->vertices.count) && is_index(ends[1], bsp->vertices.count);
    return dummy || sound ? NULL : "names no vertex";
}

static const char *check_surfedge(Checker *checker, int index) {
    const int64_t edge = checker->bsp->surfedges.at[index];
    return is_index(edge < 0 ? -edge : edge, checker->bsp->edges.count) ? NULL : "names no edge";
}

static const char *check_face(Checker *checker, int index) {
    const Bsp *bsp = checker->bsp;
    BspFace *face = &bsp->faces.at[index];
    checker->face_edges += face->edge_count;
    if (!is_index(face->plane, bsp->planes.count))
        return "names no plane";
    if (!is_index(face->texinfo, bsp->texinfos.count))
        return "names no texinfo";
    if (!is_range(face->first_edge, face->edge_count, bsp->surfedges.count) ||
        face->edge_count > MAX_FACE_EDGES ||
        checker->face_edges > MAX_EDGE_SHARING * (int64_t)bsp->surfedges.count)
        return "has edges outside the surfedges lump";
    const bool lit = bsp->lighting.size && face->light_offset != -1 && face->styles[0] != NO_STYLE;
    if (!lit || bytes_hold(bsp->lighting, face->light_offset, 0))
        return NULL;
    if (face->light_offset < -LIGHTMAP_OVERRUN ||
        face->light_offset > (int64_t)bsp->lighting.size + LIGHTMAP_OVERRUN)
        return "has its lightmap outside the lighting lump";
    face->light_offset = -1;
    checker->blanked[LUMP_FACES] = true;
    return NULL;
}

static const char *check_mark(Checker *checker, int index) {
    return is_index(checker->bsp->marks.at[index], checker->bsp->faces.count) ? NULL
                                                                              : "names no face";
}

static const char *check_leaf(Checker *checker, int index) {
    const Bsp *bsp = checker->bsp;
    BspLeaf *leaf = &bsp->leaves.at[index];
    if (!is_contents(leaf->contents))
        return "has unknown contents";
    if (!is_range(leaf->first_mark, leaf->mark_count, bsp->marks.count) ||
        checker->leaf_marks + leaf->mark_count > MAX_MARK_SHARING * (int64_t)bsp->marks.count)
        return "has faces outside the marksurfaces lump";
    checker->leaf_marks += leaf->mark_count;
    if (index && bsp->visibility.size && leaf->vis_offset != -1 &&
        !bytes_hold(bsp->visibility, leaf->vis_offset, 0)) {
        if (index <= bsp->models.at[0].visleafs)
            return "has its row outside the visibility lump";
        leaf->vis_offset = -1; // no eye is ever in a leaf of a brush entity
        checker->blanked[LUMP_LEAVES] = true;
    }
    return isfinite(vec3f_dot(leaf->mins, leaf->maxs)) ? NULL : "has bounds that are not finite";
}

static const char *check_node(Checker *checker, int index) {
    const Bsp *bsp = checker->bsp;
    const BspNode *node = &bsp->nodes.at[index];
    if (!is_index(node->plane, bsp->planes.count))
        return "names no plane";
    for (int side = 0; side < 2; side++)
        if (node->children[side] >= bsp->nodes.count ||
            -1 - node->children[side] >= bsp->leaves.count)
            return "has a child that does not exist";
    if (!is_range(node->first_face, node->face_count, bsp->faces.count))
        return "has faces outside the faces lump";
    return isfinite(vec3f_dot(node->mins, node->maxs)) ? NULL : "has bounds that are not finite";
}

static const char *check_clipnode(Checker *checker, int index) {
    const BspClipnode *node = &checker->bsp->clipnodes.at[index];
    if (!is_index(node->plane, checker->bsp->planes.count))
        return "names no plane";
    for (int side = 0; side < 2; side++)
        if (!is_index(node->children[side], checker->bsp->clipnodes.count) &&
            !is_contents(node->children[side]))
            return "has a child that does not exist";
    return NULL;
}

static const char *check_model(Checker *checker, int index) {
    const Bsp *bsp = checker->bsp;
    BspModel *model = &bsp->models.at[index];
    if (!is_point(model->origin)) { // the entity's key gives it
        model->origin = (Vec3f){{0, 0, 0}};
        checker->blanked[LUMP_MODELS] = true;
    }
    if (!is_index(model->heads[0], bsp->nodes.count) &&
        !(index && is_index(-1 - (int64_t)model->heads[0], bsp->leaves.count)))
        return "has a head node that does not exist";
    // Compilers give a hull that they did not build the head 0, or the next unused number.
    for (int hull = 1; hull < bsp->format->hull_count; hull++)
        if (!is_index(model->heads[hull], bsp->clipnodes.count + 1) &&
            !is_contents(model->heads[hull]))
            return "has a head clipnode that does not exist";
    if (!is_range(model->first_face, model->face_count, bsp->faces.count))
        return "has faces outside the faces lump";
    if (!index && !is_index(model->visleafs, bsp->leaves.count))
        return "counts more leaves than there are";
    return isfinite(vec3f_dot(model->mins, model->maxs)) ? NULL : "has bounds that are not finite";
}

static const char *check_subtree(Checker *checker, int model, int child, int depth) {
    const Bsp *bsp = checker->bsp;
    if (child < 0) {
        const int leaf = -1 - child;
        if (model || !leaf || bsp->leaves.at[leaf].contents == CONTENTS_SOLID)
            return NULL;
        if (leaf > bsp->models.at[0].visleafs)
            return "reaches a leaf beyond the count in the models lump";
        return checker->leaf_parents[leaf]++ ? "reaches a leaf twice" : NULL;
    }
    if (checker->node_owner[child] == model + 1)
        return "has a cycle";
    if (depth > MAX_TREE_DEPTH)
        return "is too deep";
    if (checker->node_owner[child]) // two models may be one
        return depth ? "runs into another model's" : NULL;
    checker->node_owner[child] = model + 1;
    const char *fault = check_subtree(checker, model, bsp->nodes.at[child].children[0], depth + 1);
    return fault ? fault
                 : check_subtree(checker, model, bsp->nodes.at[child].children[1], depth + 1);
}

static const char *check_tree(Checker *checker, int model) {
    return check_subtree(checker, model, checker->bsp->models.at[model].heads[0], 0);
}

// Subtrees may be shared here. A cycle is as high as can be.
static int clip_height(Checker *checker, int child, int depth) {
    if (child < 0)
        return 0;
    int *height = &checker->clip_height[child];
    if (*height < 0 || depth > MAX_TREE_DEPTH)
        return MAX_TREE_DEPTH;
    if (!*height) {
        *height = -1;
        const int32_t *children = checker->bsp->clipnodes.at[child].children;
        const int front = clip_height(checker, children[0], depth + 1);
        *height = 1 + max_int(front, clip_height(checker, children[1], depth + 1));
    }
    return *height;
}

static const char *check_hull(Checker *checker, int index) {
    return clip_height(checker, index, 0) > MAX_TREE_DEPTH ? "leads to a cycle" : NULL;
}

// A run may pass the row's end, as in files from id's own tools. A row that passes the lump's
// end tells nothing, so its leaf is taken to see all.
static const char *check_row(Checker *checker, int leaf) {
    const Bsp *bsp = checker->bsp;
    const int visleafs = bsp->models.at[0].visleafs;
    if (!leaf || leaf > visleafs || !bsp->visibility.size || bsp->leaves.at[leaf].vis_offset < 0)
        return NULL;
    size_t at = (size_t)bsp->leaves.at[leaf].vis_offset;
    for (int filled = 0; filled < (visleafs + 7) / 8;) {
        if (at >= bsp->visibility.size ||
            (!bsp->visibility.data[at] && at + 1 == bsp->visibility.size)) {
            if (!filled)
                return "runs past the end";
            bsp->leaves.at[leaf].vis_offset = -1;
            checker->blanked[LUMP_LEAVES] = true;
            break;
        }
        const int run = bsp->visibility.data[at++] ? 1 : bsp->visibility.data[at++];
        if (!run)
            return "has a run of no length";
        filled += run;
    }
    return NULL;
}

// True if the record exists and was not yet known to be used.
static bool reach(Checker *checker, Lump lump, int64_t index, int count) {
    if (!is_index(index, count) || checker->used[lump][index])
        return false;
    return checker->used[lump][index] = true;
}

static void reach_nodes(Checker *checker, int child, int depth) {
    const Bsp *bsp = checker->bsp;
    if (child < 0 && child != -1) // leaf 0 is only ever known by its number
        reach(checker, LUMP_LEAVES, -1 - (int64_t)child, bsp->leaves.count);
    if (depth > MAX_TREE_DEPTH + 1 || !reach(checker, LUMP_NODES, child, bsp->nodes.count))
        return;
    reach(checker, LUMP_PLANES, bsp->nodes.at[child].plane, bsp->planes.count);
    for (int side = 0; side < 2; side++)
        reach_nodes(checker, bsp->nodes.at[child].children[side], depth + 1);
}

static void reach_clipnodes(Checker *checker, int child, int depth) {
    const Bsp *bsp = checker->bsp;
    if (depth > MAX_TREE_DEPTH + 1 || !reach(checker, LUMP_CLIPNODES, child, bsp->clipnodes.count))
        return;
    reach(checker, LUMP_PLANES, bsp->clipnodes.at[child].plane, bsp->planes.count);
    for (int side = 0; side < 2; side++)
        reach_clipnodes(checker, bsp->clipnodes.at[child].children[side], depth + 1);
}

static void reach_face(Checker *checker, const BspFace *face) {
    const Bsp *bsp = checker->bsp;
    reach(checker, LUMP_PLANES, face->plane, bsp->planes.count);
    reach(checker, LUMP_TEXINFO, face->texinfo, bsp->texinfos.count);
    for (int i = 0; i < min_int(face->edge_count, MAX_FACE_EDGES); i++) {
        const int64_t surfedge = (int64_t)face->first_edge + i;
        if (!reach(checker, LUMP_SURFEDGES, surfedge, bsp->surfedges.count))
            continue;
        const int64_t signed_edge = bsp->surfedges.at[surfedge];
        const int64_t edge = signed_edge < 0 ? -signed_edge : signed_edge;
        if (reach(checker, LUMP_EDGES, edge, bsp->edges.count))
            for (int end = 0; end < 2; end++)
                reach(checker, LUMP_VERTICES, bsp->edges.at[edge].vertices[end],
                      bsp->vertices.count);
    }
}

// Finds the records that an engine may reach from a face or a model, trusting no index.
static void find_used(Checker *checker, Arena *scratch) {
    const Bsp *bsp = checker->bsp;
    checker->used[LUMP_PLANES] = NEW(scratch, bool, bsp->planes.count);
    checker->used[LUMP_VERTICES] = NEW(scratch, bool, bsp->vertices.count);
    checker->used[LUMP_TEXINFO] = NEW(scratch, bool, bsp->texinfos.count);
    checker->used[LUMP_EDGES] = NEW(scratch, bool, bsp->edges.count);
    checker->used[LUMP_SURFEDGES] = NEW(scratch, bool, bsp->surfedges.count);
    checker->used[LUMP_LEAVES] = NEW(scratch, bool, bsp->leaves.count);
    checker->used[LUMP_NODES] = NEW(scratch, bool, bsp->nodes.count);
    checker->used[LUMP_CLIPNODES] = NEW(scratch, bool, bsp->clipnodes.count);
    int64_t edges = 0;
    for (int i = 0;
         i < bsp->faces.count && edges <= MAX_EDGE_SHARING * (int64_t)bsp->surfedges.count; i++) {
        reach_face(checker, &bsp->faces.at[i]);
        edges += max_int(bsp->faces.at[i].edge_count, 0);
    }
    for (int i = 0; i < bsp->models.count; i++) {
        reach_nodes(checker, bsp->models.at[i].heads[0], 0);
        for (int hull = 1; hull < bsp->format->hull_count; hull++)
            reach_clipnodes(checker, bsp->models.at[i].heads[hull], 0);
    }
}

// Makes a record harmless, unless an engine may reach it.
static bool blank_if_unused(Checker *checker, Arena *scratch, Lump lump, int index) {
    if (!checker->used[LUMP_PLANES])
        find_used(checker, scratch);
    if (!checker->used[lump] || checker->used[lump][index])
        return false;
    const Bsp *bsp = checker->bsp;
    if (lump == LUMP_PLANES)
        bsp->planes.at[index] = (BspPlane){{{1, 0, 0}}};
    else if (lump == LUMP_VERTICES)
        bsp->vertices.at[index] = (Vec3f){{0, 0, 0}};
    else if (lump == LUMP_TEXINFO)
        bsp->texinfos.at[index] = (BspTexinfo){.flags = TEX_SPECIAL};
    else if (lump == LUMP_EDGES)
        bsp->edges.at[index] = (BspEdge){{0, 0}};
    else if (lump == LUMP_SURFEDGES)
        bsp->surfedges.at[index] = 0;
    else if (lump == LUMP_LEAVES)
        bsp->leaves.at[index] = (BspLeaf){CONTENTS_SOLID, -1};
    else if (lump == LUMP_NODES)
        bsp->nodes.at[index] = (BspNode){0, {-1, -1}};
    else
        bsp->clipnodes.at[index] = (BspClipnode){0, {CONTENTS_EMPTY, CONTENTS_EMPTY}};
    return checker->blanked[lump] = true;
}

Lump bsp_validate(Arena *scratch, Bsp *bsp, bool blanked[LUMP_COUNT], const char **fault) {
    if (!bsp->models.count) {
        *fault = "it has no world";
        return LUMP_MODELS;
    }
    // In an order where each check may trust what it refers to.
    const struct {
        Lump lump;
        int count;
        const char *record;
        const char *(*check)(Checker *checker, int index);
    } checks[] = {
        {LUMP_PLANES, bsp->planes.count, "plane", check_plane},
        {LUMP_VERTICES, bsp->vertices.count, "vertex", check_vertex},
        {LUMP_TEXINFO, bsp->texinfos.count, "texinfo", check_texinfo},
        {LUMP_EDGES, bsp->edges.count, "edge", check_edge},
        {LUMP_SURFEDGES, bsp->surfedges.count, "surfedge", check_surfedge},
        {LUMP_FACES, bsp->faces.count, "face", check_face},
        {LUMP_MARKSURFACES, bsp->marks.count, "marksurface", check_mark},
        {LUMP_LEAVES, bsp->leaves.count, "leaf", check_leaf},
        {LUMP_NODES, bsp->nodes.count, "node", check_node},
        {LUMP_CLIPNODES, bsp->clipnodes.count, "clipnode", check_clipnode},
        {LUMP_MODELS, bsp->models.count, "model", check_model},
        {LUMP_NODES, bsp->models.count, "the tree of model", check_tree},
        {LUMP_CLIPNODES, bsp->clipnodes.count, "clipnode", check_hull},
        {LUMP_VISIBILITY, bsp->leaves.count, "the row of leaf", check_row},
    };
    const ArenaMark mark = arena_mark(scratch);
    Checker checker = {bsp,
                       blanked,
                       {NULL},
                       NEW(scratch, int, bsp->nodes.count),
                       NEW(scratch, int, bsp->leaves.count),
                       NEW(scratch, int, bsp->clipnodes.count)};
    for (int k = 0; k < COUNT_OF(checks); k++) {
        for (int i = 0; i < checks[k].count; i++) {
            const char *what = checks[k].check(&checker, i);
            const bool of_one_record =
                checks[k].check != check_tree && checks[k].check != check_hull;
            if (what && of_one_record && blank_if_unused(&checker, scratch, checks[k].lump, i))
                what = checks[k].check(&checker, i);
            if (what) {
                *fault = text_print(scratch, "%s %d %s", checks[k].record, i, what);
                return checks[k].lump;
            }
        }
    }
    arena_release(scratch, mark);
    return LUMP_COUNT;
}
