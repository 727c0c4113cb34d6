// The passes of bsp and what they hand to each other, in the order that main.c calls them.
#pragma once

#include "bsp/tolerances.h"
#include "common/cli/run.h"
#include "common/draw/draw.h"
#include "common/format/csgfile.h"
#include "common/format/prtfile.h"
#include "common/tree/tree.h"

enum { WORLD = 0 };     // the first model
enum { DRAW_HULL = 0 }; // the hull that is drawn; the rest are for collision

enum { BATCH = 256 }; // faces to a task: about a tenth of a millisecond in any pass

static inline int batch_count(int faces) {
    return (faces + BATCH - 1) / BATCH;
}

// options.c

typedef enum {
    FILL_AUTO,
    FILL_INSIDE, // all that no entity reaches becomes solid
    FILL_OUTSIDE // only the void does
} FillType;

// The default becomes LEAKS_STOP, or LEAKS_EXPECTED for the model of an item.
typedef enum { LEAKS_DEFAULT, LEAKS_STOP, LEAKS_ALLOWED, LEAKS_EXPECTED } LeakPolicy;

enum { TJUNC_NONE, TJUNC_ROTATE };

typedef struct {
    bool no_fill, fill_detail;
    int fill_type;
    Strings void_classes; // of entities that may stand in the void
    int leak_policy;
    bool all_leaks, keep_prt;
    bool leak_picture;
    double leak_spacing; // between the points of x.pts; 0 for its corners alone

    int max_node_size; // 0 for any
    bool good_tree;

    bool no_merge, no_edge_reuse, software;
    int subdivide; // texels; 0 for never
    int max_edges; // 0 for any
    int tjunc;

    bool no_clip, no_hull2, no_hull3, no_brink, no_clipnode_merge;

    bool transwater, force_prt1;
    bool bsp2, bsp_2psb, allow_upgrade;
} BspOptions;

extern const OptionSection *const bsp_sections[];

BspOptions options_read(Run *run, const CsgFile *csg);

// solidtree.c

// Where the nodes of one tree live. Any worker may build a part of it, so each has an arena.
typedef struct {
    Arena *arenas;
    int count;
} NodeArenas;

enum { ARENA_STRIDE = 4 }; // keeps the arenas of two workers off one cache line

NodeArenas node_arenas_new(Worker *worker);
void node_arenas_free(NodeArenas arenas);

static inline Arena *node_arena(NodeArenas arenas, const Worker *worker) {
    return &arenas.arenas[worker->index * ARENA_STRIDE];
}

typedef struct {
    Node *root;
    Box bounds;  // holds every brush, with room to spare
    double skin; // that each brush is grown by
} SolidTree;

typedef struct {
    const Planes *planes;
    double skin;
    bool has_detail;    // otherwise every brush counts as structure
    bool finds_regions; // so that it can be filled
} SolidRules;

SolidTree solid_tree_build(Worker *worker, NodeArenas arenas, const CsgHull *hull,
                           SolidRules rules);

// The first nodes of a solid tree box in all the rest. The leaf beyond each is the void.
enum { OUTER_WALLS = 6 };
Node *outer_leaf(SolidTree solid, int wall);

// regions.c

// Sets of leaves that are connected. Structure bounds a room, and detail too bounds a space.
typedef enum { ROOM, SPACE } RegionKind;

// A leaf that is a region by itself.
Node *region_leaf_new(Arena *arena, LeafContents contents);

// Joins the regions that touch across a new node, given the split that made it.
void regions_join(Arena *scratch, Node *node, const Cell *front, const Plane *plane);
void regions_unite(Node *a, Node *b);

// The one leaf that stands for a region.
Node *region_leader(Node *leaf, RegionKind kind);

// outside.c

// A place where an entity stands. These tell the inside of a map from the outside.
typedef struct {
    Vec3 point;
    int entity;
    bool can_leak; // otherwise it only keeps a sealed pocket from being filled
} Occupant;

typedef ARRAY(Occupant) Occupants;

Occupants occupants_find(Arena *arena, Log *log, const Entities *entities, const GameFill *rules,
                         Strings void_classes);

