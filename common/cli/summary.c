#include "common/cli/summary.h"

#include "common/version.h"

#include <string.h>

enum { LONGEST_WAIT = 100 * 3600, USUAL_WIDTH = 79, LONGEST_BAR = 30, SHORTEST_BAR = 5 };

// A pass says nothing until it has lasted this long, and then this often: on a terminal, and
// through a pipe.
#define BAR_SECONDS 0.1
#define LINE_SECONDS 5.0

void run_pass(Run *run, const char *name) {
    const double now = platform_seconds();
    const Effort effort = run->worker ? pool_take_effort(run->worker) : (Effort){0};
    if (run->pass)
        ARRAY_PUSH(run->arena, &run->passes,
                   (PassTime){run->pass, now - run->pass_started, effort});
    if (run->log->bar_shown)
        log_status(run->log, "");
    run->pass = name;
    run->pass_started = run->bar_drawn = now;
}

const char *layout_bar(Arena *arena, const char *name, double fraction, int seconds_left,
                       int width) {
    const char *percent = text_print(arena, "%3d%%", (int)(100 * fraction));
    const char *time = text_print(arena, " %2d:%02d left", seconds_left / 60, seconds_left % 60);
    const int spare = width - (int)(strlen(name) + strlen(" ") + strlen(percent) + strlen(time));
    const int length = min_int(spare - (int)strlen("[] "), LONGEST_BAR);
    Buffer line = {.arena = arena};
    buffer_print(&line, "%s ", name);
    if (length >= SHORTEST_BAR) {
        buffer_u8(&line, '[');
        for (int i = 0; i < length; i++)
            buffer_u8(&line, i < (int)(fraction * length) ? '#' : '-');
        buffer_print(&line, "] ");
    }
    buffer_print(&line, "%s%s", percent, spare >= 0 ? time : "");
    return text_print(arena, "%.*s", width, buffer_text(&line));
}

void run_progress(Run *run, double fraction) {
    const double now = platform_seconds();
    if (run->common.no_progress || run->common.quiet || !run->pass || !(fraction > 0) ||
        now - run->bar_drawn < (run->log->is_window ? BAR_SECONDS : LINE_SECONDS))
        return;
    run->bar_drawn = now;
    fraction = min_double(fraction, 1);
    const double estimate = (now - run->pass_started) * (1 - fraction) / fraction;
    const int left = (int)min_double(ceil(estimate), LONGEST_WAIT);
    if (run->log->is_window) {
        Arena arena = {0};
        log_status(run->log,
                   layout_bar(&arena, run->pass, fraction, left, layout_width(USUAL_WIDTH)));
        arena_free(&arena);
    } else {
        log_info(run->log, "%s: %d%%, %d:%02d left", run->pass, (int)(100 * fraction), left / 60,
                 left % 60);
    }
}

void run_each(Run *run, int count, Task task, void *context) {
    log_each(run->log, run->worker, count, task, context);
}

void json_string(Buffer *json, const char *text) {
    if (!text) {
        buffer_print(json, "null");
        return;
    }
    buffer_u8(json, '"');
    while (*text) {
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (!length)
            code = (uint8_t)*text;
        if (code == '"' || code == '\\')
            buffer_print(json, "\\%c", (char)code);
        else if (!length || code_is_control(code))
            buffer_print(json, "\\u%04x", (unsigned)code);
        else
            buffer_append(json, text, (size_t)length);
        text += max_int(length, 1);
    }
    buffer_u8(json, '"');
}

// Up to ten digits; null if it is not finite.
static void json_number(Buffer *json, double value) {
    if (isfinite(value))
        buffer_print(json, "%.10g", value + 0.0);
    else
        buffer_print(json, "null");
}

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

static void print_passes(Run *run) {
    if (run->passes.count)
        log_verbose(run->log, "  %-20s %9s %9s %9s %13s", "seconds by pass", "wall", "serial",
                    "parallel", "longest task");
    for (int i = 0; i < run->passes.count; i++) {
        const PassTime *pass = &run->passes.at[i];
        log_verbose(run->log, "  %-20s %9.4f %9.4f %9.4f %13.4f", pass->name, pass->seconds,
                    pass->effort.serial, pass->effort.parallel, pass->effort.longest);
    }
}

void summary_print(Run *run, bool succeeded) {
    print_passes(run);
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
        if (place.has_point)
            buffer_print(json, ", \"point\": [%.6g, %.6g, %.6g]", VEC3_PARTS(place.point));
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
        const PassTime *pass = &run->passes.at[i];
        text_member(&json, i ? ",\n    {" : "\n    {", "name", pass->name);
        buffer_print(&json,
                     ", \"seconds\": %.4f, \"serial\": %.5f, \"parallel\": %.5f, "
                     "\"longest_task\": %.5f}",
                     pass->seconds, pass->effort.serial, pass->effort.parallel,
                     pass->effort.longest);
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
