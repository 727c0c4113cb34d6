// Orders the faces so that their lightmaps fill few of the engine's pages.
//
// The engine takes the faces as the file lists them, and drops each lightmap into a page from
// above. Whatever it overhangs is lost for good. A model's faces must stay together, and so must a
// node's, but otherwise their order is free. So we pack along with the engine, tall lightmaps
// first, and at each step try a few of those that are waiting and take the one that wastes least.
#include "bsp/bsp.h"

#include "common/game/atlas.h"

#include <string.h>

// What a step in the outline of a page's filled part is likely to waste later, in luxels.
enum { STEP_WASTE = 5 };

// A node is judged by no more than its first few faces.
enum { MOST_TRIED = 12 };

// How far the search looks. Of those waiting it tries the first, and others ever further apart.
typedef struct {
    int spread;   // the gap after place n is 1 + n / spread
    int nodes;    // how many places are in reach
    int faces;    // likewise within a node
    int on_trial; // and within one that is only being tried
} PackingEffort;

// The share of the pages that an effort can be trusted to fill.
#define MIDDLE_FILL 0.945
#define GREATEST_FILL 0.97

enum { LEAST_EFFORT, MIDDLE_EFFORT, GREATEST_EFFORT };

// Each takes five to ten times as long as the one before.
static const PackingEffort efforts[] = {
    {1, 1, 16, 1},
    {1, 256, 16, 2},
    {5, 512, 32, 6},
};

typedef struct {
    AtlasBlock block;
    int face;
} WaitingFace;

typedef struct {
    WaitingFace *faces; // tallest first
    int count;
} WaitingNode;

typedef struct {
    Atlas atlas;
    PackingEffort effort;
    int *first_pages; // by a block's size: those before have no room for it
} PagePacker;

static int area_of(AtlasBlock block) {
    return block.width * block.height;
}

static int size_key(AtlasBlock block) {
    return block.height * ATLAS_SIDE + block.width;
}

// The luxels that a block would cover over or shut in, and a charge for each step that it adds.
static int waste_at(Atlas atlas, AtlasBlock block, AtlasSpot spot) {
    const uint8_t *heights = atlas.pages[spot.page].heights;
    const int top = spot.y + block.height, end = spot.x + block.width, last = ATLAS_SIDE - 2;
    int waste =
        spot.y * block.width - atlas_columns(&atlas.pages[spot.page], spot.x, block.width).sum;
    if (spot.x > 0)
        waste += STEP_WASTE * ((heights[spot.x - 1] != top) - (heights[spot.x - 1] != spot.y));
    if (end <= last) {
        waste += STEP_WASTE * ((heights[end] != top) - (heights[end] != spot.y));
        // No lightmap is one luxel wide or high.
        waste += max_int(0, min_int(top, end < last ? heights[end + 1] : top) - heights[end]);
    }
    return waste + (top == ATLAS_SIDE - 1) * block.width;
}

typedef struct {
    AtlasSpot spot;
    int waste;
} BlockPlace;

// Moves to the front whichever of the faces wastes least, and says where it goes. On a trial, pages
// are fuller than they may end up, so `learns` is false.
static BlockPlace choose_face(const PagePacker *packer, WaitingFace *faces, int count,
                              bool learns) {
    BlockPlace best = {{.page = packer->atlas.count}, ATLAS_SIDE * ATLAS_SIDE};
    int chosen = 0;
    for (int i = 0, tried = 0; i < count; i += 1 + i / packer->effort.spread) {
        const AtlasBlock block = faces[i].block;
        if (!block.width || size_key(block) == tried)
            continue;
        tried = size_key(block);
        const AtlasSpot spot = atlas_find(packer->atlas, block, packer->first_pages[tried]);
        if (learns)
            packer->first_pages[tried] = spot.page;
        const int waste =
            spot.page < packer->atlas.count ? waste_at(packer->atlas, block, spot) : best.waste;
        if (waste < best.waste) {
            best = (BlockPlace){spot, waste};
            chosen = i;
        }
    }
    for (; chosen; chosen--) {
        const WaitingFace face = faces[chosen];
        faces[chosen] = faces[chosen - 1];
        faces[chosen - 1] = face;
    }
    return best;
}

