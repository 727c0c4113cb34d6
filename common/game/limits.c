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

static bool stops_loading(const Run *run, Limit limit, int used) {
    const Engine *fallback = fallback_engine(run);
    return kinds[limit].stops_loading && !(fallback && engine_takes(fallback, limit, used, false));
}

static void report(Run *run, const Engine *engine, Limit limit, int used, const char *culprits) {
    Buffer text = {.arena = run->arena};
    buffer_print(&text, "the map has %d %s, and %s allows %d; ", used, kinds[limit].noun,
                 engine->title, engine->limits[limit]);
    if (culprits && *culprits)
        buffer_print(&text, "the most are used by %s; ", culprits);
    buffer_print(&text, "%s", kinds[limit].remedy);
    const Engine *roomier = roomier_engine(run->game, limit, used);
    if (roomier)
        buffer_print(&text, ", or build for %s with -limits %s", roomier->title, roomier->name);
    log_problem(run->log, stops_loading(run, limit, used) ? SEVERITY_ERROR : SEVERITY_WARNING,
                place_in(run->name, 0), "%s", buffer_text(&text));
}

void limits_check_one(Run *run, Limit limit, int used, const char *culprits) {
    const Engine *engine = run_engine(run);
    run_tally(run, kinds[limit].key, used, engine->limits[limit]);
    if (!engine_takes(engine, limit, used, false))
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
        const int most = engine_limit(chart.engine, limit, chart.wide);
        chart.used[limit] = usage_count(run->arena, bsp, entities, limit, most);
        run_tally(run, kinds[limit].key, chart.used[limit], most);
    }
    return chart;
}

static double fullness(const Chart *chart, Limit limit) {
    const int most = engine_limit(chart->engine, limit, chart->wide);
    return most ? (double)chart->used[limit] / most : 0;
}

static void print_all(Run *run, const Chart *chart, const Bsp *bsp) {
    log_info(run->log, "use against the limits of %s:", chart->engine->title);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const int most = engine_limit(chart->engine, limit, chart->wide);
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
    enum { NAMED = 3 };
    // Every map comes close to the extent by design, and one switched light takes style 32.
    bool shown[LIMIT_COUNT] = {[LIMIT_EXTENT] = true, [LIMIT_STYLES] = true};
    Buffer line = {.arena = run->arena};
    for (int rank = 0; rank < NAMED; rank++) {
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
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const int used = chart.used[limit];
        const bool csg_warned =
            (limit == LIMIT_MODELS || limit == LIMIT_ENTITIES) && !stops_loading(run, limit, used);
        if (!engine_takes(chart.engine, limit, used, chart.wide) && !csg_warned)
            report(run, chart.engine, limit, used,
                   usage_culprits(run->arena, bsp, entities, limit));
    }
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
