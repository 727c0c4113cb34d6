// -tighten: splits the leaves of a finished BSP, so that each sees less and is seen less.
//
// A leaf sees all that any point in it sees, and is seen whole if one corner is. Each round runs
// the flow from a sample of the leaves, and notes which part of every other leaf their lines reach.
// A cut pays if it parts the eyes, faces or players in a leaf from such a part. The samples only
// choose the cuts: the PVS comes from a whole flow on the finished tree.
#pragma once

#include "vis/report/report.h"

// The whole of it (tighten.c).

typedef struct {
    Bsp bsp;
    int leaves_added;
    const char *limit; // what the engine had no more room for, or null
    // Of the pairs of places within earshot that heard each other, the share that no longer do.
    double hearing_lost;
} Tightened;

// `plain` is the map after an ordinary vis by `portals`. No leaf of the result sees more than the
// one that it was cut from does there, except what the map's own PVS showed and play needs.
Tightened tighten_map(Worker *worker, Log *log, const CompiledMap *map, const Portals *portals,
                      const Bsp *plain, const VisOptions *options);

// If the map was tightened, gives back to `plain` what was kept in its PVS for play's sake.
Bsp keep_tightened(Worker *worker, Log *log, const CompiledMap *map, const Bsp *plain,
                   const VisOptions *options);

// Where players are (haunts.c).

// Their origins, each worth an equal share of their time. Any stride through them is a fair sample.
typedef struct {
    const Game *game;
    Vec3 *at;
    int count;
} Haunts;

// Enough for the map with `added` more leaves, or with any number if that is -1.
Haunts find_haunts(Arena *arena, Log *log, const CompiledMap *map, int added);

static inline Vec3 haunt_eye(const Haunts *haunts, int index) {
    return vec3_add(haunts->at[index], vec3(0, 0, haunts->game->eye_height));
}

static inline Box haunt_body(const Haunts *haunts, int index) {
    return box_moved(haunts->game->hulls[PLAYER_HULL], haunts->at[index]);
}

// What lies where in a leaf (footprints.c, footprints.simd.c).

enum { CUT_DIRECTIONS = 16 };

// The normals that a cut may have, laid out for SIMD.
typedef struct {
    float x[CUT_DIRECTIONS], y[CUT_DIRECTIONS], z[CUT_DIRECTIONS];
} CutNormals;

// How far a shape reaches along each of them.
typedef struct {
    float low[CUT_DIRECTIONS], high[CUT_DIRECTIONS];
} CutSlabs;

CutNormals cut_normals(void);
CutSlabs slabs_of_points(const CutNormals *normals, const Vec3 *points, int count);

static inline Vec3 cut_normal(const CutNormals *normals, int direction) {
    return vec3(normals->x[direction], normals->y[direction], normals->z[direction]);
}

// What makes it cost that two leaves see each other. The eyes in each draw the faces of the other,
// and the fat eyes of the server's PVS are sent its players' bodies. So `kind ^ 1` is what a kind
// is paired with.
typedef enum { LOAD_EYES, LOAD_FACES, LOAD_FAT_EYES, LOAD_BODIES, LOAD_KINDS } LoadKind;

typedef struct {
    float of[LOAD_KINDS];
} Load;

// A part of a leaf that something takes up, or that some other leaf can see.
typedef struct {
    CutSlabs slabs;
    Load load;
} Footprint;

typedef ARRAY(Footprint) Footprints;

// A leaf that may be cut.
typedef struct {
    Node *leaf;
    Footprints loads; // its eyes, faces and bodies
    // For each source that sees only a part of it, what a unit of each kind of load would save
    // by being out of that part: a share of all the faces drawn, or of all the players sent.
    Footprints sights;
} Prospect;

// The tree as it stands between two rounds of cuts.
typedef struct {
    CompiledMap map;
    Ints origins;    // by leaf, the one of the uncut map that it is a part of
    BitMatrix loose; // by visleaf, what it inherits from that
    Portals portals;
    PortalGraph graph;
    Node **lone_leaves; // by cluster, its leaf if that is its only one and may be cut
} CutTree;

typedef struct {
    ARRAY(Prospect) prospects;
    double pairs, row_bytes; // estimates: leaves in all the rows of the PVS, and its size
} Prospects;

