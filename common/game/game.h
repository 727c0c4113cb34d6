// A game is a row of data. Code asks the row what it needs, never which game it is.
#pragma once

#include "common/math/box.h"

#include <stdint.h>

// As a leaf or clipnode stores them.
typedef enum {
    CONTENTS_EMPTY = -1,
    CONTENTS_SOLID = -2,
    CONTENTS_WATER = -3,
    CONTENTS_SLIME = -4,
    CONTENTS_LAVA = -5,
    CONTENTS_SKY = -6,
    CONTENTS_CURRENT_0 = -9,
    CONTENTS_CURRENT_90 = -10,
    CONTENTS_CURRENT_180 = -11,
    CONTENTS_CURRENT_270 = -12,
    CONTENTS_CURRENT_UP = -13,
    CONTENTS_CURRENT_DOWN = -14,
    CONTENTS_TRANSLUCENT = -15,
    CONTENTS_LADDER = -16,
} Contents;

const char *contents_name(int contents);

static inline bool contents_are_opaque(int contents) {
    return contents == CONTENTS_SOLID || contents == CONTENTS_SKY;
}

typedef enum { BSP_29, BSP_30, BSP_2, BSP_2PSB } BspFormat;

// A program with more to say about each game keeps a table of its own in this order.
typedef enum { GAME_HALFLIFE, GAME_QUAKE, GAME_COUNT } GameId;

enum { MAX_HULLS = 4 };

typedef struct {
    GameId id;
    const char *name;  // for -game
    const char *title; // for messages

    BspFormat format;
    bool has_wide_format; // BSP2 may replace `format`
    char wad_version;     // '2' or '3'
    bool textures_have_palettes;
    int light_channels;                 // bytes a sample in the lighting lump
    const char *const *liquid_prefixes; // of textures that the engine warps; null ends the list

    int hull_count;
    Box hulls[MAX_HULLS]; // the mover's box about its origin; hull 0 is a point
    double eye_height;    // above the origin of a standing player

    bool sees_through_liquids; // by default, in vis
    bool has_ambient_sounds;   // levels in each leaf
    bool checks_map_crc;       // the server refuses a client whose visibility differs
    const char *engine;        // whose limits apply by default
    const char *common_port;   // if most players run it, passing only `engine`'s limits just warns
} Game;

const Game *game_of_id(GameId id);
const Game *game_of_format(BspFormat format);

bool game_texture_is_sky(const char *name);
bool game_texture_is_liquid(const Game *game, const char *name);
