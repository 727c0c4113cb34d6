#include "common/cli/failure.h"

#include "common/sys/file.h"

// Another compiler spreads one cause over several lines.
enum { FOREIGN_LINES = 3 };

static const char *record_path(Run *run, const char *stem) {
    return text_print(run->arena, "%s.err", stem);
}

static const char *heading(Run *run, Stage stage) {
    return text_print(run->arena, "%s failed", stage_name(stage));
}

// The stage that a record's first line names, or STAGE_COUNT if another compiler wrote it.
static Stage failed_stage(Run *run, Strings lines) {
    Stage stage = 0;
    while (stage < STAGE_COUNT && !(lines.count && text_equal(lines.at[0], heading(run, stage))))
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

void failure_check(Run *run, const char *stem) {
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

void failure_presume(Run *run) {
    const char *text = text_print(run->arena, "%s\nit was stopped, or ran out of memory\n",
                                  heading(run, run->program->stage));
    log_write_file(run->log, record_path(run, run->home), bytes_of_text(text));
}

void failure_record(Run *run) {
    Buffer text = {.arena = run->arena};
    buffer_print(&text, "%s\n", heading(run, run->program->stage));
    for (int i = 0; i < run->log->problems.count; i++)
        if (run->log->problems.at[i].severity == SEVERITY_ERROR)
            buffer_print(&text, "%s\n",
                         problem_text(run->arena, run->log, &run->log->problems.at[i]));
    // If even this cannot be written, the presumed failure stands.
    file_write(record_path(run, run->home), buffer_bytes(&text));
}

void failure_clear(Run *run) {
    file_remove(record_path(run, run->home));
}
