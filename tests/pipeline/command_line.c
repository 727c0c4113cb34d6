// What all four programs have in common: names, flags, logs, failures and JSON.
#include "common/cli/run.h"
#include "common/sys/file.h"
#include "common/version.h"
#include "tests/support/probe.h"

#include <stdlib.h>
#include <string.h>

static const char *const programs[] = {"csg", "bsp", "vis", "rad"};

static void save_room(GameId game, const char *name) {
    MapMaker *map = standard_room(game, "white");
    map_point(map, "light", vec3(0, 0, 128), "_light=200");
    CHECK(map_save(map, name));
}

TEST(a_name_may_have_dots_spaces_any_extension_and_any_place) {
    SUCCEEDS("mkdir 'my maps'");
    save_room(GAME_HALFLIFE, "my maps/a b.v1.2");
    SUCCEEDS("m='my maps/a b.v1.2'; csg \"$m.map\" -THREADS 1 && bsp -threads 1 \"$m\" -chart && "
             "vis \"$m.map\" && rad \"$m.bsp\"");
    CHECK(load_compiled("my maps/a b.v1.2.bsp").bsp.lighting.size > 0);
    CHECK_HOLDS(slurp_text("my maps/a b.v1.2.log"), "csg: done");
    CHECK_HOLDS(slurp_text("my maps/a b.v1.2.log"), "rad: done");
    CHECK(!file_exists("my maps/a b.v1.2.err"));
}

TEST(csg_opens_a_name_that_lacks_map_as_it_is_given) {
    save_room(GAME_HALFLIFE, "m");
    SUCCEEDS("mv m.map m.txt && csg m.txt && bsp m.txt");
    CHECK(load_compiled("m.txt.bsp").bsp.faces.count > 0);
}

TEST(each_program_gives_its_help_and_version) {
    for (int i = 0; i < COUNT_OF(programs); i++) {
        CHECK_HOLDS(SUCCEEDS("%s -help", programs[i]), "-threads N");
        CHECK_HOLDS(SUCCEEDS("%s --version", programs[i]), BRUSHWORK_VERSION);
        CHECK_HOLDS(FAILS("%s", programs[i]), "no map was given");
        CHECK_HOLDS(FAILS("%s absent", programs[i]), "absent");
    }
    CHECK_TEXT(SUCCEEDS("ls"), "");
}

TEST(a_bad_flag_is_named_with_its_remedy) {
    save_room(GAME_HALFLIFE, "m");
    SUCCEEDS("csg m && bsp m");
    CHECK_HOLDS(FAILS("rad m -bonuce 2"), "did you mean -bounce?");
    CHECK_HOLDS(FAILS("rad m -threads many"),
                "-threads cannot take 'many'; give a whole number from 0 to 1024");
    CHECK_HOLDS(FAILS("rad m -threads"), "-threads needs 1 value");
    CHECK_HOLDS(FAILS("rad m -simd mmx"), "give one of auto|off");
    CHECK_HOLDS(FAILS("rad m -extra4"), "-extra4 is a flag for Quake maps");
    CHECK_HOLDS(FAILS("rad m other"), "both 'm' and 'other'");
    CHECK_HOLDS(SUCCEEDS("rad m -texdata 8192"), "notice: -texdata has no effect");
    CHECK_HOLDS(FAILS("bsp m -limits quakespasm"), "for Half-Life give one of: goldsrc");
}

