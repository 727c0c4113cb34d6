#include "common/cli/summary.h"

#include "common/cli/json.h"
#include "common/version.h"

void run_tally(Run *run, const char *name, double used, double limit) {
    int index = 0;
    while (index < run->tallies.count && !text_equal(run->tallies.at[index].name, name))
        index++;
    if (index == run->tallies.count)
        ARRAY_PUSH(run->arena, &run->tallies, (Tally){.name = text_copy(run->arena, name)});
    run->tallies.at[index].used = used;
    run->tallies.at[index].limit = limit;
}

void run_json(Run *run, const char *key, const char *json) {
    buffer_print(&run->extra_json, ",\n  \"%s\": %s", key, json);
}

static const char *counted(Run *run, Severity severity) {
    const int count = run->log->counts[severity];
    return count ? text_print(run->arena, ", %d %s%s", count, severity_name(severity),
                              count == 1 ? "" : "s")
                 : "";
}

void summary_print(Run *run, bool succeeded) {
    for (int i = 0; i < run->passes.count; i++)
        log_verbose(run->log, "  %-24s %8.3f s", run->passes.at[i].name, run->passes.at[i].seconds);
    log_info(run->log, "%s: %s in %.2f s%s%s", run->log->program, succeeded ? "done" : "failed",
             platform_seconds() - run->started, counted(run, SEVERITY_ERROR),
             counted(run, SEVERITY_WARNING));
}

static void text_member(Buffer *json, const char *lead, const char *key, const char *value) {
    buffer_print(json, "%s\"%s\": ", lead, key);
    json_string(json, value);
}

// A number that is not `known` is null.
static void number_member(Buffer *json, const char *lead, const char *key, double value,
                          bool known) {
    buffer_print(json, "%s\"%s\": ", lead, key);
    json_number(json, known ? value : NAN);
}

static void write_problems(Buffer *json, const Log *log) {
    buffer_print(json, ",\n  \"problems\": [");
    for (int i = 0; i < log->problems.count; i++) {
        const Problem *problem = &log->problems.at[i];
        const Place place = problem->place;
        text_member(json, i ? ",\n    {" : "\n    {", "severity", severity_name(problem->severity));
        text_member(json, ", ", "file", place.file);
        number_member(json, ", ", "line", place.line, place.line > 0);
        number_member(json, ", ", "entity", place.entity, place.entity >= 0);
        number_member(json, ", ", "brush", place.brush, place.brush >= 0);
        text_member(json, ", ", "message", problem->text);
        buffer_u8(json, '}');
    }
    buffer_print(json, "\n  ]");
}

Bytes summary_json(Run *run, bool succeeded) {
    Buffer json = {.arena = run->arena};
    const char *const next = ",\n  ";
    text_member(&json, "{\n  ", "program", run->log->program);
    text_member(&json, next, "version", BRUSHWORK_VERSION);
    text_member(&json, next, "map", run->name);
    text_member(&json, next, "game", run->game ? run->game->name : NULL);
    buffer_print(&json, "%s\"ok\": %s", next, succeeded ? "true" : "false");
    number_member(&json, next, "errors", run->log->counts[SEVERITY_ERROR], true);
    number_member(&json, next, "warnings", run->log->counts[SEVERITY_WARNING], true);
    buffer_print(&json, "%s\"seconds\": %.4f", next, platform_seconds() - run->started);

    buffer_print(&json, "%s\"passes\": [", next);
    for (int i = 0; i < run->passes.count; i++) {
        text_member(&json, i ? ",\n    {" : "\n    {", "name", run->passes.at[i].name);
        buffer_print(&json, ", \"seconds\": %.4f}", run->passes.at[i].seconds);
    }
    buffer_print(&json, "\n  ]%s\"counts\": {", next);
    for (int i = 0; i < run->tallies.count; i++) {
        const Tally *tally = &run->tallies.at[i];
        buffer_print(&json, "%s\n    \"%s\": ", i ? "," : "", tally->name);
        number_member(&json, "{", "used", tally->used, true);
        number_member(&json, ", ", "limit", tally->limit, tally->limit > 0);
        buffer_u8(&json, '}');
    }
    buffer_print(&json, "\n  }");
    write_problems(&json, run->log);
    buffer_print(&json, "%s\n}\n", buffer_text(&run->extra_json));
    return buffer_bytes(&json);
}
