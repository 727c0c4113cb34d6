// Tells what a map's PVS costs, in words and in JSON.
#include "vis/report/report.h"

#include "common/cli/summary.h"

static void print_heading(Run *run, const PlayArea *area) {
    log_info(run->log, "%-28s%21s%24s", "in view from standing places", "faces", "entities");
    log_info(
        run->log, "%-28s%7s%7s%7s%10s%7s%7s",
        text_print(run->arena, "(%d, %.0f units apart)", area->viewpoints.count, area->spacing),
        "mean", "95%", "worst", "mean", "95%", "worst");
}

static void print_cost(Run *run, const char *label, const MapCost *cost) {
    log_info(run->log, "  %-26s%7.0f%7d%7d%10.1f%7d%7d", label, cost->faces.mean, cost->faces.p95,
             cost->faces.worst, cost->entities.mean, cost->entities.p95, cost->entities.worst);
}

static const char *json_distribution(Arena *arena, Distribution values) {
    return text_print(arena, "{\"mean\": %.2f, \"p95\": %d, \"worst\": %d}", values.mean,
                      values.p95, values.worst);
}

static void record_cost(Run *run, const char *key, const PlayArea *area, const MapCost *cost) {
    Buffer json = {.arena = run->arena};
    buffer_print(&json, "{\"places\": %d, \"faces\": %s, \"entities\": %s, \"worst_places\": [",
                 area->viewpoints.count, json_distribution(run->arena, cost->faces),
                 json_distribution(run->arena, cost->entities));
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

static double percent_saved(Distribution before, Distribution after) {
    return before.mean > 0 ? 100 * (1 - after.mean / before.mean) : 0;
}

static void report_saving(Run *run, const char *lead, const MapCost *before, const MapCost *after) {
    const double faces = percent_saved(before->faces, after->faces);
    const double entities = percent_saved(before->entities, after->entities);
    if (faces >= 0.5)
        log_info(run->log, "%s %.0f%% of the faces and %.0f%% of the entities in view", lead, faces,
                 round(entities) + 0.0); // which turns -0 into 0
    else
        log_info(run->log, "%s no faces to speak of", lead);
    run_json(run, "saving_percent",
             text_print(run->arena, "{\"faces\": %.2f, \"entities\": %.2f}", faces, entities));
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

static void report_cost(Run *run, const PlayArea *area, const MapCost *cost, const Bsp *revised) {
    print_heading(run, area);
    print_cost(run, "now", cost);
    record_cost(run, "cost", area, cost);
    if (revised) {
        const MapCost full = cost_measure(run->arena, run->worker, revised, area, false);
        print_cost(run, "after a full vis", &full);
        record_cost(run, "cost_after", area, &full);
        report_saving(run, "a full vis would save", cost, &full);
    }
    print_worst(run, cost);
}

static void check_max_faces(Run *run, const MapCost *cost, int max_faces) {
    run_tally(run, "faces_in_view", cost->faces.worst, max_faces);
    if (cost->faces.worst > max_faces)
        log_error(run->log, place_in(run_input(run, ".bsp"), 0),
                  "%d faces are in view from " VEC3_FORMAT ", more than -maxfaces %d; run a full "
                  "vis, or block the view from there",
                  cost->faces.worst, VEC3_PARTS(cost->worst.at[0].eye), max_faces);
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

void report_inspect(Run *run, const VisOptions *options, const CompiledMap *map,
                    const Bsp *revised) {
    const Bsp *bsp = &map->bsp;
    run_pass(run, "report");
    const PlayArea area = play_area_find(run->arena, run->log, map);
    const bool has_point = !isnan(options->at.x), has_limit = options->max_faces >= 0;
    if (!bsp->visibility.size)
        log_notice(run->log, NOWHERE,
                   "the map has no PVS, so all of it is always in view; run vis");

    if (options->report || has_limit || !has_point) {
        if (!area.viewpoints.count)
            log_warning(
                run->log, place_in(map->path, 0),
                "the map has no floor that a player can stand on; ask about a point with -at");
        const MapCost cost = cost_measure(run->arena, run->worker, bsp, &area, options->heatmap);
        report_cost(run, &area, &cost, revised);
        if (options->heatmap && !has_point) {
            run_pass(run, "heat map");
            save_picture(run, options->heatmap,
                         heatmap_of_cost(run->worker, options, map, &area, &cost));
        }
        if (has_limit)
            check_max_faces(run, &cost, options->max_faces);
    }
    if (has_point) {
        const PointView view = point_view_find(run->arena, bsp, &area, options->at);
        report_point(run, bsp, &area, &view);
        if (options->heatmap) {
            run_pass(run, "heat map");
            save_picture(run, options->heatmap,
                         heatmap_of_point(run->worker, options, map, &area, &view));
        }
    }
}

void report_change(Run *run, const CompiledMap *map, const Bsp *after) {
    run_pass(run, "cost");
    const PlayArea area = play_area_find(run->arena, run->log, map);
    const MapCost old_cost = cost_measure(run->arena, run->worker, &map->bsp, &area, false);
    const MapCost new_cost = cost_measure(run->arena, run->worker, after, &area, false);
    print_heading(run, &area);
    print_cost(run, "before", &old_cost);
    print_cost(run, "after", &new_cost);
    record_cost(run, "cost", &area, &old_cost);
    record_cost(run, "cost_after", &area, &new_cost);
    report_saving(run, "the new PVS saves", &old_cost, &new_cost);
}
