// usage: RUNNER WORK_FOLDER WORD
// Runs the tests whose file or name holds WORD, a few at a time, and leaves "PASSED FAILED" in
// WORK_FOLDER/counts, and each one's CPU seconds in WORK_FOLDER/costs.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "common/sys/file.h"
#include "common/sys/platform.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HUNG_SECONDS = 600 };

typedef struct {
    const char *file, *name;
    void (*body)(void);
    pid_t process;
} Test;

static Arena arena;
static ARRAY(Test) tests;

void test_register(const char *file, const char *name, void (*body)(void)) {
    ARRAY_PUSH(&arena, &tests, (Test){file, name, body, 0});
}

Arena *test_arena(void) {
    return &arena;
}

void restart_time_limit(void) {
    alarm(HUNG_SECONDS);
}

static void start(Test *test) {
    fflush(stdout);
    test->process = fork();
    if (test->process)
        return;
    const char *folder =
        text_print(&arena, "%s.%s", path_stem(&arena, path_name(test->file)), test->name);
    if (mkdir(folder, 0777) != 0 || chdir(folder) != 0)
        FAIL("cannot make the folder %s", folder);
    restart_time_limit();
    test->body();
    exit(0);
}

static double seconds_of_finished_tests(void) {
    struct tms used;
    times(&used);
    return (double)(used.tms_cutime + used.tms_cstime) / (double)sysconf(_SC_CLK_TCK);
}

static bool finish_one(Buffer *costs) {
    int status = 1;
    const double before = seconds_of_finished_tests();
    const pid_t process = wait(&status);
    for (const Test *test = tests.at; test < tests.at + tests.count; test++) {
        if (test->process != process)
            continue;
        buffer_print(costs, "%.2f %s %s\n", seconds_of_finished_tests() - before, test->file,
                     test->name);
        if (status)
            printf("FAILED %s: %s%s\n", test->file, test->name,
                   WIFSIGNALED(status) ? " (killed by a signal)" : "");
    }
    return status == 0;
}

int main(int argc, char **argv) {
    if (argc != 3 || chdir(argv[1]) != 0)
        return 2;
    Buffer costs = {.arena = &arena};
    int started = 0, finished = 0, passed = 0;
    for (int i = 0; i < tests.count; i++) {
        if (!text_holds_alike(text_print(&arena, "%s/%s", tests.at[i].file, tests.at[i].name),
                              argv[2]))
            continue;
        for (; started - finished >= platform_core_count(); finished++)
            passed += finish_one(&costs);
        start(&tests.at[i]);
        started++;
    }
    for (; finished < started; finished++)
        passed += finish_one(&costs);
    spit("costs", buffer_bytes(&costs));
    spit_text("counts", text_print(&arena, "%d %d\n", passed, started - passed));
    return passed != started;
}
