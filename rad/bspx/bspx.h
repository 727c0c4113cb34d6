// What newer engines read beyond the ordinary lightmaps: finer lightmaps, more styles, the
// direction of light, light past white, a grid that lights models, and smoothed normals.
#pragma once

#include "rad/bounce/bounce.h"
#include "rad/bspx/stored.h"
#include "rad/lightmaps.h"

// options.c

extern const OptionSection bspx_size_options, bspx_options, bspx_quake_options;

void bspx_read_options(Scene *scene);

// The size of a luxel, as shifted and as decoupled lightmaps give it.
typedef struct {
    int shift;    // it spans 2 to this power of texels
    double units; // or this many units; 0 for no decoupled lightmap
} LuxelSize;

// The size that an entity's keys ask for. What they leave out is as in `wider`.
LuxelSize luxel_size_of(Run *run, const Entity *entity, LuxelSize wider);
LuxelSize luxel_size_of_world(const Scene *scene);

// sets.c

// The lightmaps of one kind, for each face. All is null if the map has no such kind.
struct LightmapSet {
    LightmapLayout *layouts;
    bool *is_own; // or else the face shares the luxels of the kind before
    Lightmap *lightmaps;
};

// Decides which faces get luxels of each kind, and refuses too many. Under -litonly, they get those
// that they have. Returns LUXEL_KINDS sets, with black lightmaps.
LightmapSet *sets_plan(Scene *scene);

// Once all is lit, gives every layout its styles and its place in the lighting lump, with the
// ordinary lightmaps first. Returns the lump's length in luxels.
int sets_place(Scene *scene, LightmapSet *sets);

// Puts the layouts in the BSP: the ordinary ones in its faces, and the others in lumps.
void sets_store(Scene *scene, const LightmapSet *sets);

// directions.c

// Gives each style of a lightmap its directions, in `arena`, from the sums that direct_light left
// by slot.
void directions_encode(Arena *arena, const Scene *scene, const Filter *filter, const Layers *sums,
                       Lightmap *lightmap);

// The FACENORMALS lump.
Bytes normals_lump(Arena *arena, const Scene *scene);

// lightgrid.c

typedef struct LightGrid LightGrid;

// Lays the grid over the map, and refuses too many points. Null if none is asked for.
LightGrid *light_grid_plan(Scene *scene);

// Lights the points, and returns the LIGHTGRID_OCTREE lump. `radiosity` may be null.
Bytes light_grid_lump(LightGrid *grid, const Lights *lights, const Radiosity *radiosity);
