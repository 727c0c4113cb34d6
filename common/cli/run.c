#include "common/cli/run.h"

#include "common/cli/summary.h"
#include "common/sys/file.h"
#include "common/version.h"

#include <limits.h>
#include <stdlib.h>

static const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {"csg", "bsp", "vis", "rad"};
    return names[stage];
}

// x.err records a failed stage, and keeps the later stages of a batch file from running on stale
// input. Its first line names the stage, and the rest give the cause. Another compiler spreads one
// cause over several lines.
enum { FOREIGN_LINES = 3 };

static const char *record_path(Run *run, const char *stem) {
    return text_print(run->arena, "%s.err", stem);
}

static const char *heading(Run *run, Stage stage) {
    return text_print(run->arena, "%s failed", stage_name(stage));
}

// csg also notes what it failed on, so that bsp can tell whether the map has been mended since.
static const char *full_heading(Run *run, Stage stage) {
    if (stage != STAGE_CSG)
        return heading(run, stage);
    return text_print(run->arena, "%s (source %08x)", heading(run, stage),
                      (unsigned)(run_source_checksum(run) >> 32));
}

bool run_failed_in_csg(Run *run) {
    Bytes record;
    if (file_read(run->arena, record_path(run, run->stem), &record))
        return false;
    const Strings lines = text_split(run->arena, (const char *)record.data, "\r\n");
    return lines.count && (text_equal(lines.at[0], heading(run, STAGE_CSG)) ||
                           text_equal(lines.at[0], full_heading(run, STAGE_CSG)));
}

// The stage that a record's first line names, or STAGE_COUNT if another compiler wrote it.
static Stage failed_stage(Run *run, Strings lines) {
    Stage stage = 0;
    while (stage < STAGE_COUNT && !(lines.count && text_starts(lines.at[0], heading(run, stage))))
        stage++;
    return stage;
}

static _Noreturn void repeat_own(Run *run, const char *path, Stage failed, Strings lines) {
    const int more = lines.count - 2;
    log_fatal(run->log, place_in(path, 0),
              "%s failed on this map; mend the cause and run %s again: %s%s", stage_name(failed),
              stage_name(failed), lines.count > 1 ? lines.at[1] : "",
              more > 0 ? text_print(run->arena, " (and %d more, in this file)", more) : "");
}

static _Noreturn void repeat_foreign(Run *run, const char *path, Strings lines) {
    Buffer cause = {.arena = run->arena};
    for (int i = 0; i < min_int(lines.count, FOREIGN_LINES); i++)
        buffer_print(&cause, "%s%s", i ? " | " : "", lines.at[i]);
    log_fatal(run->log, place_in(path, 0),
              "an earlier compile failed; run csg again, or delete this file: %s",
              buffer_text(&cause));
}

// Stops if an earlier stage has failed, repeating its cause.
static void failure_check(Run *run, const char *stem) {
    const char *path = record_path(run, stem);
    Bytes record;
    if (run->program->stage == STAGE_CSG || file_read(run->arena, path, &record))
        return;
    const Strings lines = text_split(run->arena, (const char *)record.data, "\r\n");
    const Stage failed = failed_stage(run, lines);
    if (failed == STAGE_COUNT)
        repeat_foreign(run, path, lines);
    if (failed < run->program->stage)
        repeat_own(run, path, failed, lines);
}

// A stage counts as failed from its start, so that a kill is remembered like any other failure.
static void failure_presume(Run *run) {
    const char *text = text_print(run->arena, "%s\nit was stopped, or ran out of memory\n",
                                  heading(run, run->blamed));
    log_write_file(run->log, record_path(run, run->home), bytes_of_text(text));
}

static void failure_record(Run *run) {
    Buffer text = {.arena = run->arena};
    buffer_print(&text, "%s\n", full_heading(run, run->blamed));
    for (int i = 0; i < run->log->problems.count; i++)
        if (run->log->problems.at[i].severity == SEVERITY_ERROR)
            buffer_print(&text, "%s\n",
                         problem_text(run->arena, run->log, &run->log->problems.at[i]));
    // If even this cannot be written, the presumed failure stands.
    file_write(record_path(run, run->home), buffer_bytes(&text));
}

