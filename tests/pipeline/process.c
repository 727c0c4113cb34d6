// What a program makes of its terminal, and the priority that it runs at.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "common/cli/run.h"
#include "tests/support/probe.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// What a child writes to a terminal. It must be little, since it is read only afterwards.
static const char *on_terminal(void (*body)(const char *), const char *argument) {
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    CHECK(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
    CHECK(terminal >= 0);
    if (!fork()) {
        dup2(terminal, STDOUT_FILENO);
        setenv("TERM", "xterm", 1);
        unsetenv("NO_COLOR");
        body(argument);
        _exit(0);
    }
    wait(NULL);
    CHECK(write(terminal, "", 1) == 1); // marks the end
    Buffer shown = {.arena = test_arena()};
    for (uint8_t byte; read(master, &byte, 1) == 1 && byte;)
        buffer_u8(&shown, byte);
    return buffer_text(&shown);
}

static void become(const char *command) {
    execlp("sh", "sh", "-c", text_print(test_arena(), "exec %s", command), (char *)NULL);
}

TEST(problems_are_coloured_on_a_terminal_unless_that_is_declined) {
    CHECK_HOLDS(on_terminal(become, "csg absent"), "\033[1;31merror:");
    CHECK_HOLDS(on_terminal(become, "csg absent -nocolor"), "absent.map: error:");
    CHECK_HOLDS(on_terminal(become, "env NO_COLOR=1 csg absent"), "absent.map: error:");
}

// No small map keeps a real program at one pass for long enough to draw the bar.
static void dawdle(const char *flags) {
    static const OptionSection *const sections[] = {NULL};
    static const Program program = {STAGE_VIS, "", sections};
    const Strings words =
        text_split(test_arena(), text_print(test_arena(), "vis m %s", flags), " ");
    char **arguments = NEW(test_arena(), char *, words.count + 1);
    for (int i = 0; i < words.count; i++)
        arguments[i] = text_copy(test_arena(), words.at[i]);
    Run *run = run_start(&program, words.count, arguments);
    run_pass(run, "dawdle");
    sleep(1);
    run_progress(run, 0.5);
}

TEST(a_slow_pass_shows_the_time_left_unless_noestimate_is_the_last_word) {
    const char *shown = on_terminal(dawdle, "-noestimate -estimate");
    CHECK_HOLDS(shown, "dawdle [#");
    CHECK_HOLDS(shown, " left");
    CHECK_TEXT(on_terminal(dawdle, "-noestimate"), "");
}

#ifdef __linux__ // which still tells the priority of a process that has ended

static int final_niceness(const char *command) {
    const pid_t child = fork();
    if (!child) {
        become(text_print(test_arena(), "%s >output", command));
        _exit(1);
    }
    siginfo_t ending;
    CHECK(waitid(P_PID, (id_t)child, &ending, WEXITED | WNOWAIT) == 0 && !ending.si_status);
    const int niceness = getpriority(PRIO_PROCESS, (id_t)child);
    wait(NULL);
    return niceness;
}

TEST(flags_and_compile_parameters_set_the_priority) {
    const int own = getpriority(PRIO_PROCESS, 0), low = max_int(own, 10);
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    CHECK(map_save(map, "m"));
    CHECK_EQUAL(final_niceness("csg m"), own);
    CHECK_EQUAL(final_niceness("csg m -low"), low);
    if (final_niceness("csg m -high") >= 0)
        CHECK_HOLDS(slurp_text("output"), "-high has no effect");

    map_point(map, "info_compile_parameters", vec3(0, 0, 64), "hlcsg=1|priority=-1");
    CHECK(map_save(map, "m"));
    CHECK_EQUAL(final_niceness("csg m"), low);
}

#endif