// The waste for each luxel placed if this node came next, or infinity once it seems unable to beat
// `least`. The pages are left as they were.
static double try_node(const PagePacker *packer, const WaitingNode *node, double least) {
    const Atlas atlas = packer->atlas;
    const int count = min_int(node->count, MOST_TRIED);
    WaitingFace faces[MOST_TRIED];
    memcpy(faces, node->faces, (size_t)count * sizeof *faces);
    AtlasPage saved[MOST_TRIED];
    int pages[MOST_TRIED], changes = 0, waste = 0, area = 1, whole = 1;
    for (int i = 0; i < count; i++)
        whole += area_of(faces[i].block);
    bool is_hopeless = false;
    for (int i = 0; i < count; i++) {
        const BlockPlace place =
            choose_face(packer, faces + i, min_int(count - i, packer->effort.on_trial), !i);
        if (place.spot.page == atlas.count)
            break;
        waste += place.waste;
        area += area_of(faces[i].block);
        is_hopeless = i + 1 < count && waste > least * whole;
        if (i + 1 == count || is_hopeless)
            break;
        saved[changes] = atlas.pages[place.spot.page];
        pages[changes++] = place.spot.page;
        atlas_put(atlas, faces[i].block, place.spot);
    }
    while (changes--)
        atlas.pages[pages[changes]] = saved[changes];
    return is_hopeless ? INFINITY : (double)waste / area;
}

static bool nodes_are_alike(const WaitingNode *a, const WaitingNode *b) {
    int i = 0;
    while (i < a->count && a->count == b->count &&
           size_key(a->faces[i].block) == size_key(b->faces[i].block))
        i++;
    return i == a->count;
}

// Moves the best of the nodes to the front, orders its faces, and puts them in the pages.
static void pack_next(const PagePacker *packer, WaitingNode *nodes, int count) {
    int chosen = 0;
    double least = INFINITY;
    const int reach = min_int(count, packer->effort.nodes);
    for (int i = 0, last = 0; reach > 1 && i < reach; i += 1 + i / packer->effort.spread) {
        if (i && nodes_are_alike(&nodes[i], &nodes[last]))
            continue;
        last = i;
        const double waste = try_node(packer, &nodes[i], least);
        if (waste < least) {
            least = waste;
            chosen = i;
        }
    }
    const WaitingNode node = nodes[chosen];
    memmove(nodes + 1, nodes, (size_t)chosen * sizeof *nodes);
    nodes[0] = node;
    for (int i = 0; i < node.count; i++) {
        const BlockPlace place = choose_face(packer, node.faces + i,
                                             min_int(node.count - i, packer->effort.faces), true);
        if (place.spot.page < packer->atlas.count)
            atlas_put(packer->atlas, node.faces[i].block, place.spot);
    }
}

static int compare_waiting_faces(const void *a, const void *b, const void *context) {
    (void)context;
    const WaitingFace *first = a, *second = b;
    return COMPARE(size_key(second->block), size_key(first->block));
}

// Nodes of one face go last, since they can fill the gaps that the others leave.
static int compare_waiting_nodes(const void *a, const void *b, const void *context) {
    const WaitingNode *first = a, *second = b;
    const int order = COMPARE(first->count == 1, second->count == 1);
    return order ? order : compare_waiting_faces(first->faces, second->faces, context);
}

// Gives each face of a model its new number.
static void order_model(Arena *scratch, const PagePacker *packer, WaitingFace *faces,
                        const Bsp *bsp, int model, int *numbers) {
    const BspModel *record = &bsp->models.at[model];
    const int end = model + 1 < bsp->models.count ? record[1].heads[0] : bsp->nodes.count;
    WaitingNode *nodes = NEW_RAW(scratch, WaitingNode, end - record->heads[0]);
    int count = 0;
    for (int i = record->heads[0]; i < end; i++) {
        const BspNode *node = &bsp->nodes.at[i];
        if (!node->face_count)
            continue;
        sort_stable(scratch, faces + node->first_face, node->face_count, sizeof *faces,
                    compare_waiting_faces, NULL);
        nodes[count++] = (WaitingNode){faces + node->first_face, node->face_count};
    }
    sort_stable(scratch, nodes, count, sizeof *nodes, compare_waiting_nodes, NULL);
    for (int i = 0, next = record->first_face; i < count; i++) {
        pack_next(packer, nodes + i, count - i);
        for (int k = 0; k < nodes[i].count; k++)
            numbers[nodes[i].faces[k].face] = next++;
    }
}

