// Whole programs on damaged inputs: each succeeds, or fails with an error and keeps the BSP.
// ROUNDS=5000 in the environment tries that many changes to each file, best under a sanitizer.
#include "common/sys/platform.h"
#include "tests/support/probe.h"
#include "tests/support/specimen.h"

#include <string.h>

enum { CUTS = 16, QUICK_ROUNDS = 16 };

typedef struct {
    const char *file;
    const char *command;
    bool is_text;
} Input;

typedef Bytes (*Damage)(Arena *arena, const Input *input, Bytes whole, int round);

static Bytes cut_short(Arena *arena, const Input *input, Bytes whole, int round) {
    (void)arena, (void)input;
    return bytes_slice(whole, 0, whole.size * round / CUTS);
}

// Swaps a word for one that still parses, so that the damage reaches the later passes.
static Bytes change_word(Arena *arena, Random *random, Bytes text) {
    static const char *const words[] = {"0",          "-1",     "1",     "3",    "0.001", "1e-30",
                                        "17.3",       "-200.7", "32767", "1e6",  "1e30",  "-1e300",
                                        "2147483648", "origin", "clip",  "hint", "sky",   "skip"};
    size_t start = (size_t)random_below(random, (int)text.size);
    start += strcspn((const char *)text.data + start, "0123456789");
    while (start && (char_is_digit((char)text.data[start - 1]) || text.data[start - 1] == '-'))
        start--;
    const char *rest = (const char *)text.data + start;
    rest += strspn(rest, "-.0123456789");
    return bytes_of_text(text_print(arena, "%.*s%s%s", (int)start, (const char *)text.data,
                                    words[random_below(random, COUNT_OF(words))], rest));
}

static Bytes change_a_little(Arena *arena, const Input *input, Bytes whole, int round) {
    Random random = {(uint64_t)round};
    for (int changes = 1 + round % 3; changes > 0; changes--) {
        if (input->is_text) {
            whole = change_word(arena, &random, whole);
            continue;
        }
        uint8_t *copy = COPY(arena, uint8_t, whole.data, whole.size);
        const int at = random_below(&random, (int)whole.size);
        copy[at] ^= (uint8_t)(1 << random_below(&random, 8));
        whole.data = copy;
    }
    return whole;
}

static void try_input(const Input *input, Damage damage, int rounds) {
    const Bytes whole = slurp(input->file), bsp = slurp("m.bsp");
    for (int round = 0; round < rounds; round++) {
        Arena arena = {0};
        restart_time_limit();
        spit("m.bsp", bsp);
        spit(input->file, damage(&arena, input, whole, round));
        arena_free(&arena);
        const Outcome outcome = shell("rm -f m.err; cp m.bsp before.bsp; %s", input->command);
        const bool reported = outcome.code == 1 && strstr(outcome.output, "error: ");
        if ((outcome.code && !reported) || strstr(outcome.output, "Sanitizer") ||
            strstr(outcome.output, "runtime error") || strstr(outcome.output, "out of memory"))
            FAIL("%s, round %d: exit code %d\n%s", input->file, round, outcome.code,
                 outcome.output);
        if (outcome.code && !strstr(input->command, "&&"))
            SUCCEEDS("cmp m.bsp before.bsp");
    }
    spit("m.bsp", bsp);
    spit(input->file, whole);
}

static void try_file(Input input) {
    double rounds = QUICK_ROUNDS;
    const char *wanted = platform_variable(test_arena(), "ROUNDS");
    CHECK(!wanted || parse_number(wanted, &rounds));
    for (GameId game = 0; game < GAME_COUNT; game++) {
        CHECK(specimen_save(test_arena(), game, "m"));
        SUCCEEDS("csg %s m && bsp m && vis m && rad m",
                 game == GAME_HALFLIFE ? "-nowadtextures" : "");
        try_input(&input, cut_short, CUTS);
        try_input(&input, change_a_little, (int)rounds);
    }
}

TEST(a_damaged_map) {
    try_file((Input){"m.map", "csg m && bsp m && vis m && rad m", true});
}

TEST(a_damaged_wad) {
    try_file((Input){"m.wad", "csg m && bsp m && rad m"});
}

TEST(a_damaged_csg_file) {
    try_file((Input){"m.csg", "bsp m"});
}

TEST(a_damaged_portal_file) {
    try_file((Input){"m.prt", "vis m", true});
}

TEST(a_damaged_side_file) {
    try_file((Input){"m.src", "rad m"});
}

TEST(a_damaged_rad_file) {
    try_file((Input){"m.rad", "rad m", true});
}

TEST(a_damaged_bsp_in_vis) {
    try_file((Input){"m.bsp", "rm -f m.prt; vis m"});
}

TEST(a_damaged_bsp_in_rad) {
    try_file((Input){"m.bsp", "rad -preview m.png -previewsize 16 16 m"});
}
