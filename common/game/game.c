#include "common/game/game.h"

// The limits are in the order of Limit. Model slots are shared with sprites and studio models, and
// the first is empty. Half-Life's weapons, items and player alone take over 80 slots, and Quake's
// over 25; `game_models` adds a few monsters.
// clang-format off
static const Engine goldsrc = {"goldsrc", "GoldSrc",
    { 511,   900, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64},
    .game_models = 112, .texture_texels = 512 * 512};
static const Engine hl25 = {"hl25", "GoldSrc since its 25th anniversary",
    { 511,  1200, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64},
    .game_models = 112, .texture_texels = 512 * 512};
static const Engine rehlds = {"rehlds", "ReHLDS",
    { 511,   900, 32768, 65536, 32768, 32768, 32768, 32767, 32736, 32767,  512,  64,  64},
    .game_models = 112, .texture_texels = 512 * 512};
static const Engine xash3d = {"xash3d", "Xash3D",
    {2048,  8192, 65536, 65536, 32768, 65536, 65536, 32767, 32767, 32767, 2032, 255, 256},
    .loads_wide_format = true, .sends_wide_coordinates = true, .escapes_quotes = true};
static const Engine sven = {"sven", "Sven Co-op",
    {4095,  8192, 65535, 65535, 32767, 65535, 65535, 32767, 65535, 32767, 1024, 1024, 64},
    .sends_wide_coordinates = true, .texture_texels = 1024 * 1024};
static const Engine quake = {"quake", "the original Quake",
    { 255,   600, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64},
    .game_models = 40, .texture_texels = 640 * 480};
static const Engine quakespasm = {"quakespasm", "QuakeSpasm",
    {4095, 32000, 32768, 65536, 32768, 65536, 65536, 32767, 32766, 65520, 2000,   0,  64},
    .loads_wide_format = true, .sends_wide_coordinates = true};
// clang-format on

#define HULL(half_width, bottom, top)               \
    {                                               \
        {{-(half_width), -(half_width), bottom}}, { \
            { half_width, half_width, top }         \
        }                                           \
    }

static const Game games[GAME_COUNT] = {
    {
        .id = GAME_HALFLIFE,
        .name = "halflife",
        .title = "Half-Life",
        .dialect = DIALECT_HALFLIFE,
        .format = &format_bsp30,
        .wad_version = '3',
        .liquid_prefixes = (const char *const[]){"!", "water", "laser", NULL},
        // GoldSrc clips a decal to a face in a buffer of 32 points, and clipping adds four.
        .max_face_edges = 28,
        .hull_count = 4,
        .hulls = {HULL(0, 0, 0), HULL(16, -36, 36), HULL(32, -32, 32), HULL(16, -18, 18)},
        .eye_height = 28,
        .crouch_hull = 3,
        .jump_height = 63,
        .push_scale = 1,
        .unstick_reach = {{2, 2, 6}},
        .fill = {.occupant_lift = 1, .origin_zero_leaks = true},
        .entity_leaves = 48,
        .checks_map_crc = true,
        .engines = (const Engine *const[]){&goldsrc, &hl25, &rehlds, &xash3d, &sven, NULL},
    },
    {
        .id = GAME_QUAKE,
        .name = "quake",
        .title = "Quake",
        .dialect = DIALECT_QUAKE,
        .format = &format_bsp29,
        .has_wide_format = true,
        .wad_version = '2',
        .liquid_prefixes = (const char *const[]){"*", NULL},
        // GLQuake stops at a liquid or sky face of more.
        .max_face_edges = 60,
        .hull_count = 3,
        .hulls = {HULL(0, 0, 0), HULL(16, -24, 32), HULL(32, -24, 64)},
        .eye_height = 22,
        .crouch_hull = 1,
        .jump_height = 45,
        .push_scale = 10,
        .unstick_reach = {{1, 1, 17}},
        .fill = {.hull_occupant_reach = 0.05,
                 .fills_hull_pockets = true,
                 .fills_detail = true,
                 .has_item_models = true},
        .sees_through_liquids = true,
        .has_ambient_sounds = true,
        .entity_leaves = 16,
        .has_static_entities = true,
        .trains_go_by_corner = true,
        .engines = (const Engine *const[]){&quake, &quakespasm, &xash3d, NULL},
        .common_port = &quakespasm,
    },
};

const Game *game_of_id(GameId id) {
    return &games[id];
}

const Game *game_named(const char *name) {
    for (int i = 0; i < GAME_COUNT; i++)
        if (text_alike(games[i].name, name))
            return &games[i];
    return NULL;
}

const Engine *engine_named(const Game *game, const char *name) {
    const Engine *const *engine = game->engines;
    while (*engine && !text_alike((*engine)->name, name))
        engine++;
    return *engine;
}

bool game_has_format(const Game *game, const Format *format) {
    return format == game->format || (game->has_wide_format && format_is_wide(format));
}

const Game *game_of_format(const Format *format) {
    const Game *game = games;
    while (game < &games[GAME_COUNT - 1] && !game_has_format(game, format))
        game++;
    return game;
}

bool game_texture_is_sky(const char *name) {
    return text_starts_alike(name, "sky");
}

bool game_texture_is_liquid(const Game *game, const char *name) {
    for (const char *const *prefix = game->liquid_prefixes; *prefix; prefix++)
        if (text_starts_alike(name, *prefix))
            return true;
    return false;
}

int engine_limit(const Engine *engine, Limit limit, bool wide) {
    return wide && limit >= LIMIT_PLANES && limit <= LIMIT_CLIPNODES ? 0 : engine->limits[limit];
}

bool engine_takes(const Engine *engine, Limit limit, int used, bool wide) {
    const int most = engine_limit(engine, limit, wide);
    return !most || used <= most;
}

void target_pack(Buffer *out, Target target) {
    buffer_string(out, target.game->name);
    buffer_string(out, target.engine ? target.engine->name : "");
}

Target target_unpack(Arena *arena, Reader *reader) {
    const Game *game = game_named(read_string(reader, arena));
    const char *engine = read_string(reader, arena);
    const Target target = {game ? game : games, game ? engine_named(game, engine) : NULL};
    reader->failed |= !game || (*engine && !target.engine);
    return target;
}
