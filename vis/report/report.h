// What a map's PVS costs, for whoever has only the BSP.
#pragma once

#include "common/draw/draw.h"
#include "vis/vis.h"

// Where players stand (viewpoints.c).

// A place for a player. Each is worth an equal area of floor.
typedef struct {
    Vec3 floor, eye;
    int leaf;    // at the eye
    int polygon; // underfoot, in the scenery
} Viewpoint;

// An entity that the server sends to any player whose PVS holds one of its leaves.
typedef struct {
    int entity;
    Vec3 centre;
    Ints leaves;
} SentEntity;

typedef ARRAY(Viewpoint) Viewpoints;
typedef ARRAY(SentEntity) SentEntities;

// What a map holds that its PVS does not change.
typedef struct {
    const Game *game;
    Entities entities;
    Scenery scenery;
    double spacing; // between viewpoints
    Viewpoints viewpoints;
    SentEntities sent;
} PlayArea;

PlayArea play_area_find(Arena *arena, Log *log, const CompiledMap *map);

// From a standing player's feet to the eye.
double eye_above_floor(const Game *game);

// For each viewpoint, whether it is on an island of floor that cannot be walked to from a larger
// one, and largely hangs over that: a roof, beam or ledge that would hide the real floors in a
// picture.
const bool *find_roofs(Arena *arena, const PlayArea *area);

// What they have in view (cost.c).

// Bitsets of what one leaf's PVS holds.
typedef struct {
    uint64_t *leaves; // bit i is leaf i + 1
    uint64_t *faces;  // of the world
    uint64_t *sent;
} InView;

typedef struct {
    int leaves, faces, entities;
} LeafCost;

typedef struct {
    double mean;
    int least, p95, worst;
} Distribution;

enum { WORST_PLACES = 10 };

typedef struct {
    LeafCost *by_leaf; // of each leaf
    Distribution faces, entities;
    Viewpoints worst; // by faces, and well apart
} MapCost;

// With `every_leaf` off, only the leaves that players stand in get their costs.
MapCost cost_measure(Arena *arena, Worker *worker, const Bsp *bsp, const PlayArea *area,
                     bool every_leaf);

typedef struct {
    const char *name;
    int count;
} ClassCount;

// What is at one point of a map, and what its PVS holds.
typedef struct {
    Vec3 at;
    int leaf;
    InView seen;
    LeafCost cost;
    ARRAY(ClassCount) classes; // of the entities in view, the commonest first
} PointView;

PointView point_view_find(Arena *arena, const Bsp *bsp, const PlayArea *area, Vec3 at);

// The pictures (heatmap.c). `cost` must have every leaf's.
Image heatmap_of_cost(Worker *worker, const VisOptions *options, const CompiledMap *map,
                      const PlayArea *area, const MapCost *cost);
Image heatmap_of_point(Worker *worker, const VisOptions *options, const CompiledMap *map,
                       const PlayArea *area, const PointView *view);

// The answers (report.c).

// Answers the flags. With -report, `revised` is the same map after a full vis, and else null.
void report_inspect(Run *run, const VisOptions *options, const CompiledMap *map,
                    const Bsp *revised);

// Prints the cost of a map under its old PVS and its new.
void report_change(Run *run, const CompiledMap *map, const Bsp *after);
