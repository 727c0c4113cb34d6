// When the machine fails, the error is clear and the last good BSP is whole.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "common/sys/file.h"
#include "tests/support/probe.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/capability.h>
#include <sys/prctl.h>
#endif

// All but the last would change m.bsp, and that writes m.csg.
static const char *const commands[] = {"bsp m", "vis m", "rad m", "csg -onlyents m", "csg m"};
enum { BSP_WRITERS = COUNT_OF(commands) - 1 };

// Leaves m.bsp and its copy good.bsp without light or a PVS, and a newer m.map and m.csg.
static void prepare(void) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    compile(map, (Flags){.csg = "-nowadtextures"});
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    CHECK(map_save(map, "m"));
    SUCCEEDS("cp m.bsp good.bsp && csg -nowadtextures m");
}

static void check_bsp_is_whole(void) {
    SUCCEEDS("cmp m.bsp good.bsp");
}

static void save_result(const char *command) {
    SUCCEEDS("cp good.bsp m.bsp && rm -f m.err && %s && mv m.bsp new.bsp", command);
}

static void check_bsp_is_old_or_new(void) {
    const Bytes left = slurp("m.bsp");
    CHECK(bytes_equal(left, slurp("good.bsp")) || bytes_equal(left, slurp("new.bsp")));
}

// The system kills a process that writes past its file size limit, which stops it half way.
TEST(a_kill_in_mid_write_leaves_the_old_file) {
    prepare();
    const Bytes newer = {NEW(test_arena(), uint8_t, 1 << 16), 1 << 16};
    if (!fork()) {
        signal(SIGXFSZ, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
        file_write("m.bsp", newer);
        _exit(0);
    }
    int status = 0;
    wait(&status);
    CHECK(WIFSIGNALED(status));
    CHECK_EQUAL(slurp("m.bsp.tmp").size, 1000);
    check_bsp_is_whole();
    SUCCEEDS("vis m");
    CHECK(!file_exists("m.bsp.tmp"));
}

// The shell watches for the draft. However the race falls, the BSP is the old one or the new.
TEST(a_killed_program_leaves_the_old_bsp_or_the_new) {
    prepare();
    for (int i = 0; i < BSP_WRITERS; i++) {
        save_result(commands[i]);
        for (int round = 0; round < 5; round++) {
            shell("cp good.bsp m.bsp; rm -f m.err m.bsp.tmp; %s & n=0; "
                  "while [ ! -e m.bsp.tmp ] && [ $n -lt %d ]; do n=$((n + 1)); done; "
                  "kill -9 $!; wait",
                  commands[i], 400 << round);
            check_bsp_is_old_or_new();
        }
    }
}

// A limit on the size of files fails a write part way, as a full disk does.
TEST(a_full_disk_is_an_error_that_names_the_file) {
    prepare();
    for (int i = 0; i < COUNT_OF(commands); i++) {
        const char *output = FAILS("rm -f m.err m.log; ulimit -f 4; %s", commands[i]);
        CHECK_HOLDS(output, i < BSP_WRITERS ? "m.bsp: error: cannot write" : "error: cannot write");
        CHECK_LACKS(SUCCEEDS("ls"), ".tmp");
        check_bsp_is_whole();
    }
}

TEST(a_read_only_folder_is_an_error_only_for_writing) {
    prepare();
#ifdef __linux__
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0); // so that permissions bind root's commands
#endif
    SUCCEEDS("mkdir locked && cp m.* locked && chmod a-w locked locked/*");
    const bool is_locked = shell("touch locked/x").code;
    Outcome writing[COUNT_OF(commands)];
    for (int i = 0; i < COUNT_OF(commands); i++)
        writing[i] = shell("cd locked && %s", commands[i]);
    const Outcome reading =
        shell("vis -report -addleaves 2 -heatmap h.png locked/m && vis -o v.bsp locked/m && "
              "rad -o r.bsp locked/m && cmp locked/m.bsp good.bsp");
    SUCCEEDS("chmod u+w locked"); // before any check fails, so that the folder can be cleared
    if (!is_locked) {
        puts("skipped: no folder is read-only to this user");
        return;
    }
    for (int i = 0; i < COUNT_OF(commands); i++) {
        CHECK_EQUAL(writing[i].code, 1);
        CHECK_HOLDS(writing[i].output, "Permission denied");
    }
    CHECK_EQUAL(reading.code, 0);
}

// The limit rises until the program has enough, so that it runs out at every stage of its work.
TEST(exhausted_memory_is_an_error_and_never_a_crash) {
    if (CHECKS_ADDRESSES) // a sanitizer reserves terabytes
        return;
    prepare();
    int refusals = 0;
    for (int i = 0; i < COUNT_OF(commands); i++) {
        int kilobytes = 2048;
        while (shell("ulimit -v %d; %.3s -version", kilobytes, commands[i]).code)
            CHECK((kilobytes += 256) < 1 << 18);
        for (;; kilobytes += kilobytes / 16) {
            const Outcome outcome =
                shell("cp good.bsp m.bsp; rm -f m.err; ulimit -v %d; %s", kilobytes, commands[i]);
            if (!outcome.code)
                break;
            CHECK_HOLDS(outcome.output, "error: out of memory");
            CHECK_EQUAL(outcome.code, 1);
            check_bsp_is_whole();
            refusals++;
        }
    }
    CHECK(refusals > 0);
}
