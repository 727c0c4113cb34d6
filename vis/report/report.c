// Tells what a map's PVS costs, in words and in JSON.
#include "vis/report/report.h"

#include "common/cli/summary.h"

static void print_heading(Run *run, const PlayArea *area) {
    log_info(run->log, "%-28s%21s%22s%8s", "in view where players can go", "faces", "entities",
             "players");
    log_info(run->log, "%-28s%7s%7s%7s%8s%7s%7s%8s",
             text_print(run->arena, "(%d places, %.0f apart)", area->reached.count, area->spacing),
             "mean", "95%", "worst", "mean", "95%", "worst", "sent");
}

static const char *json_distribution(Arena *arena, Distribution values) {
    return text_print(arena, "{\"mean\": %.2f, \"p95\": %d, \"worst\": %d}", values.mean,
                      values.p95, values.worst);
}

// Prints a row of the table, and records it under `key`.
static void tell_cost(Run *run, const char *label, const char *key, const MapCost *cost) {
    const Distribution faces = cost->figures.faces, entities = cost->figures.entities;
    log_info(run->log, "  %-26s%7.0f%7d%7d%8.1f%7d%7d%7.1f%%", label, faces.mean, faces.p95,
             faces.worst, entities.mean, entities.p95, entities.worst, cost->figures.players_sent);

    Buffer json = {.arena = run->arena};
    buffer_print(&json,
                 "{\"places\": %d, \"faces\": %s, \"entities\": %s, \"players_sent_percent\": "
                 "%.2f, \"worst_places\": [",
                 cost->places.count, json_distribution(run->arena, faces),
                 json_distribution(run->arena, entities), cost->figures.players_sent);
    for (int i = 0; i < cost->worst.count; i++) {
        const Viewpoint *viewpoint = &cost->worst.at[i];
        const LeafCost here = cost->by_leaf[viewpoint->leaf];
        buffer_print(&json,
                     "%s{\"point\": [%.0f, %.0f, %.0f], \"leaf\": %d, \"faces\": %d, "
                     "\"entities\": %d}",
                     i ? ", " : "", VEC3_PARTS(viewpoint->eye), viewpoint->leaf, here.faces,
                     here.entities);
    }
    buffer_print(&json, "]}");
    run_json(run, key, buffer_text(&json));
}

static double percent_saved(double before, double after) {
    return before > 0 ? 100 * (1 - after / before) : 0;
}

int whole_percent_saved(double before, double after) {
    return (int)round(percent_saved(before, after));
}

static void tell_saving(Run *run, const char *lead, const char *key, Figures before,
                        Figures after) {
    const double faces = percent_saved(before.faces.mean, after.faces.mean);
    const double entities = percent_saved(before.entities.mean, after.entities.mean);
    const double players = percent_saved(before.players_sent, after.players_sent);
    if (faces >= 0.5 || players >= 0.5)
        log_info(run->log,
                 "%s %d%% of the faces, %d%% of the entities and %d%% of the players sent", lead,
                 (int)round(faces), (int)round(entities), (int)round(players));
    else if (faces <= -0.5)
        log_info(run->log, "%s nothing: %d%% more faces are in view", lead, (int)round(-faces));
    else
        log_info(run->log, "%s no faces to speak of", lead);
    run_json(run, key,
             text_print(run->arena, "{\"faces\": %.2f, \"entities\": %.2f, \"players\": %.2f}",
                        faces, entities, players));
}

static void print_worst(Run *run, const MapCost *cost) {
    log_info(run->log, "%-18s%7s%7s%7s%7s%10s%7s", "worst places", "x", "y", "z", "faces",
             "entities", "leaf");
    for (int i = 0; i < cost->worst.count; i++) {
        const Viewpoint *viewpoint = &cost->worst.at[i];
        const LeafCost here = cost->by_leaf[viewpoint->leaf];
        log_info(run->log, "%4d%21.0f%7.0f%7.0f%7d%10d%7d", i + 1, VEC3_PARTS(viewpoint->eye),
                 here.faces, here.entities, viewpoint->leaf);
    }
}

static void check_max_faces(Run *run, const MapCost *cost, int max_faces) {
    run_tally(run, "faces_in_view", cost->figures.faces.worst, max_faces);
    if (cost->figures.faces.worst > max_faces)
        log_error(run->log, place_in(run_input(run, ".bsp"), 0),
                  "%d faces are in view from " VEC3_FORMAT ", more than -maxfaces %d; run vis "
                  "-tighten, or block the view from there",
                  cost->figures.faces.worst, VEC3_PARTS(cost->worst.at[0].eye), max_faces);
}

// The members of a bitset, each plus `first`, as a JSON array.
static const char *json_members(Arena *arena, const uint64_t *set, int size, int first) {
    Buffer list = {.arena = arena};
    BITSET_EACH(bit, set, bitset_words(size))
        buffer_print(&list, "%s%d", list.size ? ", " : "", bit + first);
    return text_print(arena, "[%s]", buffer_text(&list));
}

static const char *json_entities(Arena *arena, const PlayArea *area, const PointView *view) {
    Buffer list = {.arena = arena};
    BITSET_EACH(index, view->seen.sent, bitset_words(area->sent.count)) {
        const int entity = area->sent.at[index].entity;
        buffer_print(&list, "%s{\"entity\": %d, \"class\": ", list.size ? ", " : "", entity);
        json_string(&list, entity_class(&area->entities.at[entity]));
        buffer_print(&list, "}");
    }
    return text_print(arena, "[%s]", buffer_text(&list));
}