TEST(obsolete_flags_get_a_notice_and_change_nothing) {
    static const char *const obsolete[] = {
        "-texdata 8192|-lightdata 8192|-console 0|-lang fr.txt|-noinfo|-notextconvert|-tiny 0.5|"
        "-brushunion 90|-nonulltex|-viewsurface",
        "-noopt|-nonulltex|-viewportal",
        "-nofixprt",
        "-vismatrix off|-incremental|-compress 1|-rgbcompress 2|-sparse|-nomatrix|-bscale 2|"
        "-nolerp|-nosubdivide|-noemitterrange|-nobleedfix|-dump|-drawpatch|-drawedge|-drawlerp|"
        "-drawnudge|-drawsample 0 0 0 8",
    };
    save_room(GAME_HALFLIFE, "m");
    SUCCEEDS("csg m && bsp m && vis m && rad m && mv m.bsp plain.bsp");
    for (int i = 0; i < COUNT_OF(programs); i++) {
        const Strings flags = text_split(test_arena(), obsolete[i], "|");
        const char *output = SUCCEEDS("%s m $(echo ' %s' | tr '|' ' ')", programs[i], obsolete[i]);
        for (int k = 0; k < flags.count; k++)
            CHECK_HOLDS(output, text_print(test_arena(), "notice: %.*s has no effect",
                                           (int)strcspn(flags.at[k], " "), flags.at[k]));
    }
    SUCCEEDS("cmp m.bsp plain.bsp");
}

TEST(dev_is_verbose_and_tells_the_threads) {
    save_room(GAME_HALFLIFE, "m");
    CHECK_HOLDS(SUCCEEDS("csg m -dev 1 -threads 3"), " 3 threads");
    CHECK_LACKS(SUCCEEDS("csg m -dev 0 -threads 3"), " 3 threads");
}

TEST(a_flag_of_another_program_is_sent_there) {
    save_room(GAME_QUAKE, "m");
    CHECK_HOLDS(FAILS("bsp m -nowadtextures"),
                "-nowadtextures is a flag of another program; give it to csg");
    CHECK_HOLDS(FAILS("csg m -Subdivide 128"), "give it to bsp");
    CHECK_HOLDS(FAILS("csg m -fast"), "give it to vis or rad");
}

TEST(the_flag_index_agrees_with_each_program_s_help) {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        const char *names =
            SUCCEEDS("%s -help | sed -n '/^All four/q; s/, -/,/g; s/^  -\\([^ ]*\\).*/\\1/p' | "
                     "tr , '\\n' | LC_ALL=C sort -u | tr '\\n' ' '",
                     programs[stage]);
        const Strings listed = text_split(test_arena(), names, " ");
        for (int i = 0; i < listed.count; i++) {
            const FlagEntry *entry = flag_index_find(stage, listed.at[i]);
            CHECK(entry && entry->acts);
        }
        for (const FlagEntry *entry = flag_index[stage]; entry->names; entry++) {
            const Strings spellings = text_split(test_arena(), entry->names, "|");
            for (int i = 0; entry->acts && i < spellings.count; i++)
                CHECK_HOLDS(names, text_print(test_arena(), "%s ", spellings.at[i]));
        }
    }
}

TEST(a_failure_stops_later_stages_until_it_or_an_earlier_one_runs_again) {
    save_room(GAME_HALFLIFE, "m");
    SUCCEEDS("csg m && bsp m");
    const Bytes good = slurp("m.bsp");
    FAILS("bsp -nonsense 3 m");
    for (int i = 2; i < 4; i++)
        CHECK_HOLDS(FAILS("%s m", programs[i]),
                    "run bsp again: bsp: error: unknown flag -nonsense");
    CHECK(bytes_equal(slurp("m.bsp"), good));
    SUCCEEDS("vis -report -addleaves 2 m && bsp m && rad m && vis m && vis m && rad m");
    FAILS("vis -nonsense m");
    FAILS("rad m");
    SUCCEEDS("csg m && rad m");
}

TEST(sdhlt_s_settings_file_gets_a_notice) {
    save_room(GAME_HALFLIFE, "m");
    const char *output = SUCCEEDS(
        "mkdir tools && cp \"$(command -v csg)\" tools && touch tools/settings.txt && tools/csg m");
    CHECK_HOLDS(output, "settings.txt: notice: this file is not read");
}

