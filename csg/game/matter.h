// What a brush is made of, as its textures say.
#pragma once

#include "common/game/game.h"
#include "csg/map/map.h"

// Matter is a contents value, or one of these, which no BSP holds.
enum {
    MATTER_SPLITTER = 1, // fills nothing, but cuts the faces that it touches
    MATTER_MIST,         // fills nothing, but hides the faces between two brushes of mist
    MATTER_VISBLOCKER,   // fills nothing, but stops vis
    MATTER_FENCE,        // solid, but seen through
    MATTER_WALL,         // solid that cuts no other solid's faces
    MATTER_CLIP,
    MATTER_ORIGIN,
    MATTER_BOUNDS,
};

int matter_contents(int matter);

static inline bool matter_is_liquid(int matter) {
    return matter < CONTENTS_SOLID && matter != CONTENTS_SKY;
}

typedef enum {
    LOOK_DRAWN,
    LOOK_UNLISTED,
    LOOK_NULL, // bounds the brush unseen
    LOOK_HINT,
    LOOK_NONE, // no face at all
} Look;

// How strongly a side claims its matter for the brush. The first of the strongest wins.
typedef enum { SAY_NONE, SAY_WEAK, SAY_PLAIN, SAY_FINAL } Say;

enum {
    SIDE_UNLIT = 1 << 0,
    SIDE_UNEXPANDED = 1 << 1, // stays where it is in the collision hulls
    SIDE_STEERS = 1 << 2,     // stays as a splitter where it is buried
    SIDE_TRIGGER = 1 << 3,    // drawn under -nonullifytrigger
    SIDE_SKIP = 1 << 4,       // drawn under -noskip
    SIDE_WARPS = 1 << 5,      // the engine draws it from both sides if it is on an entity
    BRUSH_UNEXPANDED = 1 << 6,
    BRUSH_NOCLIP = 1 << 7,
    BRUSH_CLIP = 1 << 8,
    BRUSH_HINT = 1 << 9, // its other sides are no faces
};

typedef struct {
    const char *name; // a pattern
    int matter;
    Say say;
    Look look;
    unsigned flags;
    unsigned clip_hulls; // a bit for each hull, where BRUSH_CLIP does not mean them all
} TextureRule;

// In a pattern, which is in lower case, ? stands for any character and a final ~ for any ending.
bool name_matches(const char *pattern, const char *name);

// The first row that the name matches. The table's last row matches all.
TextureRule texture_rule_find(const TextureRule *table, const char *name);

typedef struct {
    int matter;
    unsigned flags, clip_hulls; // of all its sides
    int decider, dissenter;     // sides; the second is -1 unless the contents are mixed
} Nature;

// `rules` has a row for each of the map's textures.
Nature brush_nature(const TextureRule *rules, const MapBrush *brush);
