#include "common/cli/failure.h"

#include "common/sys/file.h"

enum { CAUSES_REPEATED = 3 };

static const char *record_path(Run *run, const char *stem) {
    return text_print(run->arena, "%s.err", stem);
}

static const char *heading(Run *run, Stage stage) {
    return text_print(run->arena, "%s failed", stage_name(stage));
}

void failure_check(Run *run, const char *stem) {
    const char *path = record_path(run, stem);
    Bytes record;
    if (file_read(run->arena, path, &record))
        return;
    const Strings lines = text_split(run->arena, (const char *)record.data, "\r\n");

    // Another compiler's file names no stage, and as with that compiler only csg clears it.
    Stage failed = STAGE_CSG;
    bool ours = false;
    for (int stage = 0; stage < STAGE_COUNT && lines.count; stage++) {
        if (text_equal(lines.at[0], heading(run, (Stage)stage))) {
            failed = (Stage)stage;
            ours = true;
        }
    }
    if (failed >= run->program->stage)
        return;

    Buffer cause = {.arena = run->arena};
    for (int i = ours; i < min_int(lines.count, ours + CAUSES_REPEATED); i++)
        buffer_print(&cause, "%s%s", cause.size ? " | " : "", lines.at[i]);
    if (ours)
        log_fatal(run->log, place_in(path, 0),
                  "%s failed on this map; mend the cause and run %s again: %s", stage_name(failed),
                  stage_name(failed), buffer_text(&cause));
    log_fatal(run->log, place_in(path, 0),
              "an earlier compile failed; run csg again, or delete this file: %s",
              buffer_text(&cause));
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
