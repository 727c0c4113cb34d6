#include "common/game/limits.h"

#include "common/base/hash.h"
#include "common/format/bspquery.h"
#include "common/game/atlas.h"

enum { LEADERS_NAMED = 4, STRICTEST_EXTENT = 256 };
#define LEAST_SHARE 0.005 // a smaller one would print as 0%
#define OWN_SHARE 0.02    // an entity with less is counted with the rest of its class
#define DISTRICT 512.0    // the side of the cubes that leaves are counted in

// A part of a total, by name.
typedef struct {
    const char *name;
    double amount;
} Share;

typedef struct {
    ARRAY(Share) items;
    HashTable lookup;
} Shares;

static void shares_add(Arena *arena, Shares *shares, const char *name, double amount) {
    const uint64_t hash = hash_text_alike(name);
    for (HashProbe p = hash_probe(&shares->lookup, hash); hash_next(&p);) {
        if (text_alike(shares->items.at[p.index].name, name)) {
            shares->items.at[p.index].amount += amount;
            return;
        }
    }
    hash_insert(arena, &shares->lookup, hash,
                ARRAY_PUSH(arena, &shares->items, (Share){name, amount}));
}

static int by_amount(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const Share *)b)->amount, ((const Share *)a)->amount);
}

static const char *shares_leaders(Arena *arena, Shares *shares) {
    Share *items = shares->items.at;
    sort_stable(arena, items, shares->items.count, sizeof *items, by_amount, NULL);
    double total = 0;
    for (int i = 0; i < shares->items.count; i++)
        total += items[i].amount;
    Buffer text = {.arena = arena};
    const int named = min_int(shares->items.count, LEADERS_NAMED);
    for (int i = 0; i < named && items[i].amount > total * LEAST_SHARE; i++)
        buffer_print(&text, "%s%s (%.0f%%)", i ? ", " : "", items[i].name,
                     100 * items[i].amount / total);
    return buffer_text(&text);
}

// The games remove an unnamed light as soon as it spawns.
static bool takes_a_slot(const Entity *entity) {
    const bool light = entity_is(entity, "light") || entity_is(entity, "light_spot");
    return !light || entity_has(entity, "targetname");
}

static int face_extent(const Bsp *bsp, const BspFace *face) {
    if (bsp->texinfos.at[face->texinfo].flags & TEX_SPECIAL)
        return 0;
    const LightmapExtent extent = bsp_face_extent(bsp, face);
    return (max_int(extent.size[0], extent.size[1]) - 1) * LUXEL_SIZE;
}

int limit_use(Arena *scratch, const Game *game, const Bsp *bsp, const Entities *entities,
              Limit limit, int most) {
    int count = 0;
    switch (limit) {
    case LIMIT_MODELS:
        return bsp->models.count;
    case LIMIT_VERTICES:
        return bsp->vertices.count;
    case LIMIT_TEXINFO:
        return bsp->texinfos.count;
    case LIMIT_FACES:
        return bsp->models.at[0].face_count;
    case LIMIT_MARKSURFACES:
        return bsp->marks.count;
    case LIMIT_NODES:
        return bsp->nodes.count;
    case LIMIT_LEAVES:
        return bsp->models.at[0].visleafs;
    case LIMIT_CLIPNODES:
        return bsp->clipnodes.count;
    case LIMIT_LIGHTMAP_PAGES:
        return atlas_pages(scratch, game, bsp, most);
    case LIMIT_PLANES: // only faces name a plane in 16 bits
        for (int i = 0; i < bsp->faces.count; i++)
            count = max_int(count, bsp->faces.at[i].plane + 1);
        return count;
    case LIMIT_EXTENT:
        for (int i = 0; i < bsp->faces.count; i++)
            count = max_int(count, face_extent(bsp, &bsp->faces.at[i]));
        return count;
    case LIMIT_STYLES: // other entities use the key for other things
        for (int i = 0; i < entities->count; i++)
            if (text_starts(entity_class(&entities->at[i]), "light"))
                count = max_int(
                    count, min_int(entity_int(NULL, &entities->at[i], "style", 0), NO_STYLE) + 1);
        return count;
    default: // LIMIT_ENTITIES
        for (int i = 0; i < entities->count; i++)
            count += takes_a_slot(&entities->at[i]);
        return count;
    }
}

static void share_by_class(Arena *arena, Shares *shares, const Entities *entities, Limit limit) {
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const bool counts = limit == LIMIT_MODELS ? entity_model(entity) > 0 : takes_a_slot(entity);
        shares_add(arena, shares, entity_class(entity), counts);
    }
}

static void share_by_texture(Arena *arena, Shares *shares, const Game *game, const Bsp *bsp,
                             Limit limit) {
    for (int i = 0; i < bsp->faces.count; i++) {
        const BspFace *face = &bsp->faces.at[i];
        const double amount = limit == LIMIT_LIGHTMAP_PAGES ? (double)atlas_luxels(game, bsp, face)
                              : limit == LIMIT_EXTENT ? face_extent(bsp, face) > STRICTEST_EXTENT
                                                      : 1;
        shares_add(arena, shares, bsp_face_texture(bsp, face)->name, amount);
    }
}

static int count_nodes(const Bsp *bsp, bool clip, int child, bool *counted) {
    if (child < 0 || counted[child])
        return 0;
    counted[child] = true;
    const int32_t *children =
        clip ? bsp->clipnodes.at[child].children : bsp->nodes.at[child].children;
    return 1 + count_nodes(bsp, clip, children[0], counted) +
           count_nodes(bsp, clip, children[1], counted);
}