// `round` picks the sample, which is of about `sources` clusters.
Prospects find_prospects(Arena *arena, Worker *worker, Simd simd, const CutTree *tree,
                         const Haunts *haunts, int sources, int round);

// A leaf's volume, for the kernel.
typedef struct {
    Winding8 winding;
    FloatPlane plane; // faces out
} LeafWall;

typedef struct {
    CutSlabs slabs;
    ARRAY(LeafWall) walls; // none if no footprints are wanted in it
} LeafShape;

// What the sources of one cluster have reached so far.
typedef struct {
    const CutNormals *normals;
    const LeafShape *shapes; // by cluster, as are the rest
    CutSlabs *reached;
    uint8_t *states; // a ReachState
} Reach;

typedef enum { REACHED_NONE, REACHED_PART, REACHED_ALL } ReachState;

// Widens `reach` by the beams of the flow that has just run from `source`.
SIMD_DECLARE(void, reach_widen,
             (const Reach *reach, const PortalGraph *graph, const Source *source,
              const FlowTables *tables, Arena *scratch));

// The entities that more leaves could harm (entities.c), and the guard on them (links.c).

// A box that may be anywhere between two offsets: on the line from one to the other or, if it has
// a `hull`, wherever that hull is open in the box that they span.
typedef struct {
    Box box;
    Vec3 from, to;
    int hull;
} Traveller;

typedef struct {
    ARRAY(Traveller) travellers; // all that a server links to leaves
    ARRAY(Box) statics;          // that a client links to leaves for good
} LinkedEntities;

LinkedEntities find_linked_entities(Arena *arena, const CompiledMap *map);

typedef struct {
    const Bsp *bsp;
    const Node *root;
    LinkedEntities entities;
    int most_leaves; // of one entity
    int fragments;   // the leaves of all the static entities
} LinkGuard;

LinkGuard link_guard_new(Arena *arena, const CompiledMap *map, const Node *root);

// Whether a leaf may be cut by a plane, which must then be done. If not, no plane through
// `obstacle` is likely to do either.
bool link_guard_admits(LinkGuard *guard, const Node *leaf, Plane plane, Box *obstacle);

// How many leaves may be added (budget.c).

typedef struct {
    int leaves, marks; // more of each
    size_t pvs_bytes;  // in all
    const char *limit; // what bounds `leaves`
} EngineRoom;

EngineRoom engine_room(const CompiledMap *map);

// How many visleafs in all would fill the room for the PVS, if `leaves` have the rows estimated.
int leaves_that_fit(EngineRoom room, int leaves, const Prospects *now);

// Those that the file's size and the flow's time can bear, by how the PVS has grown so far.
int affordable_leaves(const Bsp *uncut, size_t file_bytes, const Prospects *now, int added,
                      double first_pairs);

// The choice of cuts (cuts.c).

typedef struct {
    Node *node;
    Node leaf; // that it was
} Cut;

typedef struct {
    Arena *arena; // the tree's
    const Bsp *bsp;
    LinkGuard guard;
    ARRAY(Cut) cuts; // in the order that they were made
    int spare_marks; // how many more marksurfaces the engine takes
    bool lacked_marks;
} LeafCutter;

// Makes the cuts that save most, until there are `goal` in all or none saves `least_gain`.
void cut_leaves(LeafCutter *cutter, Arena *arena, Worker *worker, const Prospects *found, int goal,
                double least_gain);

// Takes back the latest cuts, to leave `count`.
void undo_cuts(LeafCutter *cutter, int count);

// What a tight PVS takes from play, given back (restore.c). Both add to `rows` only what `old` has.
// Each has a row for each of the BSP's visleafs.

// Lets a player see those who would otherwise appear late as he runs round a corner.
void restore_corners(Worker *worker, const Bsp *bsp, const Haunts *haunts, BitMatrix old,
                     BitMatrix rows);

// Adds what costs least, until at most the share `allowed` of hearing is lost. Returns the share.
double restore_hearing(Worker *worker, const Bsp *bsp, const Haunts *haunts, BitMatrix old,
                       BitMatrix rows, double allowed);
