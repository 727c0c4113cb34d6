#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for wait4

#include "tests/bench/stopwatch.h"

#include "common/sys/platform.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

Timing time_command(Arena *arena, const char *folder, Strings words, double limit) {
    char **arguments = NEW(arena, char *, words.count + 1);
    for (int i = 0; i < words.count; i++)
        arguments[i] = text_copy(arena, words.at[i]);

    fflush(NULL);
    const double start = platform_seconds();
    const pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) == 0 && freopen("output", "a", stdout) &&
            dup2(STDOUT_FILENO, STDERR_FILENO) >= 0) {
            alarm(limit > 0 ? (unsigned)limit + 1 : 0);
            execvp(arguments[0], arguments);
        }
        _exit(127);
    }
    int status = 1;
    struct rusage usage;
    memset(&usage, 0, sizeof usage);
    if (child > 0)
        wait4(child, &status, 0, &usage);
    return (Timing){status == 0, WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM,
                    platform_seconds() - start, (double)usage.ru_maxrss / 1024};
}
