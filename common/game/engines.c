#include "common/game/engines.h"

#define HALFLIFE FOR_GAME(GAME_HALFLIFE)
#define QUAKE FOR_GAME(GAME_QUAKE)

// In the order of Limit. Model slots are shared with sprites and studio models, and the first is
// empty.
// clang-format off
static const Engine engines[] = {
    {"goldsrc", "GoldSrc", HALFLIFE,
     { 511,   900, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64}},
    {"hl25", "GoldSrc since its 25th anniversary", HALFLIFE,
     { 511,  1200, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64}},
    {"rehlds", "ReHLDS", HALFLIFE,
     { 511,   900, 32768, 65536, 32768, 32768, 32768, 32767, 32736, 32767,  512,  64,  64}},
    {"xash3d", "Xash3D", HALFLIFE | QUAKE,
     {4095,  8192, 65536, 65536, 32768, 65536, 65536, 32767, 32767, 32767,    0, 255, 256}, true},
    {"quake", "the original Quake", QUAKE,
     { 255,   600, 32768, 65536, 32768, 32768, 32768, 32767,  8192, 32767,  256,  64,  64}},
    {"quakespasm", "QuakeSpasm", QUAKE,
     {4095, 32000, 32768, 65536, 32768, 65536, 65536, 32767, 32766, 65520, 2000,   0,  64}, true},
};
// clang-format on

static const Engine *find_engine(const char *name) {
    for (int i = 0; name && i < COUNT_OF(engines); i++)
        if (text_alike(engines[i].name, name))
            return &engines[i];
    return NULL;
}

const Engine *run_engine(Run *run) {
    const Engine *engine = find_engine(run->common.engine ? run->common.engine : run->game->engine);
    if (engine && engine->games & FOR_GAME(run->game->id))
        return engine;
    Buffer names = {.arena = run->arena};
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (engines[i].games & FOR_GAME(run->game->id))
            buffer_print(&names, " %s", engines[i].name);
    log_fatal(run->log, NOWHERE, "-limits cannot take '%s'; for %s give one of:%s",
              run->common.engine, run->game->title, buffer_text(&names));
}

const Engine *fallback_engine(const Run *run) {
    return run->common.engine ? NULL : find_engine(run->game->common_port);
}

int engine_limit(const Engine *engine, Limit limit, bool wide) {
    return wide && limit >= LIMIT_PLANES && limit <= LIMIT_CLIPNODES ? 0 : engine->limits[limit];
}

bool engine_takes(const Engine *engine, Limit limit, int used, bool wide) {
    const int most = engine_limit(engine, limit, wide);
    return !most || used <= most;
}

const Engine *roomier_engine(const Game *game, Limit limit, int used) {
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (engines[i].games & FOR_GAME(game->id) && engine_takes(&engines[i], limit, used, false))
            return &engines[i];
    return NULL;
}
