// The test harness. Each test runs in a process of its own, in an empty folder of its own, and
// ends at its first failed check.
#pragma once

#include "common/base/text.h"
#include "common/math/vec3.h"

void test_register(const char *file, const char *name, void (*body)(void));

#define TEST(name)                                                   \
    static void test_##name(void);                                   \
    __attribute__((constructor)) static void register_##name(void) { \
        test_register(__FILE__, #name, test_##name);                 \
    }                                                                \
    static void test_##name(void)

_Noreturn void test_fail(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
void check_near(const char *file, int line, const char *what, double got, double wanted,
                double tolerance);
void check_text(const char *file, int line, const char *got, const char *wanted);
void check_holds(const char *file, int line, const char *text, const char *part, bool wanted);

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(truth) ((truth) ? (void)0 : FAIL("%s", #truth))
#define CHECK_NEAR(got, wanted, tolerance) \
    check_near(__FILE__, __LINE__, #got, (double)(got), (double)(wanted), tolerance)
#define CHECK_EQUAL(got, wanted) CHECK_NEAR(got, wanted, 0)
#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, got, wanted)
#define CHECK_HOLDS(text, part) check_holds(__FILE__, __LINE__, text, part, true)
#define CHECK_LACKS(text, part) check_holds(__FILE__, __LINE__, text, part, false)

// Lasts the test.
Arena *test_arena(void);

// A test is taken to hang after ten minutes, unless it calls this.
void restart_time_limit(void);

Bytes slurp(const char *path); // a NUL follows
const char *slurp_text(const char *path);
void spit(const char *path, Bytes contents);
void spit_text(const char *path, const char *text);

typedef struct {
    int code; // the exit code, or 128 plus the signal
    const char *output;
} Outcome;

// Runs a shell command with the four programs first on the PATH.
Outcome shell(const char *format, ...) PRINTF_LIKE(1, 2);
const char *shell_expect(const char *file, int line, int code, const char *format, ...)
    PRINTF_LIKE(4, 5);

// These check the exit code, 0 or 1, and give the output.
#define SUCCEEDS(...) shell_expect(__FILE__, __LINE__, 0, __VA_ARGS__)
#define FAILS(...) shell_expect(__FILE__, __LINE__, 1, __VA_ARGS__)