static void report_point(Run *run, const Bsp *bsp, const PlayArea *area, const PointView *view) {
    Arena *arena = run->arena;
    const BspModel *world = &bsp->models.at[0];
    Buffer hulls = {.arena = arena}, json_hulls = {.arena = arena};
    for (int hull = 0; hull < area->game->hull_count; hull++) {
        const char *name = contents_name(bsp_contents_at(bsp, 0, hull, view->at));
        buffer_print(&hulls, "%shull %d %s", hull ? ", " : "", hull, name);
        buffer_print(&json_hulls, "%s\"%s\"", hull ? ", " : "", name);
    }
    log_info(run->log, VEC3_FORMAT " is in leaf %d: %s", VEC3_PARTS(view->at), view->leaf,
             buffer_text(&hulls));
    if (!view->leaf)
        log_notice(run->log, NOWHERE,
                   "the point is in a wall or outside the map, from where engines show everything; "
                   "give a point at eye height");
    log_info(run->log, "it sees %d of %d leaves, %d of %d faces and %d of %d entities",
             view->cost.leaves, world->visleafs, view->cost.faces, world->face_count,
             view->cost.entities, area->sent.count);
    for (int i = 0; i < view->classes.count; i++)
        log_info(run->log, "%6d %s", view->classes.at[i].count, view->classes.at[i].name);

    run_json(run, "at",
             text_print(arena,
                        "{\"point\": [%.10g, %.10g, %.10g], \"leaf\": %d, \"contents\": [%s], "
                        "\"leaves\": %s, \"faces\": %s, \"entities\": %s}",
                        VEC3_PARTS(view->at), view->leaf, buffer_text(&json_hulls),
                        json_members(arena, view->seen.leaves, world->visleafs, 1),
                        json_members(arena, view->seen.faces, bsp->faces.count, 0),
                        json_entities(arena, area, view)));
}

static void save_picture(Run *run, const char *path, Image picture) {
    png_save(run->log, path, picture);
    log_info(run->log, "wrote %s", path);
}

static void draw_costs(Run *run, const VisOptions *options, const CompiledMap *map,
                       const PlayArea *area, const MapCost *costs, int count) {
    if (!options->heatmap || !isnan(options->at.x))
        return;
    run_pass(run, "heat map");
    save_picture(run, options->heatmap,
                 heatmap_of_cost(run->worker, options, map, area, costs, count));
}

static Saving report_cost(Run *run, const VisOptions *options, const CompiledMap *map,
                          const PlayArea *area, const Trials *trials) {
    if (!area->reached.count)
        log_warning(run->log, place_in(map->path, 0),
                    "the map has no floor that a player can stand on; ask about a point with -at");
    MapCost costs[2] = {cost_measure(run->arena, run->worker, &map->bsp, area, options->heatmap)};
    const Figures now = costs[0].figures;
    print_heading(run, area);
    tell_cost(run, "now", "cost", &costs[0]);
    if (trials) {
        const MapCost full = cost_measure(run->arena, run->worker, &trials->full, area, false);
        costs[1] =
            cost_measure(run->arena, run->worker, &trials->tightened, area, options->heatmap);
        tell_cost(run, "after a full vis", "cost_after", &full);
        tell_cost(run, "after -tighten", "cost_tightened", &costs[1]);
        tell_saving(run, "a full vis would save", "saving_percent", now, full.figures);
        tell_saving(run, "-tighten would save", "tightened_saving_percent", now, costs[1].figures);
    }
    print_worst(run, &costs[0]);
    draw_costs(run, options, map, area, costs, trials ? 2 : 1);
    if (options->max_faces >= 0)
        check_max_faces(run, &costs[0], options->max_faces);
    return (Saving){true, trials, now, costs[1].figures};
}

Saving report_inspect(Run *run, const VisOptions *options, const CompiledMap *map,
                      const Trials *trials) {
    run_pass(run, "report");
    const PlayArea area = play_area_find(run->arena, run->log, map);
    const bool has_point = !isnan(options->at.x);
    if (!map->bsp.visibility.size)
        log_notice(run->log, NOWHERE,
                   "the map has no PVS, so all of it is always in view; run vis");

    Saving saving = {0};
    if (options->report || options->max_faces >= 0 || !has_point)
        saving = report_cost(run, options, map, &area, trials);
    if (has_point) {
        const PointView view = point_view_find(run->arena, &map->bsp, &area, options->at);
        report_point(run, &map->bsp, &area, &view);
        if (options->heatmap) {
            run_pass(run, "heat map");
            save_picture(run, options->heatmap,
                         heatmap_of_point(run->worker, options, map, &area, &view));
        }
    }
    return saving;
}

Saving report_change(Run *run, const VisOptions *options, const CompiledMap *map,
                     const Bsp *after) {
    run_pass(run, "cost");
    const PlayArea area = play_area_find(run->arena, run->log, map);
    const MapCost costs[2] = {
        cost_measure(run->arena, run->worker, &map->bsp, &area, options->heatmap),
        cost_measure(run->arena, run->worker, after, &area, options->heatmap)};
    print_heading(run, &area);
    tell_cost(run, "before", "cost", &costs[0]);
    tell_cost(run, "after", "cost_after", &costs[1]);
    tell_saving(run, "the new PVS saves", "saving_percent", costs[0].figures, costs[1].figures);
    draw_costs(run, options, map, &area, costs, 2);
    return (Saving){true, true, costs[0].figures, costs[1].figures};
}
