// What a map's PVS costs, for whoever has only the BSP.
#pragma once

#include "common/draw/draw.h"
#include "vis/vis.h"

// Where players stand (viewpoints.c, reach.c).

enum { PLAYER_HULL = 1 }; // standing

// A server sends what is seen from any leaf this near the eye: the fat PVS.
#define FAT_PVS_REACH 8

// A place for a player. Each is worth an equal area of floor.
typedef struct {
    Vec3 floor, eye;
    int leaf;    // at the eye
    int polygon; // underfoot, in the scenery
    bool reachable;
} Viewpoint;

// An entity that the server sends to any player whose PVS holds one of its leaves.
typedef struct {
    int entity;
    Box box;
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
    Viewpoints reached; // those of them that are reachable
    SentEntities sent;
} PlayArea;

PlayArea play_area_find(Arena *arena, Log *log, const CompiledMap *map);

// From a standing player's feet to the eye.
double eye_above_floor(const Game *game);

// The same places and entities in the leaves of another tree of the map. It has only the reached.
PlayArea play_area_in(Arena *arena, const PlayArea *area, const Bsp *bsp);

// Sets each viewpoint's `reachable`. False if the map does not tell which are.
bool mark_reachable(const CompiledMap *map, PlayArea *area);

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

// Over the places that players can reach.
typedef struct {
    Distribution faces, entities;
    double players_sent; // in percent of the others, if players are spread evenly
} Figures;

typedef struct {
    const Bsp *bsp;
    Figures figures;
    LeafCost *by_leaf;
    Viewpoints places; // all that can be reached, in this BSP's leaves
    Viewpoints worst;  // by faces, and well apart
} MapCost;

// With `every_leaf` off, only the leaves that players stand in get their costs.
MapCost cost_measure(Arena *arena, Worker *worker, const Bsp *bsp, const PlayArea *of_map,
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

// The pictures (heatmap.c).

// Of one cost, or of two: before and after. They must have every leaf's.
Image heatmap_of_cost(Worker *worker, const VisOptions *options, const CompiledMap *map,
                      const PlayArea *area, const MapCost *costs, int count);
Image heatmap_of_point(Worker *worker, const VisOptions *options, const CompiledMap *map,
                       const PlayArea *area, const PointView *view);

// The answers (report.c, folder.c).

// What a run has found of one map.
typedef struct {
    bool is_measured, has_after;
    Figures before, after;
    double hearing_lost; // in percent, if it was tightened
} Saving;

int whole_percent_saved(double before, double after);

// The map as -report has tried it out.
typedef struct {
    Bsp full, tightened;
} Trials;

// Answers the flags. `trials` is null without -report.
Saving report_inspect(Run *run, const VisOptions *options, const CompiledMap *map,
                      const Trials *trials);

// Tells the cost of a map under its old PVS and its new, which may have more leaves.
Saving report_change(Run *run, const VisOptions *options, const CompiledMap *map, const Bsp *after);

// Does the work for each of the run's maps, and prints a table of them.
typedef Saving (*MapWork)(Run *run, const CompiledMap *map, VisOptions options);
void report_each_map(Run *run, const VisOptions *options, MapWork work);
