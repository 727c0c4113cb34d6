#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "tests/support/check.h"

#include "common/sys/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

void test_fail(const char *file, int line, const char *format, ...) {
    Buffer text = {.arena = test_arena()};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprint(&text, format, arguments);
    va_end(arguments);
    printf("%s:%d: %s\n", file, line, buffer_text(&text));
    fflush(stdout);
    _Exit(1);
}

void check_near(const char *file, int line, const char *what, double got, double wanted,
                double tolerance) {
    if (!(fabs(got - wanted) <= tolerance))
        test_fail(file, line, "%s is %.10g, not %.10g (within %g)", what, got, wanted, tolerance);
}

void check_text(const char *file, int line, const char *got, const char *wanted) {
    if (!got || !text_equal(got, wanted))
        test_fail(file, line, "got \"%s\", not \"%s\"", got ? got : "(null)", wanted);
}

void check_holds(const char *file, int line, const char *text, const char *part, bool wanted) {
    if (!text || (strstr(text, part) != NULL) != wanted)
        test_fail(file, line, "\"%s\" is %s:\n%s", part, wanted ? "not in" : "in",
                  text ? text : "(null)");
}

Bytes slurp(const char *path) {
    Bytes contents;
    const char *failure = file_read(test_arena(), path, &contents);
    if (failure)
        FAIL("cannot read %s: %s", path, failure);
    return contents;
}

const char *slurp_text(const char *path) {
    return (const char *)slurp(path).data;
}

void spit(const char *path, Bytes contents) {
    const char *failure = file_write(path, contents);
    if (failure)
        FAIL("cannot write %s: %s", path, failure);
}

void spit_text(const char *path, const char *text) {
    spit(path, bytes_of_text(text));
}

static PRINTF_LIKE(2, 0) Outcome run_shell(Buffer *command, const char *format, va_list arguments) {
    buffer_vprint(command, format, arguments);
    // A sanitizer's finding must not pass for an expected failure.
    setenv("ASAN_OPTIONS", "exitcode=99", 0);
    setenv("UBSAN_OPTIONS", "exitcode=99", 0);
    FILE *pipe =
        popen(text_print(test_arena(), "exec 2>&1 </dev/null; %s", buffer_text(command)), "r");
    if (!pipe)
        FAIL("cannot start a shell");
    Buffer output = {.arena = test_arena()};
    char chunk[4096];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, pipe)) > 0;)
        buffer_append(&output, chunk, size);
    const int status = pclose(pipe);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     buffer_text(&output)};
}

Outcome shell(const char *format, ...) {
    Buffer command = {.arena = test_arena()};
    va_list arguments;
    va_start(arguments, format);
    const Outcome outcome = run_shell(&command, format, arguments);
    va_end(arguments);
    return outcome;
}

const char *shell_expect(const char *file, int line, int code, const char *format, ...) {
    Buffer command = {.arena = test_arena()};
    va_list arguments;
    va_start(arguments, format);
    const Outcome outcome = run_shell(&command, format, arguments);
    va_end(arguments);
    if (outcome.code != code)
        test_fail(file, line, "'%s' ended with %d, not %d:\n%s", buffer_text(&command),
                  outcome.code, code, outcome.output);
    return outcome.output;
}