typedef struct {
    Occupants occupants;
    double reach;        // an occupant counts in every open leaf this near
    bool pockets;        // fill sealed spaces that hold no occupant, as well as the void
    bool detail_pockets; // and those that only detail closes off
} FillRules;

typedef enum {
    FILL_DONE,
    FILL_NO_OCCUPANTS, // nothing tells inside from outside
    FILL_LEAKED
} FillOutcome;

// The solid tree must have its regions. Its contents change only if the outcome is FILL_DONE.
FillOutcome fill_outside(Arena *scratch, SolidTree solid, const FillRules *rules);

typedef ARRAY(Node *) LeafList;

// Appends the leaves that do not seal in which an occupant counts.
void find_occupied_leaves(Arena *arena, SolidTree solid, const FillRules *rules,
                          const Occupant *occupant, LeafList *found);

// leak.c and holes.c

typedef ARRAY(Vec3) LeakPath;

double path_length(LeakPath path);

// A hole, or an entity that is out in the open.
typedef struct {
    int entity;      // the nearest to the hole
    LeakPath path;   // from the entity to a little way outside
    Vec3 hole;       // the narrowest place on the path
    bool is_in_void; // the entity is, and there may be no hole at all
} Leak;

typedef ARRAY(Leak) Leaks;

// For a solid tree whose fill has leaked. The holes come first, from the nearest to an entity, and
// then the entities in the void. There is at least one.
Leaks trace_leaks(Worker *worker, SolidTree solid, const FillRules *rules);

// openfaces.c

// A face that looks into space where something can be.
typedef struct {
    const CsgFace *face;
    int contents; // of that space
} OpenFace;

typedef ARRAY(OpenFace) OpenFaces;

// A face, or a part of one, whose plane the final tree has yet to be split by.
typedef struct {
    Winding winding;
    union {
        struct {
            float mins[3], maxs[3];
            float area;
        };
        float lanes[8]; // for a kernel to load at once
    };
    int plane;        // the even one of its pair
    int order;        // every face of a lower order in a cell is used before it; 0 is structure
    bool is_optional; // may be used, but need not be
    bool pins;        // its node must stay, whatever lies on either side
} SplitFace;

typedef struct {
    const SplitFace **at;
    int count;
} SplitFaces;

typedef struct {
    OpenFaces open;
    SplitFaces splitting; // sorted by order, then plane
} HullFaces;

// The open faces go in `arena`, and the splitting ones in `arenas`. A brush entity may be drawn
// see-through, so with `is_entity` every stored face counts as open.
HullFaces faces_in_open_space(Worker *worker, Arena *arena, NodeArenas arenas, SolidTree solid,
                              const Planes *planes, const CsgHull *hull, bool is_entity);

// Gives a face a new winding, with its bounds and area.
void split_face_reshape(SplitFace *split, Winding winding);

static inline bool face_is_stored(const CsgFace *face) {
    return face->kind == FACE_DRAWN || face->kind == FACE_UNLISTED;
}

// splitter.c

typedef struct {
    const Planes *planes;
    Simd simd;
    int max_node_size; // a larger cell is cut across an axis, well away from its ends; 0 for any
    bool exhaustive;   // try every plane, not only the likeliest
    bool for_vis;      // the tree's clusters will be a PVS's
    bool for_collision;
} SplitterRules;

typedef struct {
    Plane plane;
    int number; // among the planes, or -1
} Splitter;

// As a rule, the plane of one of the faces of the lowest order. There is at least one face.
Splitter splitter_choose(Arena *scratch, const SplitterRules *rules, SplitFaces faces, Box cell);

// partition.c

// Uses up the faces. The leaves that get their corners are the plain solid ones if `for_collision`,
// and otherwise the rest.
Tree partition(Worker *worker, NodeArenas arenas, SolidTree solid, SplitFaces faces,
               const SplitterRules *rules, bool for_collision);

// Gives a drawn tree the root node and the stored leaf that engines need, if it lacks them.
void ensure_root_node(Arena *arena, Tree *tree);

// guards.c

// The tree's solid leaves must have their corners.
void guard_edges(Arena *arena, Arena *scratch, Tree tree, const Planes *planes, OpenFaces faces);

