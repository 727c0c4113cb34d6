// The WADs that a map asks for: finding them, and what they say about the game.
#pragma once

#include "common/format/wad.h"
#include "csg/map/map.h"
#include "csg/settings.h"

typedef struct {
    const char *name; // as it was asked for
    Place place;
    bool embedded, external; // its textures go into the BSP, or stay out, whatever the game does
    const char *fault;       // why it could not be opened, or null
    bool used;               // the BSP leaves some texture to it
    Wad wad;
} WadSource;

typedef ARRAY(WadSource) Wads;

// All that are listed, with the embedded ones first. One that cannot be opened has its `fault`.
Wads wads_open(Run *run, const Settings *settings, const Map *map);

const Game *wads_game(Run *run, const Wads *wads);

// The first WAD that has a texture, or null.
WadSource *wads_find(const Wads *wads, const char *name, const WadEntry **entry);
