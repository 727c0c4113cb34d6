#include "common/cli/log.h"

#include "common/sys/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_KEPT = 300,     // problems of one severity; more would only bury the first
    MAX_MESSAGE = 2000, // bytes: a message may quote any amount of a broken file
    WRAP_INDENT = 4,
};

int layout_width(int otherwise) {
    const int window = platform_terminal_width();
    return window ? window - 1 : otherwise;
}

static int columns_of(const char *text, size_t length) {
    int columns = 0;
    bool in_code = false;
    for (size_t i = 0; i < length; i++) {
        const bool continues_letter = ((uint8_t)text[i] & 0xc0) == 0x80;
        in_code |= text[i] == '\033';
        columns += !in_code && !continues_letter;
        in_code &= text[i] != 'm';
    }
    return columns;
}

const char *layout_wrap(Arena *arena, const char *line, int indent, int width) {
    Buffer out = {.arena = arena};
    for (int column = 0; *line;) {
        const int gap = (int)strspn(line, " ");
        const char *word = line + gap;
        const size_t length = strcspn(word, " ");
        const int columns = columns_of(word, length);
        const bool breaks = column > indent && column + gap + columns > width;
        buffer_print(&out, "%s%*s%.*s", breaks ? "\n" : "", breaks ? indent : gap, "", (int)length,
                     word);
        column = (breaks ? indent : column + gap) + columns;
        line = word + length;
    }
    return buffer_text(&out);
}

const char *severity_name(Severity severity) {
    static const char *const names[] = {"notice", "warning", "error"};
    return names[severity];
}

const char *place_phrase(Arena *arena, Place place) {
    if (place.has_point)
        return text_print(arena, "at " VEC3_FORMAT, VEC3_PARTS(place.point));
    if (place.line > 0)
        return text_print(arena, "on line %d", place.line);
    return text_print(arena, "that is entity %d", place.entity);
}

// Control codes and bytes that are not UTF-8 become \xNN.
static void append_printable(Buffer *out, const char *text) {
    for (const char *const start = text; *text;) {
        if (text - start > MAX_MESSAGE) {
            buffer_print(out, "...");
            return;
        }
        uint32_t code;
        const int length = utf8_decode(text, &code);
        if (length && !code_is_control(code)) {
            buffer_append(out, text, (size_t)length);
            text += length;
        } else {
            buffer_print(out, "\\x%02x", (uint8_t)*text++);
        }
    }
}

static const char *format_problem(Arena *arena, const Log *log, const Problem *problem,
                                  bool colour) {
    static const char *const colours[] = {"\033[36m", "\033[1;33m", "\033[1;31m"};
    const Place place = problem->place;
    Buffer out = {.arena = arena};
    append_printable(&out, place.file ? place.file : log->program ? log->program : "");
    if (place.file && place.line > 0)
        buffer_print(&out, ":%d", place.line);
    buffer_print(&out, ": %s%s:%s ", colour ? colours[problem->severity] : "",
                 severity_name(problem->severity), colour ? "\033[0m" : "");
    if (place.entity >= 0)
        buffer_print(&out, "entity %d%s", place.entity, place.brush >= 0 ? ", " : "");
    if (place.brush >= 0)
        buffer_print(&out, "brush %d", place.brush);
    if (place.has_point)
        buffer_print(&out, " at " VEC3_FORMAT, VEC3_PARTS(place.point));
    if (place.entity >= 0 || place.brush >= 0)
        buffer_print(&out, ": ");
    append_printable(&out, problem->text);
    return buffer_text(&out);
}

const char *problem_text(Arena *arena, const Log *log, const Problem *problem) {
    return format_problem(arena, log, problem, false);
}

static void lock(const Log *log) {
    if (log->lock)
        monitor_enter(log->lock);
}

static void unlock(const Log *log) {
    if (log->lock)
        monitor_leave(log->lock);
}

static void erase_status(Log *log) {
    if (log->bar_shown)
        fputs("\r\033[K", log->terminal);
    log->bar_shown = false;
}

// Flushes each line, since an editor reads us through a pipe. `shown` is null for the file alone.
static void emit(Log *log, Arena *scratch, const char *line, const char *shown) {
    if (log->terminal && shown) {
        if (log->is_window)
            shown = layout_wrap(scratch, shown, WRAP_INDENT, layout_width(INT_MAX));
        erase_status(log);
        fprintf(log->terminal, "%s\n", shown);
        fflush(log->terminal);
    }
    if (log->file) {
        fprintf(log->file, "%s\n", line);
        fflush(log->file);
    } else {
        log->unfiled.arena = &log->arena;
        buffer_print(&log->unfiled, "%s\n", line);
    }
}

