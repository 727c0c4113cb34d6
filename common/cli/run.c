#include "common/cli/run.h"

#include "common/cli/commonflags.h"
#include "common/cli/failure.h"
#include "common/cli/layout.h"
#include "common/cli/names.h"
#include "common/cli/summary.h"
#include "common/game/engines.h"
#include "common/sys/file.h"
#include "common/version.h"

#include <limits.h>
#include <stdlib.h>

const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"csg", "bsp", "vis", "rad"};
    return names[stage];
}

static void free_run(Run *run) {
    if (run->worker)
        pool_stop(run->worker);
    log_free(run->log);
    Arena memory = run->memory; // which holds the run itself
    arena_free(&memory);
}

// Reports a failure to write the -json file, and gives it up. False if there was one.
static bool check_json(Run *run, const char *failure) {
    if (failure) {
        log_error(run->log, place_in(run->common.json, 0),
                  "cannot write the file (%s); give -json another", failure);
        run->common.json = NULL;
    }
    return !failure;
}

static void end(Run *run, bool succeeded) {
    run_pass(run, NULL);
    if (run->common.json)
        succeeded &= check_json(run, file_write(run->common.json, summary_json(run, succeeded)));
    summary_print(run, succeeded);
    if (run->home)
        (succeeded ? failure_clear : failure_record)(run);
}

// Other threads may still be at work, so nothing is freed and no exit handler runs.
static void fail(void *context) {
    end(context, false);
    fflush(NULL);
    _Exit(1);
}

static void answer_help_and_version(Run *run) {
    const char *name = run->log->program;
    if (run->common.help) {
        printf("%s\n\nusage: %s [flags] MAP%s\n",
               layout_wrap(run->arena, run->program->summary, 0, layout_width(INT_MAX)), name,
               run->program->takes_output_name ? " [OUTPUT]" : "");
        options_print_help(run->arena, stdout, run->command.sections);
    } else if (run->common.version) {
        printf("%s (Brushwork) %s\n", name, BRUSHWORK_VERSION);
    } else {
        return;
    }
    free_run(run);
    exit(0);
}

static const OptionSection *const *all_sections(Run *run) {
    ARRAY(const OptionSection *) sections = {0};
    for (const OptionSection *const *own = run->program->sections; *own; own++)
        ARRAY_PUSH(run->arena, &sections, *own);
    ARRAY_PUSH(run->arena, &sections, &common_section);
    ARRAY_PUSH(run->arena, &sections, NULL);
    return sections.at;
}

static Simd choose_simd(Run *run) {
    const Simd best = simd_best();
    if (!run->common.simd)
        return best;
    const Simd wanted = (Simd)(run->common.simd - 1); // the flag's first choice is "auto"
    if (wanted == SIMD_PLAIN || wanted == best || (wanted == SIMD_SSE2 && best == SIMD_AVX2))
        return wanted;
    log_error(run->log, NOWHERE, "this processor has no %s; use -simd auto", simd_name(wanted));
    return best;
}

void run_heed_common(Run *run) {
    const CommonSettings *common = &run->common;
    const char *no_color = platform_variable(run->arena, "NO_COLOR");
    run->log->verbose = common->verbose || common->developer;
    run->log->quiet = common->quiet;
    run->log->colour = run->log->is_window && !common->no_colour && !(no_color && *no_color);
    if (common->low_priority)
        platform_set_priority(-1);
    else if (common->high_priority && !platform_set_priority(1))
        log_notice(run->log, NOWHERE,
                   "-high has no effect: the system allows this user no higher priority");
}

// SDHLT edits its command line by this file, and a mapper may have put us in that folder.
static void notice_settings_file(Run *run) {
    const char *folder = platform_program_folder(run->arena);
    const char *path = folder ? path_join(run->arena, folder, "settings.txt") : NULL;
    if (path && file_exists(path))
        log_notice(run->log, place_in(path, 0),
                   "this file is not read; give its flags on the command line");
}

Run *run_start(const Program *program, int argc, char **argv) {
    Arena memory = {0};
    Run *run = NEW(&memory, Run, 1);
    *run = (Run){.program = program, .memory = memory, .started = platform_seconds()};
    run->arena = run->extra_json.arena = &run->memory;
    const Strings words = platform_start(run->arena, argc, argv);
    run->log = &run->log_storage;
    *run->log = (Log){.program = stage_name(program->stage),
                      .terminal = stdout,
                      .is_window = platform_is_terminal(),
                      .lock = monitor_new(run->arena),
                      .on_fatal = fail,
                      .fatal_context = run};

    run->command = command_parse(run->arena, run->log, all_sections(run), words);
    run_apply(run, &common_section, &run->common);
    answer_help_and_version(run);
    run_heed_common(run);
    notice_settings_file(run);
    report_unknown_flags(run);
    names_choose(run);
    run->simd = choose_simd(run);
    run->worker =
        pool_start(run->arena, run->common.threads ? run->common.threads : platform_core_count());
    return run;
}

void run_apply(Run *run, const OptionSection *section, void *settings) {
    command_apply(run->arena, run->log, &run->command, section, settings);
}

static void open_log(Run *run, const char *path) {
    const bool restart = run->program->stage == STAGE_CSG && !run->common.keep_log;
    FILE *file = platform_open(path, restart ? "w" : "a");
    if (file)
        log_attach_file(run->log, file);
    else
        log_notice(run->log, place_in(path, 0), "no log is kept, since the file cannot be written");
}

void run_open(Run *run, RunMode mode) {
    // A mistyped name leaves no litter.
    const bool logs = !run->common.no_log && names_a_map(run, run->name);
    const char *home = mode == RUN_IN_PLACE ? path_stem(run->arena, run_output(run, ".err")) : NULL;
    if (run->common.log_file && !run->common.no_log)
        open_log(run, run->common.log_file);
    else if (logs && home)
        open_log(run, text_print(run->arena, "%s.log", home));
    if (logs && mode != RUN_INSPECT)
        failure_check(run, run->stem);
    if (logs && home) {
        run->home = home;
        failure_presume(run);
    }
    if (run->common.json)
        check_json(run, file_try_write(run->common.json));
    log_stop_on_error(run->log);
    log_info(run->log, "%s: %s", run->log->program, run->name);
    log_verbose(run->log, "Brushwork %s, %d threads, simd %s", BRUSHWORK_VERSION,
                pool_size(run->worker), simd_name(run->simd));
}

void run_set_game(Run *run, const Game *game) {
    const int errors = run->log->counts[SEVERITY_ERROR];
    run->game = game;
    command_check_game(run->log, &run->command, game);
    if (run->log->counts[SEVERITY_ERROR] > errors)
        log_stop_on_error(run->log);
    run_engine(run); // a wrong -limits is refused before any work
}

static void stop_on_problems(Run *run) {
    log_stop_on_error(run->log);
    if (run->common.strict && run->log->counts[SEVERITY_WARNING])
        log_fatal(run->log, NOWHERE, "-strict makes warnings fail; mend them, or drop the flag");
}

// Once the results are written, the run must not fail for want of the little that its end needs.
void run_checkpoint(Run *run) {
    stop_on_problems(run);
    arena_reserve(run->arena);
    arena_reserve(&run->log->arena);
}

int run_finish(Run *run) {
    stop_on_problems(run);
    end(run, true);
    const int code = run->log->counts[SEVERITY_ERROR] != 0;
    free_run(run);
    return code;
}
