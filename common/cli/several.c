// A run over several BSPs, as run.h declares it. Each gets a run of its own within the outer one,
// so that its memory is given back and its failure stops no other.
#include "common/cli/summary.h"

#include "common/sys/file.h"

#include <setjmp.h>
#include <string.h>

static int compare_names(const void *a, const void *b, const void *context) {
    (void)context;
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// Whether a name fits a pattern of * and ?, in any letter case.
static bool name_fits(const char *name, const char *pattern) {
    const char *after_star = NULL, *starred = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            starred = name;
        } else if (*pattern == '?' || char_lower(*pattern) == char_lower(*name)) {
            pattern++;
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++starred;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

// Windows' shells leave a pattern to the program.
static bool is_pattern(const char *name) {
    return strpbrk(path_name(name), "*?") && platform_path_kind(name) == PATH_MISSING;
}

// `vis x` is about x.bsp, even if a folder x lies beside it.
static bool is_folder_of_maps(Arena *arena, const char *name) {
    return platform_path_kind(name) == PATH_FOLDER &&
           !(*path_name(name) && file_exists(text_print(arena, "%s.bsp", name)));
}

static void add_maps_in(Run *run, const char *name) {
    const char *folder = is_pattern(name) ? path_folder(run->arena, name) : name;
    const char *pattern = is_pattern(name) ? path_name(name) : "*";
    const Strings files = platform_list_folder(run->arena, folder);
    sort_stable(run->arena, files.at, files.count, sizeof *files.at, compare_names, NULL);
    const int before = run->maps.count;
    for (int i = 0; i < files.count; i++) {
        const char *path = path_join(run->arena, folder, files.at[i]);
        // A name that starts with a dot is hidden, as are the ._x.bsp that macOS leaves.
        if (files.at[i][0] != '.' && text_ends_alike(path, ".bsp") &&
            name_fits(files.at[i], pattern) && platform_path_kind(path) != PATH_FOLDER)
            ARRAY_PUSH(run->arena, &run->maps, path);
    }
    if (run->maps.count == before)
        log_error(run->log, place_in(name, 0), "there is no .bsp file here; give a folder of maps");
}

bool run_list_maps(Run *run) {
    const Strings names = run->command.names;
    if (!names.count || (names.count == 1 && !is_folder_of_maps(run->arena, names.at[0]) &&
                         !is_pattern(names.at[0])))
        return false;
    for (int i = 0; i < names.count; i++)
        if (is_folder_of_maps(run->arena, names.at[i]) || is_pattern(names.at[i]))
            add_maps_in(run, names.at[i]);
        else
            ARRAY_PUSH(run->arena, &run->maps, names.at[i]);
    return true;
}

void run_need_folder(Run *run, const char *flag, const char *folder) {
    const PathKind kind = platform_path_kind(folder);
    const bool names_a_file = kind == PATH_MISSING &&
                              (text_ends_alike(folder, ".bsp") || text_ends_alike(folder, ".png"));
    if (names_a_file || (kind != PATH_MISSING && kind != PATH_FOLDER))
        log_fatal(run->log, place_in(folder, 0), "with several maps, %s must name a folder", flag);
    if (kind == PATH_MISSING && !platform_make_folder(folder))
        log_fatal(run->log, place_in(folder, 0), "cannot make the folder; give %s another", flag);
}

typedef struct {
    Run run;
    Run *outer;
    int index;
    jmp_buf on_failure;
} NestedRun;

static void leave_nested(void *nested) {
    longjmp(((NestedRun *)nested)->on_failure, 1);
}

static void show_outer_progress(void *context, double fraction) {
    const NestedRun *nested = context;
    (void)fraction;                    // of one pass, whose share of the map's time is not known
    if (nested->outer->log->is_window) // through a pipe, the line for each map is enough
        run_progress(nested->outer, (nested->index + 0.5) / nested->outer->maps.count);
}

static void start_nested(NestedRun *nested) {
    const Run *outer = nested->outer;
    Run *run = &nested->run;
    *run = (Run){.arena = &run->memory,
                 .log = &run->log_storage,
                 .simd = outer->simd,
                 .game = outer->game,
                 .common = outer->common,
                 .command = outer->command,
                 .name = outer->maps.at[nested->index],
                 .program = outer->program,
                 .started = platform_seconds()};
    run->extra_json.arena = run->arena;
    run->stem = path_stem(run->arena, run_input(run, ".bsp"));
    run->common.json = run->common.log_file = NULL;
    run->common.no_progress = true;
    if (run->common.output)
        run->common.output = path_join(run->arena, run->common.output, path_name(run->name));
    *run->log = (Log){.program = outer->log->program,
                      .lock = monitor_new(run->arena),
                      .on_fatal = leave_nested,
                      .fatal_context = nested,
                      .on_progress = show_outer_progress,
                      .progress_context = nested};
    run->worker = pool_start(run->arena, pool_size(outer->worker));
    pool_measure(run->worker);
}

static bool survives(NestedRun *nested, RunMode mode, NestedWork work, void *context) {
    if (setjmp(nested->on_failure))
        return false;
    run_open(&nested->run, mode);
    work(&nested->run, context);
    run_checkpoint(&nested->run);
    return true;
}

NestedResult run_nested(Run *outer, int index, RunMode mode, NestedWork work, void *context) {
    NestedRun *nested = NEW(outer->arena, NestedRun, 1);
    nested->outer = outer;
    nested->index = index;
    start_nested(nested);
    NestedResult result = {survives(nested, mode, work, context)};

    Run *run = &nested->run;
    for (int i = 0; i < run->log->problems.count; i++) {
        Problem problem = run->log->problems.at[i];
        problem.place.file = problem.place.file ? problem.place.file : run->name;
        log_problem(outer->log, problem.severity, problem.place, "%s", problem.text);
    }
    run_pass(run, NULL);
    const Bytes json = summary_json(run, result.succeeded);
    result.json = text_print(outer->arena, "%.*s", (int)json.size - 1,
                             (const char *)json.data); // less its line end
    pool_stop(run->worker);
    log_free(run->log);
    arena_free(&run->memory);
    return result;
}
