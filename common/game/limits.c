#include "common/game/limits.h"

#include "common/game/usage.h"

static const struct {
    const char *key;  // in JSON and the chart
    const char *noun; // in messages
    bool stops_loading;
    const char *remedy;
} kinds[LIMIT_COUNT] = {
    {"models", "brush models", true, "join brush entities, or make them part of the world"},
    {"entities", "entities", false, "remove some, or have players raise the limit (-num_edicts)"},
    {"planes", "planes", true, "simplify the brushes"},
    {"vertices", "vertices", true, "simplify the brushes"},
    {"texinfo", "texture alignments", true, "align more faces alike"},
    {"faces", "world faces", false,
     "raise texture scales, and hide unseen faces with NULL or skip"},
    {"marksurfaces", "marksurfaces", false, "make small brushes detail or entities"},
    {"nodes", "nodes", true, "simplify the brushes"},
    {"leaves", "world leaves", false, "turn intricate brushes into entities"},
    {"clipnodes", "clipnodes", true,
     "cover intricate brushes with clip brushes, or take away their collision"},
    {"extent", "texels across a lit face (Bad surface extents)", true, "lower bsp's -subdivide"},
    {"lightmap_pages", "lightmap pages (AllocBlock: full)", true,
     "raise the scale of these textures"},
    {"styles", "light styles", true, "give fewer names to switched lights"},
};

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

// The port that most players run, unless the user has named an engine.
static const Engine *fallback_engine(const Run *run) {
    return run->common.engine ? NULL : find_engine(run->game->common_port);
}

static int limit_of(const Engine *engine, Limit limit, bool wide) {
    return wide && limit >= LIMIT_PLANES && limit <= LIMIT_CLIPNODES ? 0 : engine->limits[limit];
}

static bool exceeds(const Engine *engine, Limit limit, int used, bool wide) {
    return limit_of(engine, limit, wide) && used > limit_of(engine, limit, wide);
}

static const char *roomier_engine(Run *run, Limit limit, int used) {
    for (int i = 0; i < COUNT_OF(engines); i++)
        if (engines[i].games & FOR_GAME(run->game->id) && !exceeds(&engines[i], limit, used, false))
            return text_print(run->arena, ", or build for %s with -limits %s", engines[i].title,
                              engines[i].name);
    return "";
}

static void report(Run *run, const Engine *engine, Limit limit, int used, const char *culprits) {
    const Engine *fallback = fallback_engine(run);
    const bool stops =
        kinds[limit].stops_loading && (!fallback || exceeds(fallback, limit, used, false));
    (stops ? log_error : log_warning)(
        run->log, place_in(run->name, 0), "the map has %d %s, and %s allows %d%s%s; %s%s", used,
        kinds[limit].noun, engine->title, engine->limits[limit],
        culprits && *culprits ? "; the most are used by " : "", culprits ? culprits : "",
        kinds[limit].remedy, roomier_engine(run, limit, used));
}

void limits_check_one(Run *run, Limit limit, int used, const char *culprits) {
    const Engine *engine = run_engine(run);
    run_tally(run, kinds[limit].key, used, engine->limits[limit]);
    if (exceeds(engine, limit, used, false))
        report(run, engine, limit, used, culprits);
}

typedef struct {
    const Engine *engine;
    bool wide;
    int used[LIMIT_COUNT];
} Chart;

static Chart measure(Run *run, const Bsp *bsp, const Entities *entities) {
    Chart chart = {run_engine(run), bsp->format != run->game->format};
    if (chart.wide && !chart.engine->loads_wide_format && fallback_engine(run))
        chart.engine = fallback_engine(run);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const int most = limit_of(chart.engine, limit, chart.wide);
        chart.used[limit] = usage_count(run->arena, bsp, entities, limit, most);
        run_tally(run, kinds[limit].key, chart.used[limit], most);
    }
    return chart;
}

static double fullness(const Chart *chart, Limit limit) {
    const int most = limit_of(chart->engine, limit, chart->wide);
    return most ? (double)chart->used[limit] / most : 0;
}

static void print_all(Run *run, const Chart *chart, const Bsp *bsp) {
    log_info(run->log, "use against the limits of %s:", chart->engine->title);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const int most = limit_of(chart->engine, limit, chart->wide);
        const char *share =
            most ? text_print(run->arena, " of %-6d %5.1f%%", most, 100 * fullness(chart, limit))
                 : "";
        log_info(run->log, "  %-15s %8d%s", kinds[limit].key, chart->used[limit], share);
    }
    log_info(run->log, "  %-15s %8d kB", "textures", (int)(bsp->texture_lump.size + 1023) / 1024);
    log_info(run->log, "  %-15s %8d kB", "lighting", (int)(bsp->lighting.size + 1023) / 1024);
    log_info(run->log, "  %-15s %8d kB", "visibility", (int)(bsp->visibility.size + 1023) / 1024);
}

static void print_fullest(Run *run, const Chart *chart) {
    // Every map comes close to the extent by design.
    bool shown[LIMIT_COUNT] = {[LIMIT_EXTENT] = true, [LIMIT_STYLES] = true};
    Buffer line = {.arena = run->arena};
    for (int rank = 0; rank < 3; rank++) {
        Limit top = LIMIT_COUNT;
        for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
            if (!shown[limit] &&
                (top == LIMIT_COUNT || fullness(chart, limit) > fullness(chart, top)))
                top = limit;
        shown[top] = true;
        if (fullness(chart, top) > 0)
            buffer_print(&line, "%s %s %d (%.0f%%)", rank ? "," : "", kinds[top].key,
                         chart->used[top], 100 * fullness(chart, top));
    }
    log_info(run->log, "nearest the limits of %s:%s", chart->engine->title, buffer_text(&line));
}

void limits_check(Run *run, const Bsp *bsp, const Entities *entities) {
    const Chart chart = measure(run, bsp, entities);
    if (chart.wide && !chart.engine->loads_wide_format)
        log_error(run->log, place_in(run->name, 0),
                  "%s cannot load %s; make the map smaller, or drop -limits", chart.engine->title,
                  bsp_format_name(bsp->format));
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        if (exceeds(chart.engine, limit, chart.used[limit], chart.wide))
            report(run, chart.engine, limit, chart.used[limit],
                   usage_culprits(run->arena, bsp, entities, limit));
    if (run->common.chart)
        print_all(run, &chart, bsp);
    else
        print_fullest(run, &chart);
}

void limits_chart(Run *run, const Bsp *bsp) {
    if (!run->common.chart && !run->common.json)
        return;
    const Entities entities = entities_read(run->arena, run->log, run->name, bsp->entities);
    const Chart chart = measure(run, bsp, &entities);
    if (run->common.chart)
        print_all(run, &chart, bsp);
}