static PRINTF_LIKE(2, 0) void say(Log *log, const char *format, va_list arguments) {
    Arena scratch = {0};
    Buffer raw = {.arena = &scratch}, line = {.arena = &scratch};
    buffer_vprint(&raw, format, arguments);
    append_printable(&line, buffer_text(&raw));
    lock(log);
    emit(log, &scratch, buffer_text(&line), log->quiet ? NULL : buffer_text(&line));
    unlock(log);
    arena_free(&scratch);
}

static PRINTF_LIKE(4, 0) void report(Log *log, Severity severity, Place place, const char *format,
                                     va_list arguments) {
    Arena scratch = {0};
    lock(log);
    const int earlier = log->counts[severity]++;
    if (earlier < MAX_KEPT) {
        Buffer text = {.arena = &log->arena};
        buffer_vprint(&text, format, arguments);
        place.file = place.file ? text_copy(&log->arena, place.file) : NULL;
        const Problem problem = {severity, place, buffer_text(&text)};
        ARRAY_PUSH(&log->arena, &log->problems, problem);
        const bool hidden = log->quiet && severity == SEVERITY_NOTICE;
        emit(log, &scratch, format_problem(&scratch, log, &problem, false),
             hidden ? NULL : format_problem(&scratch, log, &problem, log->colour));
    } else if (earlier == MAX_KEPT) {
        const char *line =
            text_print(&scratch, "further %ss are not shown", severity_name(severity));
        emit(log, &scratch, line, line);
    }
    unlock(log);
    arena_free(&scratch);
}

#define WITH_ARGUMENTS(call)     \
    va_list arguments;           \
    va_start(arguments, format); \
    call;                        \
    va_end(arguments)

void log_info(Log *log, const char *format, ...) {
    WITH_ARGUMENTS(say(log, format, arguments));
}

void log_verbose(Log *log, const char *format, ...) {
    if (!log->verbose)
        return;
    WITH_ARGUMENTS(say(log, format, arguments));
}

void log_notice(Log *log, Place place, const char *format, ...) {
    WITH_ARGUMENTS(report(log, SEVERITY_NOTICE, place, format, arguments));
}

void log_warning(Log *log, Place place, const char *format, ...) {
    WITH_ARGUMENTS(report(log, SEVERITY_WARNING, place, format, arguments));
}

void log_error(Log *log, Place place, const char *format, ...) {
    WITH_ARGUMENTS(report(log, SEVERITY_ERROR, place, format, arguments));
}

void log_problem(Log *log, Severity severity, Place place, const char *format, ...) {
    WITH_ARGUMENTS(report(log, severity, place, format, arguments));
}

static _Noreturn void stop(const Log *log) {
    if (log->on_fatal)
        log->on_fatal(log->fatal_context);
    exit(1);
}

void log_fatal(Log *log, Place place, const char *format, ...) {
    WITH_ARGUMENTS(report(log, SEVERITY_ERROR, place, format, arguments));
    stop(log);
}

void log_stop_on_error(Log *log) {
    if (log->counts[SEVERITY_ERROR])
        stop(log);
}

void log_progress(Log *log, double fraction) {
    if (log->on_progress)
        log->on_progress(log->progress_context, fraction);
}

static void watch(void *context, int done, int count) {
    // Reading the clock costs as much as a small task does.
    if (count < 4096 || done % 16 == 0)
        log_progress(context, (double)done / count);
}

void log_each(Log *log, Worker *worker, int count, Task task, void *context) {
    parallel_for_watched(worker, count, task, context, watch, log);
}

void log_adopt(Log *log, Problem problem) {
    if (log->counts[problem.severity]++ < MAX_KEPT)
        ARRAY_PUSH(&log->arena, &log->problems, problem);
}

void log_status(Log *log, const char *text) {
    if (!log->terminal)
        return;
    lock(log);
    fprintf(log->terminal, "\r%s\033[K", text);
    fflush(log->terminal);
    log->bar_shown = *text != 0;
    unlock(log);
}

void log_attach_file(Log *log, FILE *file) {
    log->file = file;
    fputs(buffer_text(&log->unfiled), file);
}

void log_free(Log *log) {
    erase_status(log);
    if (log->file)
        fclose(log->file);
    arena_free(&log->arena);
    *log = (Log){0};
}

Bytes log_read_file(Log *log, Arena *arena, const char *path) {
    Bytes contents;
    const char *failure = file_read(arena, path, &contents);
    if (failure)
        log_fatal(log, place_in(path, 0), "cannot read the file (%s); check its name and folder",
                  failure);
    return contents;
}

void log_write_file(Log *log, const char *path, Bytes contents) {
    log_check_write(log, path, file_write(path, contents));
}

void log_check_write(Log *log, const char *path, const char *failure) {
    if (failure)
        log_fatal(
            log, place_in(path, 0),
            "cannot write the file (%s); check that the folder is writable, that the disk has "
            "room, and that no other program holds the file",
            failure);
}