// clusters.c

// Leaves are numbered in tree order, front first, skipping the plain solid ones. The result is in
// the worker's arena.
PrtFile portalise_clusters(Worker *worker, Tree tree, bool through_liquids);

// faces.c

typedef struct {
    int nodes, leaves;
} TreeSize;

// A face as the BSP will store it.
typedef struct {
    Winding winding;
    const Node *node;
    const CsgFace *source; // for its texinfo, group and kind
    int contents;          // of the space that it looks into
    int side;              // 1 if it looks to the back of its node
    const int *leaves;     // that list it
    int leaf_count;
} NodeFace;

typedef ARRAY(NodeFace) NodeFaces;

// A hull's faces in the order of their nodes. All those of one node are in one batch.
typedef ARRAY(NodeFaces) FaceBatches;

static inline Vec3 face_normal(const NodeFace *face) {
    return face->side ? vec3_neg(face->node->plane.normal) : face->node->plane.normal;
}

// The tree must be numbered.
FaceBatches place_faces(Worker *worker, NodeArenas arenas, Tree tree, TreeSize size, OpenFaces open,
                        const Planes *planes);

// Orders NodeFaces by node. Those that compare equal may be merged.
int compare_faces(const void *a, const void *b, const void *context);

// marksurfaces.c

// The ways out of a tree's fences.
typedef struct Fences Fences;

const Fences *find_fences(Arena *arena, Worker *worker, Tree tree, TreeSize size);

// Gives each face the leaves that must list it for it to be drawn. Unless `keep_unseen`, removes
// the faces that have none.
void find_marksurfaces(Arena *arena, Arena *scratch, const Fences *fences, NodeFaces *faces,
                       bool keep_unseen);

// merge.c

// The faces are in the order of compare_faces. `size` is that of -subdivide, here and below.
void merge_faces(Arena *arena, Arena *scratch, NodeFaces *faces, const CsgFile *csg, int size);

// Leaves the results at the start of `windings`, and returns how many there are.
int merge_windings(Arena *arena, Winding *windings, int count, Vec3 normal);

// subdivide.c

// No engine could light more, and a texture scaled down by mistake could ask for billions.
enum { MAX_MODEL_FACES = 1 << 20 };

// About how many parts some faces would be cut into.
typedef struct {
    double total, most;
    const CsgFace *worst; // the first that has the most
} PartsEstimate;

static inline PartsEstimate estimates_joined(PartsEstimate a, PartsEstimate b) {
    return (PartsEstimate){a.total + b.total, max_double(a.most, b.most),
                           b.most > a.most ? b.worst : a.worst};
}

PartsEstimate estimate_parts(NodeFaces faces, const CsgFile *csg, int size);

NodeFaces subdivide_faces(Arena *arena, Arena *scratch, NodeFaces faces, const CsgFile *csg,
                          int size);

// The most luxel steps that a lightmap may span under -subdivide, or 0 for any number.
int subdivide_steps(int subdivide, const BspTexinfo *texinfo);

bool lightmap_fits(Winding winding, const BspTexinfo *texinfo, int steps);

// About how many luxels a polygon takes once it is subdivided, and a few more for each part.
double lightmap_cost(Winding winding, const BspTexinfo *texinfo, int steps);

// Appends the parts.
void subdivide_winding(Arena *arena, Winding winding, const BspTexinfo *texinfo, int steps,
                       Windings *parts);

// tjunc.c

// A face, or a part of one that had too many edges.
typedef struct {
    const NodeFace *face;
    const int *corners; // vertex numbers
    int count;
} VertexLoop;

typedef ARRAY(VertexLoop) VertexLoops;
typedef ARRAY(Vec3) VertexPoints;

typedef struct {
    VertexPoints vertices;
    VertexLoops loops; // in the faces' order; a face that welds to nothing has none
} FaceMesh;

FaceMesh fix_tjunctions(Worker *worker, NodeArenas arenas, FaceBatches batches, const CsgFile *csg,
                        const BspOptions *options);

// emit.c

// Numbers the nodes and leaves of a drawn tree as the BSP will. The tree loses its clusters.
TreeSize number_tree(Tree tree);

