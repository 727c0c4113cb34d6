// Games and engines, each a row of data. Code asks the row what it needs, never which game it is.
// A game says how a map is built; an engine, how much of each thing it can load.
#pragma once

#include "common/format/bspfile.h"
#include "common/math/box.h"

typedef enum {
    LIMIT_MODELS,
    LIMIT_ENTITIES,
    LIMIT_PLANES,
    LIMIT_VERTICES,
    LIMIT_TEXINFO,
    LIMIT_FACES,
    LIMIT_MARKSURFACES,
    LIMIT_NODES,
    LIMIT_LEAVES,
    LIMIT_CLIPNODES,
    LIMIT_EXTENT,
    LIMIT_LIGHTMAP_PAGES,
    LIMIT_STYLES,
    LIMIT_COUNT
} Limit;

typedef struct {
    const char *name; // for -limits
    const char *title;
    int limits[LIMIT_COUNT];     // 0 for none
    bool loads_wide_format;      // and then counts no records
    bool sends_wide_coordinates; // past the original +-4096
    int game_models; // about how many model slots the game's own models and sprites take; 0 if the
                     // limit leaves them room
    int texture_texels;  // the most in one texture; 0 for any
    bool escapes_quotes; // it reads \" in the entity lump as a quote within the text
} Engine;

// Whose compilers a game's maps are written for. It picks the tool textures, the entity keys, the
// flags and the light model. Programs switch on it, so the compiler points out a missing case.
typedef enum { DIALECT_HALFLIFE, DIALECT_QUAKE } Dialect;

// How bsp tells the inside from the outside. The games' compilers differ, and maps rely on it.
typedef struct {
    double occupant_lift;       // an entity counts from this far above its origin
    double hull_occupant_reach; // in a collision hull, it also counts in open space this near
    bool origin_zero_leaks;     // an entity at 0 0 0 can start a leak
    bool fills_hull_pockets;    // by default, collision hulls are filled as hull 0 is
    bool fills_detail;          // the default of -filldetail
    bool has_item_models;       // a map with no player start is one, and need not be sealed
} GameFill;

typedef enum { GAME_HALFLIFE, GAME_QUAKE, GAME_COUNT } GameId;

typedef struct {
    GameId id;
    const char *name;  // for -game
    const char *title; // for messages
    Dialect dialect;

    const Format *format;
    bool has_wide_format;               // BSP2 may replace `format`
    char wad_version;                   // '2' or '3'
    const char *const *liquid_prefixes; // of textures that the engine warps; null ends the list
    int max_face_edges;

    int hull_count;
    Box hulls[MAX_HULLS]; // the mover's box about its origin; hull 0 is a point
    double eye_height;    // above the origin of a standing player
    int crouch_hull;      // the player's smallest
    double jump_height;   // of his feet, with a crouch in the air if the game has one
    double push_scale;    // from a trigger_push's "speed" to his
    Vec3 unstick_reach;   // how far the engine moves a stuck player, aside and up, to free them
    GameFill fill;

    bool sees_through_liquids; // by default, in vis
    bool has_ambient_sounds;   // levels in each leaf
    int entity_leaves;         // the most leaves that its servers link an entity to
    bool has_static_entities;  // its clients link func_illusionary, from a small pool
    bool trains_go_by_corner;  // a func_train puts its lowest corner on its path, not its centre
    bool checks_map_crc;       // the server refuses a client whose visibility differs

    const Engine *const *engines; // its own first, then in the order of advice; null ends the list
    const Engine *common_port;    // if most players run it, passing only its own's limits warns
} Game;

// What a map is built for. csg chooses it, and x.csg and x.src carry it to the later programs.
typedef struct {
    const Game *game;
    const Engine *engine; // null unless -limits has named one
} Target;

const Game *game_of_id(GameId id);
const Game *game_named(const char *name);                       // or null
const Engine *engine_named(const Game *game, const char *name); // or null

bool game_has_format(const Game *game, const Format *format);
// The game that a BSP is taken for when nothing else tells.
const Game *game_of_format(const Format *format);

bool game_texture_is_sky(const char *name);
bool game_texture_is_liquid(const Game *game, const char *name);

// The engine whose limits apply: the one named, or else the game's own.
static inline const Engine *target_engine(Target target) {
    return target.engine ? target.engine : target.game->engines[0];
}

// `wide` is for a BSP2 file. A limit of 0 is none.
int engine_limit(const Engine *engine, Limit limit, bool wide);
bool engine_takes(const Engine *engine, Limit limit, int used, bool wide);

// For our own binary files. A target that this version does not know fails the reader.
void target_pack(Buffer *out, Target target);
Target target_unpack(Arena *arena, Reader *reader);