TEST(nolog_leaves_neither_log_nor_record) {
    save_room(GAME_HALFLIFE, "m");
    FAILS("csg -nolog -nonsense m");
    SUCCEEDS("csg -nolog m && csg -log 0 m && bsp -logfile other.txt m");
    CHECK_HOLDS(slurp_text("other.txt"), "bsp: done");
    CHECK(!file_exists("m.log") && !file_exists("m.err"));
}

TEST(nolog_heeds_no_earlier_failure) {
    save_room(GAME_HALFLIFE, "m");
    FAILS("csg m && bsp m && bsp -nonsense m");
    FAILS("vis m");
    SUCCEEDS("vis m -nolog");
}

TEST(csg_restarts_the_log_unless_told_not_to) {
    save_room(GAME_HALFLIFE, "m");
    SUCCEEDS("csg m && bsp m && csg -noresetlog m && csg -onlyents m");
    CHECK_HOLDS(slurp_text("m.log"), "bsp: done");
    SUCCEEDS("csg m");
    CHECK_LACKS(slurp_text("m.log"), "bsp: done");
}

TEST(json_holds_counts_times_and_problems_also_on_failure) {
    MapMaker *map = standard_room(GAME_HALFLIFE, "white");
    map_point(map, "light", vec3(0, 0, 128), "_light=bright");
    compile(map, (Flags){.bsp = "-json b.json"});
    CHECK_HOLDS(slurp_text("b.json"), "\"ok\": true");
    CHECK_HOLDS(slurp_text("b.json"), "\"models\": {\"used\": 1, \"limit\": 511}");
    CHECK_HOLDS(slurp_text("b.json"), "{\"name\": \"");
    map_point(map, "light", vec3(0, 0, 100), "_light=200");
    compile(map, (Flags){0});
    const Bytes unlit = slurp("m.bsp");
    FAILS("rad m -strict -json r.json");
    CHECK_HOLDS(slurp_text("r.json"), "\"ok\": false");
    CHECK_HOLDS(slurp_text("r.json"),
                "{\"severity\": \"warning\", \"file\": \"m.map\", \"line\": 61, \"entity\": 2");
    CHECK(bytes_equal(slurp("m.bsp"), unlit));
    SUCCEEDS("rad m");
}

static double number_after(const char *text, const char *key) {
    CHECK_HOLDS(text, key);
    return strtod(strstr(text, key) + strlen(key), NULL);
}

TEST(verbose_and_json_give_each_pass_its_serial_time_and_longest_task) {
    save_room(GAME_QUAKE, "m");
    for (int i = 0; i < COUNT_OF(programs); i++) {
        CHECK_HOLDS(SUCCEEDS("%s m -verbose", programs[i]),
                    "serial  parallel  longest task\n  read ");
        SUCCEEDS("%s m -json r.json", programs[i]);
        const char *last = strstr(slurp_text("r.json"), "{\"name\": \"write\"");
        CHECK(last && number_after(last, "\"serial\": ") > 0);
        CHECK(number_after(last, "\"longest_task\": ") <= number_after(last, "\"parallel\": "));
    }
}

TEST(a_clean_compile_says_a_few_plain_lines) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        save_room(game, "m");
        for (int i = 0; i < COUNT_OF(programs); i++) {
            const char *output = SUCCEEDS("%s m", programs[i]);
            CHECK(text_split(test_arena(), output, "\n").count <= 6 && !strpbrk(output, "\r\033"));
            CHECK_LACKS(output, "warning");
            CHECK_TEXT(SUCCEEDS("%s m -quiet", programs[i]), "");
            CHECK_HOLDS(SUCCEEDS("%s m -verbose", programs[i]), "threads, simd");
        }
        CHECK_HOLDS(SUCCEEDS("bsp m -chart"), "marksurfaces");
        CHECK_LACKS(SUCCEEDS("bsp m"), "marksurfaces");
    }
}