// Indices count from the model's first record of each kind, but leaf 0 and edge 0 are the shared
// ones and are not among them. Node i has plane i, and texinfos are numbered as csg numbers them.
typedef struct {
    Bsp records;
    Ints face_groups;
} DrawHull;

DrawHull emit_draw_hull(Arena *arena, Arena *scratch, Tree tree, TreeSize size,
                        const FaceMesh *mesh, bool share_edges);

// Clipnode i has plane i. Children come before their parents, so the root is the last.
typedef struct {
    BspClipnode *nodes;
    BspPlane *planes;
    int count;
    int root; // a clipnode, or the contents of a hull that has none
} ClipHull;

// With `share`, equal subtrees are stored once.
ClipHull emit_clip_hull(Arena *arena, Arena *scratch, const Node *root, bool share);

// All that comes of one hull of one model. It depends on no other hull.
typedef struct {
    DrawHull draw;            // of the hull that is drawn
    const CsgFace *oversized; // set instead if its faces are too many to cut up
    ClipHull clip;            // of a collision hull

    // Of the world. After a leak that is not allowed, nothing else is set.
    FillOutcome fill;
    Leaks leaks; // if the fill is done all the same, the cracks that were closed for it
    PrtFile portals;
} Hull;

typedef struct {
    Hull hulls[MAX_HULLS];
} ModelHulls;

// drawhull.c

// Sets a hull's `draw` or `oversized`, and the world's portals, in the worker's arena.
void finish_draw_hull(Worker *worker, NodeArenas arenas, const CsgFile *csg,
                      const BspOptions *options, bool is_world, Tree tree, OpenFaces open,
                      Hull *hull);

// leak_report.c and leak_picture.c

// Reports a leak, or a world that could not be filled. A leak stops the run unless it is allowed.
// Returns whether vis can use the portals.
bool report_fill(Run *run, const CsgFile *csg, const BspOptions *options, const Hull *world);

// Shows the first leak closely, and where the others are.
Image leak_picture(Arena *arena, Worker *worker, const char *title, const CsgFile *csg, Leaks leaks,
                   int hull);

// starts.c

bool is_player_start(const Entity *entity);

// Warns of each player start where the player would be stuck.
void check_player_starts(Arena *arena, Log *log, const Game *game, const Bsp *bsp,
                         const Entities *entities);

// extents.c

// Moves a face's texinfo by a hair if that is needed for every engine to find the same size for its
// lightmap, which gets no larger. Returns whether it did.
bool settle_extents(const Bsp *bsp, const BspFace *face, BspTexinfo *texinfo);

// order.c

// Renumbers each model's faces so that their lightmaps fill few of the engine's pages.
// `face_groups` goes with them.
void order_faces(Arena *scratch, Target target, Bsp *bsp, Ints face_groups);

// assemble.c

// A BSP in the making. It has the game's format, which it may not fit.
typedef struct {
    Arena *arena;
    Bsp bsp;
    Ints face_groups; // for the side file
    HashTable plane_lookup, texinfo_lookup;
} BspAssembly;

// All but the collision hulls, in the worker's arena.
BspAssembly assemble_draw_hulls(Worker *worker, const Game *game, const CsgFile *csg,
                                const ModelHulls *models);

void add_clip_hulls(BspAssembly *assembly, const ModelHulls *models, int hull_count);

// write.c

// Sets the BSP's format, and stops if an engine could not load it.
void check_limits(Run *run, const CsgFile *csg, const BspOptions *options, const ModelHulls *models,
                  Bsp *bsp);

// `prt` may be empty.
void write_files(Run *run, const CsgFile *csg, const BspOptions *options,
                 const BspAssembly *assembly, Bytes prt);

// standin.c

typedef enum { CSG_BY_USER, CSG_BY_BSP, CSG_FAILED } CsgSource; // who has run csg

// Sorts a command line's flags into bsp's and csg's.
Command standin_parse(Run *run, const OptionSection *const *sections, Strings words);

// Runs csg if bsp was given a source, unless the user has just done so. Call before run_open.
CsgSource standin_start_csg(Run *run);

CsgFile standin_load(Run *run, CsgSource source);
