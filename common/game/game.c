#include "common/game/game.h"

#include "common/base/text.h"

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
        .format = BSP_30,
        .wad_version = '3',
        .textures_have_palettes = true,
        .light_channels = 3,
        .liquid_prefixes = (const char *const[]){"!", "water", "laser", NULL},
        .hull_count = 4,
        .hulls = {HULL(0, 0, 0), HULL(16, -36, 36), HULL(32, -32, 32), HULL(16, -18, 18)},
        .eye_height = 28,
        .checks_map_crc = true,
        .engine = "goldsrc",
    },
    {
        .id = GAME_QUAKE,
        .name = "quake",
        .title = "Quake",
        .format = BSP_29,
        .has_wide_format = true,
        .wad_version = '2',
        .light_channels = 1,
        .liquid_prefixes = (const char *const[]){"*", NULL},
        .hull_count = 3,
        .hulls = {HULL(0, 0, 0), HULL(16, -24, 32), HULL(32, -24, 64)},
        .eye_height = 22,
        .sees_through_liquids = true,
        .has_ambient_sounds = true,
        .engine = "quake",
        .common_port = "quakespasm",
    },
};

const Game *game_of_id(GameId id) {
    return &games[id];
}

const Game *game_of_format(BspFormat format) {
    const bool wide = format == BSP_2 || format == BSP_2PSB;
    const Game *game = games;
    while (game < &games[GAME_COUNT - 1] &&
           !(wide ? game->has_wide_format : game->format == format))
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

const char *contents_name(int contents) {
    static const char *const names[] = {"empty",      "solid",        "water",       "slime",
                                        "lava",       "sky",          "origin",      "clip",
                                        "current_0",  "current_90",   "current_180", "current_270",
                                        "current_up", "current_down", "translucent", "ladder"};
    return contents < 0 && contents >= -COUNT_OF(names) ? names[-1 - contents] : "unknown";
}
