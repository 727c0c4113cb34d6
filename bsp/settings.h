// What the flags, the map's own keys and the game ask of bsp.
#pragma once

#include "common/cli/run.h"
#include "common/format/csgfile.h"

typedef enum {
    FILL_AUTO,
    FILL_INSIDE, // all that no entity reaches becomes solid
    FILL_OUTSIDE // only the void does
} FillType;

typedef struct {
    const GameFill *rules;

    bool no_fill, fill_detail;
    int fill_type;
    bool allow_leaks, keep_prt;
    double leak_spacing; // between the points of x.pts; 0 for its corners alone

    int max_node_size; // 0 for any
    bool good_tree;

    bool no_merge, no_edge_reuse, software;
    int subdivide; // texels; 0 for never
    int max_edges; // 0 for any
    int tjunc;

    bool no_clip, no_hull2, no_brink, no_clipnode_merge;

    bool transwater, force_prt1;
    bool bsp2, bsp_2psb, allow_upgrade;
} Settings;

enum { TJUNC_NONE, TJUNC_ROTATE };
enum { MIN_SUBDIVIDE = 64, MIN_MAX_EDGES = 4 };

extern const OptionSection *const bsp_sections[];

// The game's defaults, then the flags, then info_compile_parameters.
Settings settings_read(Run *run, const CsgFile *csg);
