// A server's whole folder: the same work for each map, and then one table, costliest first.
#include "vis/report/report.h"

#include "common/sys/file.h"

#include <string.h>

enum { NARROWEST_NAMES = 8 };

typedef struct {
    const char *name;
    Saving saving;
    NestedResult result;
} FolderRow;

typedef struct {
    MapWork work;
    VisOptions options;
    Strings earlier; // the maps before this one
    Saving saving;
} FolderJob;

// Quake keeps the models of its ammunition boxes among its maps.
static bool is_item_model(const CompiledMap *map) {
    for (int i = 0; i < map->entities.count; i++)
        if (entity_class_starts(&map->entities.at[i], (const char *[]){"info_", NULL}))
            return false;
    return !map->bsp.visibility.size && map->bsp.models.count == 1;
}

// Two maps of one name would be written, or drawn, to one file.
static void refuse_namesake(Run *run, const FolderJob *job) {
    const char *flag = run->common.output ? "-o" : job->options.heatmap ? "-heatmap" : NULL;
    for (int i = 0; flag && i < job->earlier.count; i++) {
        const char *name = path_name(job->earlier.at[i]);
        if (text_alike(name, path_name(run->stem)) ||
            text_alike(name, path_name(run_input(run, ".bsp"))))
            log_fatal(run->log, NOWHERE,
                      "%s has the same name, and came first; give this map another %s",
                      job->earlier.at[i], flag);
    }
}

static void work_on_map(Run *run, void *context) {
    FolderJob *job = context;
    refuse_namesake(run, job);
    const CompiledMap map = run_load_map(run, run_input(run, ".bsp"));
    VisOptions options = job->options;
    if (options.heatmap)
        options.heatmap = path_join(run->arena, options.heatmap,
                                    text_print(run->arena, "%s.png", path_name(run->stem)));
    if (is_item_model(&map))
        log_notice(run->log, NOWHERE, "with no player start this is an item's model, and left out");
    else
        job->saving = job->work(run, &map, options);
}

static int costliest_first(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(((const FolderRow *)b)->saving.before.faces.mean,
                   ((const FolderRow *)a)->saving.before.faces.mean);
}

static void print_row(Run *run, const FolderRow *row, int width) {
    const Figures before = row->saving.before, after = row->saving.after;
    Buffer line = {.arena = run->arena};
    buffer_print(&line, "%-*s%6.0f%6d%6d%9.1f%7.0f%%", width, row->name, before.faces.mean,
                 before.faces.p95, before.faces.worst, before.entities.mean, before.players_sent);
    if (row->saving.has_after)
        buffer_print(
            &line, "%8d%%%7d%%%7.2f%%", whole_percent_saved(before.faces.mean, after.faces.mean),
            whole_percent_saved(before.players_sent, after.players_sent), row->saving.hearing_lost);
    log_info(run->log, "%s", buffer_text(&line));
}

static void print_table(Run *run, const FolderRow *rows, int count, const VisOptions *options) {
    int width = NARROWEST_NAMES;
    bool has_after = false;
    for (int i = 0; i < count; i++)
        if (rows[i].saving.is_measured) {
            width = max_int(width, (int)strlen(rows[i].name));
            has_after |= rows[i].saving.has_after;
        }
    const char *saved =
        options->inspects ? "   -tighten saves hearing" : "            saved hearing";
    log_info(run->log, "%*s%18s%9s%8s%s", width, "", "faces in view", "entities", "players",
             has_after ? saved : "");
    log_info(run->log, "%-*s%6s%6s%6s%9s%8s%s", width, "map", "mean", "95%", "worst", "mean",
             "sent", has_after ? "    faces players    lost" : "");
    for (int i = 0; i < count; i++)
        if (rows[i].saving.is_measured)
            print_row(run, &rows[i], width);
}

static void record_rows(Run *run, const FolderRow *rows, int count) {
    Buffer json = {.arena = run->arena};
    for (int i = 0; i < count; i++)
        buffer_print(&json, "%s%s", i ? ", " : "", rows[i].result.json);
    run_json(run, "maps", text_print(run->arena, "[%s]", buffer_text(&json)));
}

// A file's name is enough, unless the maps come from more than one folder.
static bool share_a_folder(Arena *arena, Strings paths) {
    for (int i = 1; i < paths.count; i++)
        if (!text_equal(path_folder(arena, paths.at[i]), path_folder(arena, paths.at[0])))
            return false;
    return true;
}

void report_each_map(Run *run, const VisOptions *options, MapWork work) {
    if (run->common.output)
        run_need_folder(run, "-o", run->common.output);
    if (options->heatmap)
        run_need_folder(run, "-heatmap", options->heatmap);
    run_pass(run, "maps");
    const int count = run->maps.count;
    const bool short_names = share_a_folder(run->arena, run->maps);
    FolderRow *rows = NEW(run->arena, FolderRow, count);
    int failed = 0;
    for (int i = 0; i < count; i++) {
        const char *name = short_names ? path_name(run->maps.at[i]) : run->maps.at[i];
        if (!run->common.no_progress)
            log_info(run->log, "[%d/%d] %s", i + 1, count, name);
        FolderJob job = {work, *options, {run->maps.at, i}};
        const NestedResult result =
            run_nested(run, i, options->inspects ? RUN_INSPECT : RUN_ELSEWHERE, work_on_map, &job);
        rows[i] = (FolderRow){name, job.saving, result};
        failed += !result.succeeded;
    }
    sort_stable(run->arena, rows, count, sizeof *rows, costliest_first, NULL);
    print_table(run, rows, count, options);
    record_rows(run, rows, count);
    for (int i = 0; i < count; i++)
        if (!rows[i].result.succeeded)
            log_info(run->log, "failed: %s", rows[i].name);
    run_tally(run, "maps", count, 0);
    run_tally(run, "maps_failed", failed, 0);
}