static void failure_clear(Run *run) {
    file_remove(record_path(run, run->home));
}

const FlagEntry *flag_index_find(Stage stage, const char *name) {
    const FlagEntry *found = NULL;
    for (const FlagEntry *entry = flag_index[stage]; entry->names; entry++)
        if (flag_is_among(entry->names, name) && !(found && found->acts))
            found = entry;
    return found;
}

// The programs that take a flag: "csg", "vis or rad", or "".
static const char *takers_of(Arena *arena, const char *name) {
    Buffer takers = {.arena = arena};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const FlagEntry *entry = flag_index_find(stage, name);
        if (entry && entry->acts)
            buffer_print(&takers, "%s%s", takers.size ? " or " : "", stage_name(stage));
    }
    return buffer_text(&takers);
}

static void report_unknown_flags(Run *run) {
    for (int i = 0; i < run->command.unknown.count; i++) {
        const char *name = run->command.unknown.at[i], *takers = takers_of(run->arena, name);
        if (*takers)
            log_error(run->log, NOWHERE, "-%s is a flag of another program; give it to %s", name,
                      takers);
        else
            log_error(run->log, NOWHERE, "unknown flag -%s; did you mean -%s? -help lists them all",
                      name, command_nearest(run->arena, &run->command, name));
    }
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

// Puts run->common into effect: what is measured and printed, and the priority.
static void heed_common(Run *run) {
    const CommonOptions *common = &run->common;
    const char *no_color = platform_variable(run->arena, "NO_COLOR");
    run->log->verbose = common->verbose || common->developer;
    run->log->quiet = common->quiet;
    if (run->log->verbose || common->json)
        pool_measure(run->worker);
    run->log->colour = run->log->is_window && !common->no_colour && !(no_color && *no_color);
    if (common->low_priority)
        platform_set_priority(-1);
    else if (common->high_priority && !platform_set_priority(1))
        log_notice(run->log, NOWHERE,
                   "-high has no effect: the system allows this user no higher priority");
}

static void choose_game(Run *run) {
    if (!run->common.game || (run->game = game_named(run->common.game)) != NULL)
        return;
    Buffer names = {.arena = run->arena};
    for (GameId id = 0; id < GAME_COUNT; id++)
        buffer_print(&names, "%s%s", id ? "|" : "", game_of_id(id)->name);
    log_error(run->log, NOWHERE, "-game cannot take '%s'; give one of %s", run->common.game,
              buffer_text(&names));
}

// SDHLT edits its command line by this file, and a mapper may have put us in that folder.
static void notice_settings_file(Run *run) {
    const char *folder = program_folder(run->arena);
    const char *path = folder ? path_join(run->arena, folder, "settings.txt") : NULL;
    if (path && file_exists(path))
        log_notice(run->log, place_in(path, 0),
                   "this file is not read; give its flags on the command line");
}

static void show_progress(void *run, double fraction) {
    run_progress(run, fraction);
}

Run *run_start(const Program *program, int argc, char **argv) {
    Arena memory = {0};
    Run *run = NEW(&memory, Run, 1);
    *run = (Run){.program = program,
                 .blamed = program->stage,
                 .called = argc ? argv[0] : "",
                 .memory = memory,
                 .started = platform_seconds()};
    run->arena = run->extra_json.arena = &run->memory;
    const Strings words = platform_start(run->arena, argc, argv);
    run->log = &run->log_storage;
    *run->log = (Log){.program = stage_name(program->stage),
                      .terminal = stdout,
                      .is_window = platform_is_terminal(),
                      .lock = monitor_new(run->arena),
                      .on_fatal = fail,
                      .fatal_context = run,
                      .on_progress = show_progress,
                      .progress_context = run};

    const OptionSection *const *sections = all_sections(run);
    run->command = program->parse ? program->parse(run, sections, words)
                                  : command_parse(run->arena, run->log, sections, words);
    run_options(run, &common_section, &run->common);
    answer_help_and_version(run);
    run->worker =
        pool_start(run->arena, run->common.threads ? run->common.threads : platform_core_count());
    heed_common(run);
    notice_settings_file(run);
    report_unknown_flags(run);
    run_choose_names(run);
    choose_game(run);
    run->simd = choose_simd(run);
    return run;
}

void run_apply(Run *run, const OptionSection *section, void *settings) {
    command_apply(run->arena, run->log, &run->command, section, settings);
}

void run_options(Run *run, const OptionSection *section, void *settings) {
    options_reset(run->arena, section, settings);
    run_apply(run, section, settings);
}

static void apply_shared_keys(Run *run, const Entity *entity) {
    const char *own_key = text_print(run->arena, "hl%s", stage_name(run->program->stage));
    if (!entity_int(run->log, entity, own_key, 0))
        log_fatal(run->log, entity_place(entity, own_key),
                  "info_compile_parameters turns this program off; set its \"%s\" to 1 or more, "
                  "or delete the entity",
                  own_key);
    run->common.verbose |= entity_int(run->log, entity, "verbose", 0) != 0;
    const int priority = entity_int(run->log, entity, "priority", 0);
    if (priority) {
        run->common.low_priority = priority < 0;
        run->common.high_priority = priority > 0;
    }
    heed_common(run);
}

void run_compile_parameters(Run *run, const Entities *entities, const OptionSection *section,
                            void *settings) {
    const Entity *entity = entities_find(entities, "classname", "info_compile_parameters");
    if (!entity)
        return;
    if (!run->has_parameters) {
        run->has_parameters = true;
        log_notice(run->log, entity->place, "info_compile_parameters overrides the command line");
        apply_shared_keys(run, entity);
    }
    options_apply_keys(run->arena, run->log, entity, section, settings);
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
    const bool logs = !run->common.no_log && run_map_exists(run, run->name);
    const bool in_place = mode == RUN_IN_PLACE || mode == RUN_AFTER_CSG;
    const char *home = in_place ? path_stem(run->arena, run_output(run, ".err")) : NULL;
    if (run->common.log_file && !run->common.no_log)
        open_log(run, run->common.log_file);
    else if (logs && home)
        open_log(run, text_print(run->arena, "%s.log", home));
    if (logs && mode != RUN_INSPECT)
        failure_check(run, mode == RUN_AFTER_CSG ? home : run->stem);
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

static const Engine *named_engine(Run *run) {
    const Engine *engine = engine_named(run->game, run->common.engine);
    if (engine)
        return engine;
    Buffer names = {.arena = run->arena};
    for (const Engine *const *other = run->game->engines; *other; other++)
        buffer_print(&names, " %s", (*other)->name);
    log_fatal(run->log, NOWHERE, "-limits cannot take '%s'; for %s give one of:%s",
              run->common.engine, run->game->title, buffer_text(&names));
}

void run_set_target(Run *run, Target target) {
    const int errors = run->log->counts[SEVERITY_ERROR];
    if (run->game && run->game != target.game)
        log_error(run->log, NOWHERE, "-game is %s, but this map was built for %s; remove the flag",
                  run->game->name, target.game->title);
    run->game = target.game;
    command_check_game(run->log, &run->command, run->game);
    if (run->log->counts[SEVERITY_ERROR] > errors)
        log_stop_on_error(run->log);
    run->engine = run->common.engine ? named_engine(run) : target.engine;
}

CompiledMap run_load_map(Run *run, const char *path) {
    Arena *arena = run->arena;
    CompiledMap map = {path, bsp_load(arena, run->log, path)};
    const char *side_path = text_print(arena, "%s" SIDE_FILE_EXTENSION, path_stem(arena, path));
    map.has_side_file = side_file_load(arena, side_path, &map.bsp, &map.side);
    Target target = map.side.target;
    if (run->game && run->game != target.game && game_has_format(run->game, map.bsp.format))
        target = (Target){run->game};
    if (!target.game)
        target = (Target){game_of_format(map.bsp.format)};
    run_set_target(run, target);
    map.target = run_target(run);
    map.entities = side_file_entities(arena, run->log, path, &map.bsp, &map.side);
    return map;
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

int run_abandon(Run *run) {
    free_run(run);
    return 1;
}

int run_finish(Run *run) {
    stop_on_problems(run);
    end(run, true);
    const int code = run->log->counts[SEVERITY_ERROR] != 0;
    free_run(run);
    return code;
}
