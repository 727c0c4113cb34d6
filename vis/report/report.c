#include "vis/report/report.h"

#include "vis/report/heatmap.h"
#include "vis/report/viewmap.h"

static Survey survey_of(Run *run, const Bsp *bsp) {
    const char *path = run_input(run, ".bsp");
    return survey_map(run->arena, run->game, run->log, bsp,
                      entities_read(run->arena, run->log, path, bsp->entities));
}

static void print_heading(Run *run, const Survey *survey) {
    log_info(run->log, "%-28s%21s%24s", "in view from standing places", "faces", "entities");
    log_info(
        run->log, "%-28s%7s%7s%7s%10s%7s%7s",
        text_print(run->arena, "(%d, %.0f units apart)", survey->stands.count, survey->spacing),
        "mean", "95%", "worst", "mean", "95%", "worst");
}

static void print_cost(Run *run, const char *label, const Cost *cost) {
    log_info(run->log, "  %-26s%7.0f%7d%7d%10.1f%7d%7d", label, cost->faces.mean, cost->faces.p95,
             cost->faces.worst, cost->entities.mean, cost->entities.p95, cost->entities.worst);
}

static const char *json_spread(Arena *arena, Spread spread) {
    return text_print(arena, "{\"mean\": %.2f, \"p95\": %d, \"worst\": %d}", spread.mean,
                      spread.p95, spread.worst);
}

static void record_cost(Run *run, const char *key, const Survey *survey, const Cost *cost) {
    Buffer json = {.arena = run->arena};
    buffer_print(&json, "{\"places\": %d, \"faces\": %s, \"entities\": %s, \"worst_places\": [",
                 survey->stands.count, json_spread(run->arena, cost->faces),
                 json_spread(run->arena, cost->entities));
    for (int i = 0; i < cost->worst.count; i++) {
        const Stand *stand = &cost->worst.at[i];
        const Load load = cost->loads[stand->leaf];
        buffer_print(&json,
                     "%s{\"point\": [%.0f, %.0f, %.0f], \"leaf\": %d, \"faces\": %d, "
                     "\"entities\": %d}",
                     i ? ", " : "", VEC3_PARTS(stand->eye), stand->leaf, load.faces, load.entities);
    }
    buffer_print(&json, "]}");
    run_json(run, key, buffer_text(&json));
}

static double percent_saved(Spread before, Spread after) {
    return before.mean > 0 ? 100 * (1 - after.mean / before.mean) : 0;
}

static void report_saving(Run *run, const char *lead, const Cost *before, const Cost *after) {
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

static void print_worst(Run *run, const Cost *cost) {
    log_info(run->log, "%-18s%7s%7s%7s%7s%10s%7s", "worst places", "x", "y", "z", "faces",
             "entities", "leaf");
    for (int i = 0; i < cost->worst.count; i++) {
        const Stand *stand = &cost->worst.at[i];
        const Load load = cost->loads[stand->leaf];
        log_info(run->log, "%4d%21.0f%7.0f%7.0f%7d%10d%7d", i + 1, VEC3_PARTS(stand->eye),
                 load.faces, load.entities, stand->leaf);
    }
}

static void report_cost(Run *run, const Survey *survey, const Cost *cost, const Bsp *revised) {
    print_heading(run, survey);
    print_cost(run, "now", cost);
    record_cost(run, "cost", survey, cost);
    if (revised) {
        const Cost full = cost_measure(run->arena, run->worker, revised, survey, false);
        print_cost(run, "after a full vis", &full);
        record_cost(run, "cost_after", survey, &full);
        report_saving(run, "a full vis would save", cost, &full);
    }
    print_worst(run, cost);
}

static void check_max_faces(Run *run, const Cost *cost, int max_faces) {
    run_tally(run, "faces_in_view", cost->faces.worst, max_faces);
    if (cost->faces.worst > max_faces)
        log_error(run->log, place_in(run_input(run, ".bsp"), 0),
                  "%d faces are in view from " VEC3_FORMAT ", more than -maxfaces %d; run a full "
                  "vis, or block the view from there",
                  cost->faces.worst, VEC3_PARTS(cost->worst.at[0].eye), max_faces);
}

void report_inspect(Run *run, const ReportSettings *settings, const Bsp *bsp, const Bsp *revised) {
    run_pass(run, "report");
    const Survey survey = survey_of(run, bsp);
    const bool has_point = !isnan(settings->at.x), has_limit = settings->max_faces >= 0;
    if (!bsp->visibility.size)
        log_notice(run->log, NOWHERE,
                   "the map has no PVS, so all of it is always in view; run vis");

    if (settings->report || has_limit || !has_point) {
        if (!survey.stands.count)
            log_warning(
                run->log, place_in(run_input(run, ".bsp"), 0),
                "the map has no floor that a player can stand on; ask about a point with -at");
        const Cost cost = cost_measure(run->arena, run->worker, bsp, &survey, settings->heatmap);
        report_cost(run, &survey, &cost, revised);
        if (settings->heatmap && !has_point)
            heatmap_draw(run, settings, bsp, &survey, &cost);
        if (has_limit)
            check_max_faces(run, &cost, settings->max_faces);
    }
    if (has_point) {
        const Viewpoint view = viewpoint_find(run->arena, bsp, &survey, settings->at);
        viewpoint_report(run, bsp, &survey, &view);
        if (settings->heatmap)
            viewmap_draw(run, settings, bsp, &survey, &view);
    }
}

void report_change(Run *run, const Bsp *before, const Bsp *after) {
    run_pass(run, "cost");
    const Survey survey = survey_of(run, before);
    const Cost old_cost = cost_measure(run->arena, run->worker, before, &survey, false);
    const Cost new_cost = cost_measure(run->arena, run->worker, after, &survey, false);
    print_heading(run, &survey);
    print_cost(run, "before", &old_cost);
    print_cost(run, "after", &new_cost);
    record_cost(run, "cost", &survey, &old_cost);
    record_cost(run, "cost_after", &survey, &new_cost);
    report_saving(run, "the new PVS saves", &old_cost, &new_cost);
}