static void renumber_faces(Arena *scratch, const int *numbers, Bsp *bsp, Ints face_groups) {
    const BspFace *faces = COPY(scratch, BspFace, bsp->faces.at, bsp->faces.count);
    const int *groups = COPY(scratch, int, face_groups.at, face_groups.count);
    for (int i = 0; i < bsp->faces.count; i++) {
        bsp->faces.at[numbers[i]] = faces[i];
        face_groups.at[numbers[i]] = groups[i];
    }
    for (int i = 0; i < bsp->marks.count; i++)
        bsp->marks.at[i] = numbers[bsp->marks.at[i]];
    for (int i = 0; i < bsp->nodes.count; i++) {
        BspNode *node = &bsp->nodes.at[i];
        const int *own = numbers + node->first_face;
        for (int k = 0; k < node->face_count; k++)
            node->first_face = k ? min_int(node->first_face, own[k]) : own[k];
    }
}

// Numbers the faces. Returns whether they fit in `goal` of the `room` pages.
static bool pack_faces(Arena *scratch, const Bsp *bsp, const WaitingFace *faces,
                       PackingEffort effort, int goal, int room, int *numbers) {
    const ArenaMark mark = arena_mark(scratch);
    const PagePacker packer = {{NEW(scratch, AtlasPage, room), room},
                               effort,
                               NEW(scratch, int, (ATLAS_SIDE + 1) * ATLAS_SIDE)};
    WaitingFace *waiting = COPY(scratch, WaitingFace, faces, bsp->faces.count);
    for (int model = 0; model < bsp->models.count; model++)
        order_model(scratch, &packer, waiting, bsp, model, numbers);
    const bool fits = !packer.atlas.pages[goal].heights[0];
    arena_release(scratch, mark);
    return fits;
}

// The pages that the greatest effort should need. Where most players' engine has no limit, it is
// enough to keep the map within the original's.
static int goal_for(double filled, int most_pages, Target target) {
    const bool is_scarce = target.engine || !target.game->common_port;
    const int fewest = (int)ceil(filled / GREATEST_FILL);
    return is_scarce ? min_int(fewest, most_pages) : most_pages;
}

void order_faces(Arena *scratch, Target target, Bsp *bsp, Ints face_groups) {
    const int most_pages = target_engine(target)->limits[LIMIT_LIGHTMAP_PAGES];
    const ArenaMark mark = arena_mark(scratch);
    WaitingFace *faces = NEW_RAW(scratch, WaitingFace, bsp->faces.count);
    double filled = 0; // pages, if nothing were wasted
    for (int i = 0; i < bsp->faces.count; i++) {
        faces[i] = (WaitingFace){atlas_block(target.game, bsp, &bsp->faces.at[i]), i};
        filled += (double)area_of(faces[i].block) / (ATLAS_SIDE * ATLAS_SIDE);
    }
    if (filled < most_pages) { // or else there is no limit, or no order could meet it
        const int goal = goal_for(filled, most_pages, target), room = 2 * most_pages;
        int *numbers = NEW_RAW(scratch, int, bsp->faces.count);
        // Where the middle effort can be trusted, the least will do more often than not.
        int effort = filled > goal * MIDDLE_FILL ? GREATEST_EFFORT : LEAST_EFFORT;
        while (!pack_faces(scratch, bsp, faces, efforts[effort], goal, room, numbers) &&
               effort < GREATEST_EFFORT)
            effort++;
        renumber_faces(scratch, numbers, bsp, face_groups);
    }
    arena_release(scratch, mark);
}