static void share_by_model(Arena *arena, Shares *shares, const Bsp *bsp, const Entities *entities,
                           bool clip) {
    const int total = clip ? bsp->clipnodes.count : bsp->nodes.count;
    bool *counted = NEW(arena, bool, total);
    for (int i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->at[i];
        const int model = i ? entity_model(entity) : 0;
        if (model < 0 || model >= bsp->models.count)
            continue;
        int count = 0;
        for (int hull = clip; hull < (clip ? bsp->format->hull_count : 1); hull++)
            count += count_nodes(bsp, clip, bsp->models.at[model].heads[hull], counted);
        const char *name = count < total * OWN_SHARE
                               ? text_print(arena, "small %s entities", entity_class(entity))
                               : text_print(arena, "the %s %s", entity_class(entity),
                                            place_phrase(arena, entity->place));
        shares_add(arena, shares, i ? name : "the world", count);
    }
}

// A leaf belongs to no texture or entity, but it has a place.
static void share_by_district(Arena *arena, Shares *shares, const Bsp *bsp) {
    for (int i = 1; i <= bsp->models.at[0].visleafs; i++) {
        const BspLeaf *leaf = &bsp->leaves.at[i];
        Vec3 middle = box_centre((Box){vec3_widen(leaf->mins), vec3_widen(leaf->maxs)});
        for (int axis = 0; axis < 3; axis++)
            middle.v[axis] = DISTRICT * floor(middle.v[axis] / DISTRICT + 0.5);
        shares_add(arena, shares,
                   text_print(arena, "the space around " VEC3_FORMAT, VEC3_PARTS(middle)), 1);
    }
}

const char *limit_culprits(Arena *arena, const Game *game, const Bsp *bsp, const Entities *entities,
                           Limit limit) {
    Shares shares = {.items = {0}};
    if (limit == LIMIT_MODELS || limit == LIMIT_ENTITIES)
        share_by_class(arena, &shares, entities, limit);
    else if (limit == LIMIT_NODES || limit == LIMIT_CLIPNODES)
        share_by_model(arena, &shares, bsp, entities, limit == LIMIT_CLIPNODES);
    else if (limit == LIMIT_LEAVES)
        share_by_district(arena, &shares, bsp);
    else if (limit != LIMIT_STYLES)
        share_by_texture(arena, &shares, game, bsp, limit);
    return shares_leaders(arena, &shares);
}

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

// The port that most players run; null if there is none, or the user has named an engine.
static const Engine *fallback_engine(const Run *run) {
    return run->engine ? NULL : run->game->common_port;
}

// Offers the game's engines that take so many. If most players run a port that does, that is
// advice enough.
static void offer_engines(Buffer *text, const Game *game, Limit limit, int used) {
    int offered = 0;
    for (const Engine *const *engine = game->engines; *engine; engine++) {
        if (!engine_takes(*engine, limit, used, false))
            continue;
        buffer_print(text, ", or %sfor %s with -limits %s", offered++ ? "" : "build ",
                     (*engine)->title, (*engine)->name);
        if (*engine == game->common_port)
            break;
    }
}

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
    offer_engines(&text, run->game, limit, used);
    log_problem(run->log, stops_loading(run, limit, used) ? SEVERITY_ERROR : SEVERITY_WARNING,
                place_in(run->name, 0), "%s", buffer_text(&text));
}

void limits_check_one(Run *run, Limit limit, int used, const char *culprits) {
    const Engine *engine = target_engine(run_target(run));
    run_tally(run, kinds[limit].key, used, engine->limits[limit]);
    if (!engine_takes(engine, limit, used, false))
        report(run, engine, limit, used, culprits);
    else if (limit == LIMIT_MODELS && !fallback_engine(run) &&
             !engine_takes(engine, limit, used + engine->game_models, false))
        log_warning(run->log, place_in(run->name, 0),
                    "the map's %d brush models leave %d of %s's model slots, where the game needs "
                    "about %d for its own models and sprites; the most are used by %s; %s",
                    used, engine->limits[limit] - used, engine->title, engine->game_models,
                    culprits, kinds[limit].remedy);
}

typedef struct {
    const Engine *engine;
    bool wide;
    int used[LIMIT_COUNT];
} Chart;

typedef struct {
    const Game *game;
    const Bsp *bsp;
    const Entities *entities;
    Chart *chart;
} Measuring;

static void measure_one(void *context, int index, Worker *worker) {
    const Measuring *self = context;
    const Limit limit = (Limit)index;
    self->chart->used[limit] =
        limit_use(&worker->scratch, self->game, self->bsp, self->entities, limit,
                  engine_limit(self->chart->engine, limit, self->chart->wide));
}

static Chart measure(Run *run, const Bsp *bsp, const Entities *entities) {
    Chart chart = {target_engine(run_target(run)), format_is_wide(bsp->format)};
    if (chart.wide && !chart.engine->loads_wide_format && fallback_engine(run))
        chart.engine = fallback_engine(run);
    parallel_for(run->worker, LIMIT_COUNT, measure_one,
                 &(Measuring){run->game, bsp, entities, &chart});
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
        run_tally(run, kinds[limit].key, chart.used[limit],
                  engine_limit(chart.engine, limit, chart.wide));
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
                  bsp->format->name);
    for (Limit limit = 0; limit < LIMIT_COUNT; limit++) {
        const int used = chart.used[limit];
        const bool csg_warned =
            (limit == LIMIT_MODELS || limit == LIMIT_ENTITIES) && !stops_loading(run, limit, used);
        if (!engine_takes(chart.engine, limit, used, chart.wide) && !csg_warned)
            report(run, chart.engine, limit, used,
                   limit_culprits(run->arena, run->game, bsp, entities, limit));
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
