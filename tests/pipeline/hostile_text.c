// Names and values stay text, in the entity lump, in JSON and on a terminal.
#include "tests/support/probe.h"

#include <string.h>

// Clears the screen, sets the window's title, rings, rubs out, and clears again in 8-bit forms.
#define CONTROLS                          \
    "\x1b[2J\x1b]0;x\x07\x08\x7f\xc2\x9b" \
    "2J\x9b"                              \
    "2J"

static void check_harmless(const char *text) {
    while (*text) {
        uint32_t code = (uint8_t)*text;
        text += max_int(utf8_decode(text, &code), 1);
        if ((code < ' ' && code != '\n' && code != '\t') || (code >= 0x7f && code < 0xa0))
            FAIL("control code %#x before: %.40s", (unsigned)code, text);
    }
}

static const char *skip_space(const char *at) {
    return at + strspn(at, " \t\r\n");
}

static const char *skip_string(const char *at) {
    CHECK(*at++ == '"');
    while (*at != '"') {
        uint32_t code = 0;
        const int length = utf8_decode(at, &code);
        CHECK(length && code >= ' ');
        at += length;
        if (code == '\\') {
            CHECK(*at && strchr("\"\\/bfnrtu", *at));
            CHECK(*at != 'u' || strspn(at + 1, "0123456789abcdefABCDEF") >= 4);
            at++;
        }
    }
    return skip_space(at + 1);
}

// Moves past one JSON value, in which no key may be "injected".
static const char *skip_value(const char *at) {
    if (*at == '"')
        return skip_string(at);
    if (*at != '{' && *at != '[') {
        const char *end = at + strcspn(at, ",]} \n");
        const char *word = text_copy_n(test_arena(), at, (size_t)(end - at));
        double number;
        CHECK(parse_number(word, &number) || text_equal(word, "null") || text_equal(word, "true") ||
              text_equal(word, "false"));
        return skip_space(end);
    }
    const char close = *at == '{' ? '}' : ']';
    at = skip_space(at + 1);
    for (bool is_first = true; *at != close; is_first = false) {
        if (!is_first) {
            CHECK(*at == ',');
            at = skip_space(at + 1);
        }
        if (close == '}') {
            CHECK(!text_starts(at, "\"injected\""));
            at = skip_string(at);
            CHECK(*at == ':');
            at = skip_space(at + 1);
        }
        at = skip_value(at);
    }
    return skip_space(at + 1);
}

static const char *run_checked(int code, const char *command) {
    const Outcome outcome = shell("rm -f r.json; %s -verbose -chart -json r.json", command);
    if (outcome.code != code)
        FAIL("%s: exit code %d\n%s", command, outcome.code, outcome.output);
    check_harmless(outcome.output);
    check_harmless(SUCCEEDS("cat *.log *.err 2>/dev/null; true"));
    CHECK_TEXT(skip_value(slurp_text("r.json")), "");
    return outcome.output;
}

TEST(control_codes_reach_neither_terminal_nor_log_nor_json) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        MapMaker *map = standard_room(game, "\xc2\x9bJ\\ white");
        map_point(map, "light", vec3(0, 0, 99),
                  "_light=" CONTROLS "|light=" CONTROLS "|target=" CONTROLS);
        map_point(map, "light", vec3(0, 0, 64), "_light=200");
        map_point(map, "item_%s%n" CONTROLS, vec3(0, 0, 32), "");
        CHECK(map_save(map, "m"));
        spit_text("m.rad", CONTROLS " " CONTROLS "\n");
        run_checked(0, "csg m");
        run_checked(0, "bsp m");
        run_checked(0, "vis m");
        CHECK_HOLDS(run_checked(0, "rad m"), "[2J");
        CHECK_HOLDS(run_checked(0, "vis -report -addleaves 2 -at 0 0 64 -heatmap h.png m"),
                    "item_%s%n");

        map_point(map, "leaker" CONTROLS, vec3(0, 0, 999), "");
        CHECK(map_save(map, "m"));
        run_checked(0, "csg m");
        CHECK_HOLDS(run_checked(1, "bsp m"), "leaker");
        CHECK_HOLDS(run_checked(1, "vis m"), "leaker");
    }
}

TEST(a_file_s_name_cannot_break_out_of_json) {
    CHECK(map_save(standard_room(GAME_HALFLIFE, "white"), "m"));
    SUCCEEDS("mv m.map 'a\", \"injected\": \"\n\xff" CONTROLS ".map'");
    run_checked(0, "csg a*.map");
    run_checked(0, "bsp a*.csg");
    run_checked(0, "vis a*.bsp");
    run_checked(1, "rad '-\", \"injected\": \"" CONTROLS "' a*.bsp");
}

// Counts entities as the engines do, to whom a backslash is nothing special and a token that
// starts with a brace is a brace, in quotes or not.
static int engine_entity_count(const char *at) {
    int count = 0;
    for (at = skip_space(at); *at; at = skip_space(at + 1), count++) {
        CHECK(*at == '{');
        int tokens = 0;
        for (at = skip_space(at + 1); *at == '"'; tokens++) {
            const char *end = strchr(at + 1, '"');
            CHECK(end && end - at <= 1024 && at[1] != '}');
            CHECK(!text_starts(at, "\"injected\""));
            at = skip_space(end + 1);
        }
        CHECK(*at == '}' && tokens % 2 == 0);
    }
    return count;
}

TEST(no_key_or_value_breaks_out_of_the_entity_lump) {
    const char *const pairs[] = {
        "\"message\" \"a\\\" } { \\\"injected\\\" \\\"1\"",
        "\"message\" \"a\\\" \\\"injected\\\" \\\"1\"",
        "\"a\\\" \\\"injected\" \"1\"",
        "\"message\" \"ends in a backslash\\\"",
        "\"message\" \"} {\"",
        "\"}\" \"{\"",
        "\"message\" \"two\nlines // and no comment\"",
        text_print(test_arena(), "\"message\" \"%01023d } { injected\"", 0),
    };
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp plain = compile(standard_room(game, "white"), (Flags){0}).bsp;
        const int entities = engine_entity_count((const char *)plain.entities.data);
        int compiled = 0;
        for (int i = 0; i < COUNT_OF(pairs); i++) {
            MapMaker *map = standard_room(game, "white");
            map_entity(map, "info_target", "origin=0 0 64");
            map_text(map, text_print(test_arena(), "%s\n", pairs[i]));
            CHECK(map_save(map, "m"));
            const Outcome outcome = shell("csg m && bsp m && rad m");
            if (outcome.code) {
                CHECK_HOLDS(outcome.output, "m.map:");
                CHECK_EQUAL(outcome.code, 1);
                continue;
            }
            const Bytes lump = load_compiled("m.bsp").bsp.entities;
            CHECK_EQUAL(engine_entity_count((const char *)lump.data), entities + 1);
            compiled++;
        }
        CHECK(compiled >= 4);
    }
}
