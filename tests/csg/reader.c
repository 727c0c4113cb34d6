// The .map reader: dialects, ways of saving, mistakes and limits.
#include "common/sys/file.h"
#include "csg/map.h"
#include "tests/csg/inspect.h"

#include <string.h>

#define TOP_POINTS "( 0 0 32 ) ( 0 64 32 ) ( 64 0 32 )"
#define TOP_AXES "[ 1 0 0 0 ] [ 0 -1 0 0 ] 0 1 1"
#define TOP TOP_POINTS " white " TOP_AXES "\n"
#define OTHER_SIDES                                           \
    "( 0 0 -32 ) ( 64 0 -32 ) ( 0 64 -32 ) white 0 0 0 1 1\n" \
    "( 32 0 0 ) ( 32 0 64 ) ( 32 64 0 ) white 0 0 0 1 1\n"    \
    "( -32 0 0 ) ( -32 64 0 ) ( -32 0 64 ) white 0 0 0 1 1\n" \
    "( 0 32 0 ) ( 64 32 0 ) ( 0 32 64 ) white 0 0 0 1 1\n"    \
    "( 0 -32 0 ) ( 0 -32 64 ) ( 64 -32 0 ) white 0 0 0 1 1\n"
#define WORLD_KEYS "\"classname\" \"worldspawn\"\n\"wad\" \"m.wad\"\n"
#define BRUSH "{\n" TOP OTHER_SIDES "}\n"
#define LIGHT "{\n\"classname\" \"light\"\n\"origin\" \"0 0 64\"\n}\n"

// The top face is on line 5, and the light starts on line 13.
static const char clean[] = "{\n" WORLD_KEYS BRUSH "}\n" LIGHT;

static void save(const char *text) {
    if (!file_exists("m.wad"))
        CHECK(map_save(cube_map(GAME_HALFLIFE, "white"), "m"));
    spit_text("m.map", text);
}

static Built build_edited(const char *old, const char *new) {
    save(replaced(clean, old, new));
    return build_saved("");
}

// Each volume and each face by itself, so that all they hold is written.
static void pack_hull(Worker *worker, CsgModel *model, int number) {
    const CsgHull *hull = &model->hulls[number];
    for (int i = 0; i < hull->brushes.count; i++) {
        hull->brushes.at[i].place = NOWHERE;
        ARRAY_PUSH(test_arena(), &model->packed[number],
                   csg_brush_pack(worker, &hull->brushes.at[i], &(CsgFaces){0}));
    }
    for (int i = 0; i < hull->faces.count; i++) {
        CsgFace *face = &hull->faces.at[i];
        ARRAY_PUSH(
            test_arena(), &model->packed[number],
            csg_brush_pack(worker, &(CsgBrush){.detail = face->detail}, &(CsgFaces){face, 1}));
    }
}

// All that a BSP would be made from, without the lines that it came from.
static Bytes essence(Built built) {
    Buffer out = {.arena = test_arena()};
    const Bytes entities = entities_write(test_arena(), &built.file.entities);
    buffer_append(&out, entities.data, entities.size);
    built.file.entities.count = 0;
    built.file.source_checksum = 0;
    Worker *worker = pool_start(test_arena(), 1);
    for (int i = 0; i < built.file.models.count * MAX_HULLS; i++)
        pack_hull(worker, &built.file.models.at[i / MAX_HULLS], i % MAX_HULLS);
    csg_file_save(&(Log){.terminal = stdout}, "essence.csg", &built.file);
    const Bytes rest = slurp("essence.csg");
    buffer_append(&out, rest.data, rest.size);
    return buffer_bytes(&out);
}

TEST(every_way_of_saving_gives_the_same_map) {
    static const char *const edits[][2] = {
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", " \t\n\n"},
        {") (", ")\t("},
        {") (", ")\n("},
        {") (", ")\302\240("},
        {"( 0 0 32 ) (", "(0 0 32)("},
        {"[ 1 0 0 0 ] [", "[1 0 0 0]["},
        {"\"\n\"", "\" \""},
        {"{\n\"classname\" \"worldspawn",
         "\357\273\277// a \"map {\n{\n\"classname\" \"worldspawn"},
        {"64\"\n}\n", "64\"}"},
        {"64\"\n}\n", "64\"\n}\n\032"},
        {"1 1\n", "1 1 // a face }\n"},
        {"1 1\n", "1 1;QuArK\n"},
        {"}\n", "} /* two\nlines { */ # more\n"},
        {"1 1\n", "1 1 0 0 0\n"},
        {"1 1\n", "1 1 -1\n"},
        {"1 1\n", "1 1 0 0 0 255 255 255\n"},
        {"0 1 1\n", "0 0 0\n"},
        {" 32 )", " 3.2E+1 )"},
        {" 32 )", " +32. )"},
        {"[ 1 0 0 0 ]", "[ 1 -0 2.2e-16 .0 ]"},
        {"white", "WHITE"},
        {"white", "\"white\""},
        {"white", "textures/base\\white"},
        {TOP_AXES, "0 0 0 1 1"},
        {"\"wad\" \"m.wad\"", "wad m.wad"},
        {"\"origin\"", "\"origin \""},
        {"\"classname\" \"worldspawn\"",
         "\"classname\" \"worldspawn\"\n\"classname\" \"worldspawn\""},
        {"\"m.wad\"", "\" D:\\Games\\Half-Life\\valve\\M.WAD ; \""},
        {"\"m.wad\"", "\"/home/mapper/m\""},
        {"\"origin\"", "\"origin\" \"1 2 3\"\n\"origin\""},
        {"\"origin\"", "\"_tb_layer\" \"2\"\n\"empty\" \"\"\n\"origin\""},
        {"}\n}\n", "}\n}\n{\n\"classname\" \"func_group\"\n\"_tb_type\" \"_tb_layer\"\n}\n"},
        {BRUSH "}\n", "}\n{\n" BRUSH "\"classname\" \"func_group\"\n}\n"},
        {"{\n" WORLD_KEYS BRUSH "}\n" LIGHT, LIGHT "{\n" WORLD_KEYS BRUSH "}\n"},
    };
    save(clean);
    const Bytes wanted = essence(build_saved(""));
    for (int i = 0; i < COUNT_OF(edits); i++) {
        const Built built = build_edited(edits[i][0], edits[i][1]);
        CHECK_LACKS(built.output, "warning");
        if (!bytes_equal(essence(built), wanted))
            FAIL("edit %d, to %s, changed the map", i, edits[i][1]);
    }

    Buffer wide = {.arena = test_arena()};
    buffer_u16(&wide, 0xfeff);
    for (const char *at = clean; *at; at++)
        buffer_u16(&wide, (uint16_t)*at);
    spit("m.map", buffer_bytes(&wide));
    CHECK(bytes_equal(essence(build_saved("")), wanted));
}

TEST(slips_of_typing_are_mended_with_a_warning) {
    static const char *const edits[][3] = {
        {"\"origin\"", "\"Origin\"",
         "m.map:15: warning: entity 1: \"Origin\" is taken for \"origin\""},
        {"\"origin\"", "\" origin\"", "\" origin\" is taken for \"origin\""},
        {"\"wad\"", "\"WAD\"", "\"WAD\" is taken for \"wad\""},
        {"\"classname\"", "\"ClassName\"", "is taken for \"classname\""},
        {"\"light\"", "\"light \"",
         "m.map:14: warning: entity 1: \"light \" is taken for \"light\""},
        {LIGHT, LIGHT "{\n" WORLD_KEYS "}\n",
         "m.map:17: warning: entity 2: this second worldspawn"},
        {"{\n\"classname\" \"light\"", "{\n\"classname\" \"item\"\n\"classname\" \"light\"",
         "m.map:15: warning: entity 1: this classname replaces the one on line 14"},
    };
    save(clean);
    const Bytes wanted = essence(build_saved(""));
    for (int i = 0; i < COUNT_OF(edits); i++) {
        const Built built = build_edited(edits[i][0], edits[i][1]);
        CHECK_HOLDS(built.output, edits[i][2]);
        CHECK(bytes_equal(essence(built), wanted));
    }
    const Built built = build_edited("\"origin\"", "\"ORIGIN\" \"1\"\n\"Door\" \"2\"\n\"origin\"");
    CHECK_LACKS(built.output, "warning");
    CHECK(entity_has(&built.file.entities.at[1], "ORIGIN") &&
          entity_has(&built.file.entities.at[1], "Door"));
}

TEST(later_worlds_add_their_keys_to_the_first) {
    Buffer text = {.arena = test_arena()};
    for (int i = 0; i < 20; i++)
        buffer_print(&text, "{\n" WORLD_KEYS "\"key%d\" \"1\"\n}\n", i);
    const Built built = build_edited(LIGHT, buffer_text(&text));
    CHECK_EQUAL(built.file.entities.count, 1);
    CHECK(entity_has(&built.file.entities.at[0], "key19"));
}

TEST(values_keep_their_bytes) {
    static const char *const values[][2] = {
        {"maps\\work\\", "maps\\work\\"},
        {"see http://example.org; {v2}", "see http://example.org; {v2}"},
        {"\350\355 \303\251 \\n", "\350\355 \303\251 \\n"},
        {"a \\\"b\\\" \\\"{c}\\\"", "a \"b\" \"{c}\""},
        {"say \"hi\" now", "say \"hi\" now"},
        {"two\nlines", "two\nlines"},
        {"path\\\" // a \"comment", "path\\"},
        {"}x", ")x"},
    };
    for (int i = 0; i < COUNT_OF(values); i++) {
        const Built built = build_edited(
            "\"origin\"", text_print(test_arena(), "\"message\" \"%s\"\n\"origin\"", values[i][0]));
        CHECK_TEXT(entity_value(&built.file.entities.at[1], "message"), values[i][1]);
        CHECK_TEXT(entity_value(&built.file.entities.at[1], "origin"), "0 0 64");
    }
    const Built built =
        build_edited("0 0 64\"", text_print(test_arena(), "0 0 64\"\n\"a\" \"%2000d\"", 1));
    CHECK_HOLDS(built.output, "m.map:16: warning: entity 1: \"a\" would crash the engine");
    CHECK_EQUAL(strlen(entity_value(&built.file.entities.at[1], "a")), 1023);
}

TEST(each_dialect_lays_its_texture) {
    static const struct {
        const char *line;
        double s, t; // at (5, 7, 32)
    } cases[] = {
        {TOP_POINTS " white [ 0 2 0 3 ] [ 1 0 1 -4 ] 45 0.5 2", 31, 14.5},
        {TOP_POINTS " white 3 -4 0 0.5 2", 13, -7.5},
        {TOP_POINTS " white 0 0 90 1 1", 7, 5},
        {TOP_POINTS " white 0 0 30 1 1", 7.830127, -3.562178},
        {TOP_POINTS " white 0 0 0 0,5 1", 10, -7},
        {TOP_POINTS " white 0 0 0 1 1 //TX1", 10, -14},
        {TOP_POINTS " white 0 0 0 1 1 //TX2", 14, -10},
        {"( 1 1 32 ) ( 65 129 32 ) ( 129 1 32 ) white 0 0 0 1 1 ;TX1", 1, -6},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Built built = build_edited(TOP_POINTS " white " TOP_AXES, cases[i].line);
        CHECK_NEAR(texel_at(&built, 0, CUBE_TOP, UP, 0), cases[i].s, 1e-4);
        CHECK_NEAR(texel_at(&built, 0, CUBE_TOP, UP, 1), cases[i].t, 1e-4);
    }

    const char *matrix = "( ( 0.03125 0 0.5 ) ( 0 0.015625 0 ) ) white 0 0 0";
    const char *sides =
        replaced(replaced(TOP OTHER_SIDES, TOP_AXES, "0 0 0 1 1"), "white 0 0 0 1 1", matrix);
    const Built built =
        build_edited(TOP OTHER_SIDES, text_print(test_arena(), "brushDef\n{\n%s}\n", sides));
    CHECK_NEAR(texel_at(&built, 0, CUBE_TOP, UP, 0), 2 * 7 + 32, 1e-4);
    CHECK_NEAR(texel_at(&built, 0, CUBE_TOP, UP, 1), 5, 1e-4);
}

TEST(mendable_mistakes_warn) {
    static const char *const cases[][3] = {
        {TOP, TOP TOP,
         "m.map:6: warning: entity 0, brush 0: face 1 lies in the same plane as face 0"},
        {TOP_AXES, "[ 1 0 0 0 ] [ 0 0 1 0 ] 0 1 1",
         "m.map:5: warning: entity 0, brush 0: white cannot"},
        {TOP_AXES, "[ 1 0 0 -1.#IND ] [ nan 0 1 0 ] 0 1 1", "m.map:5: warning"},
        {TOP_AXES, "0 0 inf 1 1", "m.map:5: warning"},
        {TOP_AXES, "0,0 0 0 1 1", "decimal comma"},
        {"}\n}\n", "}\n{\n}\n}\n", "m.map:12: warning: entity 0, brush 1: the brush has no faces"},
        {"}\n}\n", "}\n{\npatchDef2\n{\n{x\n( 3 3 0 0 0 )\n}\n}\n}\n", "curved patch"},
        {"}\n}\n",
         "}\n{\n( 0 0 -32 ) ( 0 64 -32 ) ( 64 0 -32 ) white 0 0 0 1 1\n" OTHER_SIDES "}\n}\n",
         "flat or inside out"},
        {"\"worldspawn\"", "\"world\"", "taken as the world"},
        {"\"classname\" \"light\"\n", "",
         "m.map:13: warning: entity 1: the entity has no classname"},
        {"\"light\"\n\"origin\" \"0 0 64\"", "\"item\"\n\"origin\" \"0 0 5000\"",
         "m.map:15: warning"},
        {"\"wad\"", "\"_tb_layer_omit_from_export\" \"1\"\n\"wad\"", "omit from export"},
        {"\"origin\"", "\"model\" \"*7\"\n\"origin\"",
         "m.map:15: warning: entity 1: the map has no model *7"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const Built built = build_edited(cases[i][0], cases[i][1]);
        CHECK_HOLDS(built.output, cases[i][2]);
        CHECK_NEAR(texel_at(&built, 0, CUBE_TOP, UP, 1), -7, 1e-4);
    }
}

TEST(mistakes_are_placed) {
    static const char *const cases[][3] = {
        {"( 0 0 32 )", "( nan 0 32 )", "m.map:5: error: entity 0, brush 0: face 0 has 'nan' where"},
        {"( 0 0 32 )", "( 0 0 )", "m.map:5: error"},
        {"( 0 0 32 )", "( 0 0 1e999 )", "m.map:5: error"},
        {"( 0 0 32 )", "( 0 0 32x )", "m.map:5: error"},
        {"( 0 0 32 )", "( 0 64 32 )",
         "m.map:5: error: entity 0, brush 0: face 0 has its three points"},
        {TOP_AXES, "0 0 0 1", "m.map:5: error: entity 0, brush 0: face 0 has the end of the line"},
        {TOP_AXES, "0 0 0 1 1 5 5", "2 numbers too many"},
        {TOP, "", "m.map:4: error: entity 0, brush 0: the 5 faces"},
        {TOP_POINTS, "( 0 0 4e4 ) ( 0 64 4e4 ) ( 64 0 4e4 )",
         "m.map:4: error: entity 0, brush 0: the brush at"},
        {TOP_POINTS, "( 0 0 -1e30 ) ( 0 64 -1e30 ) ( 64 0 -1e30 )", "beyond the world's +-32767"},
        {"}\n}\n", BRUSH "}\n", "m.map:4: error: entity 0, brush 0: this brush is never closed"},
        {"}\n}\n", "}\n", "m.map:1: error: entity 0: this entity is never closed"},
        {"}\n}\n", "}\n}\n}\n", "m.map:13: error: '}' stands where"},
        {"}\n}\n", "}\n}\n" BRUSH, "m.map:13: error: this brush is outside any entity"},
        {"{\n(", "(", "m.map:4: error: entity 0, brush 0: this face is outside any brush"},
        {"64\"\n}\n", "64\"\n", "m.map:13: error: entity 1: the file ends before"},
        {"1 1\n}\n}\n" LIGHT, "",
         "m.map:10: error: entity 0, brush 0: the file ends inside face 5"},
        {"\"light\"", "\"light",
         "m.map:14: error: entity 1: the key \"classname\" has a value with no"},
        {" \"light\"", "", "m.map:14: error: entity 1: the key \"classname\" has no value"},
        {"\"0 0 64\"", "0 0 64", "m.map:15: error"},
        {"\"origin\"", "\342\200\234origin\342\200\235", "plain quotes"},
        {"0 0 64\"", "0 0 40000\"", "m.map:15: error: entity 1: this light at"},
        {"{\n" WORLD_KEYS BRUSH "}\n", "", "no worldspawn"},
        {clean, "// nothing\n", "the map is empty"},
        {clean, "\315\314\014@RMF", ".rmf"},
        {clean, "JHMF", ".jmf"},
        {clean, "versioninfo\n{\n}\n", ".vmf"},
        {LIGHT, "/* off\n" LIGHT, "m.map:13: error: this comment is never closed"},
        {LIGHT, "<<<<<<< HEAD\n" LIGHT "=======\n>>>>>>> other\n",
         "m.map:13: error: '<<<<<<<' stands"},
        {clean, "\357\273\277versioninfo\r\n{\r\n}\r\n", ".vmf"},
        {clean, "Version 2\r\n{\r\n}\r\n", "Doom 3"},
        {clean, "version https://git-lfs\n", "'version' stands where"},
        {clean, "<!DOCTYPE html>\n", "this is not a map"},
        {clean, "Dear diary", "this is not a map"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        save(replaced(clean, cases[i][0], cases[i][1]));
        spit_text("m.csg", "stale");
        CHECK_HOLDS(FAILS("csg m"), cases[i][2]);
        CHECK(!file_exists("m.csg"));
    }
}

TEST(a_file_that_needs_exporting_is_found_in_place_of_the_map) {
    spit_text("x.qkm", "QRK");
    CHECK_HOLDS(FAILS("csg x"), "x.qkm: error: this is QuArK's own file");
}

TEST(one_run_reports_every_broken_brush) {
    const char *three = text_print(test_arena(), "%s%s%s", replaced(BRUSH, "( 0 0 32 )", "( x )"),
                                   replaced(BRUSH, "( 0 0 32 )", "( 0 64 32 )"), "{\n" TOP "}\n");
    save(replaced(clean, BRUSH, three));
    const char *output = FAILS("csg m");
    CHECK_HOLDS(output, "m.map:5: error: entity 0, brush 0");
    CHECK_HOLDS(output, "m.map:13: error: entity 0, brush 1");
    CHECK_HOLDS(output, "m.map:20: error: entity 0, brush 2");
}

TEST(files_are_included_and_added) {
    SUCCEEDS("mkdir parts");
    spit_text("parts/a.map", "$include b.map\n");
    spit_text("parts/b.map", BRUSH);
    Built built = build_edited(BRUSH, "$include \"Parts\\a.map\"\n");
    CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), "white");
    CHECK_HOLDS(brush_at(&built, 0, 0, vec3(0, 0, 0))->place.file, "b.map");

    spit_text("parts/b.map", "$include a.map\n");
    CHECK_HOLDS(FAILS("csg m"), "b.map:1: error: a.map includes itself");
    spit_text("parts/b.map", "$include c.map\n");
    CHECK_HOLDS(FAILS("csg m"), "c.map is missing");

    save("{\n" WORLD_KEYS "}\n");
    spit_text("more.map", clean);
    built = build_saved("-add more.map");
    CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), "white");
    CHECK_EQUAL(built.file.entities.count, 2);
}

static const char *repeated(const char *text, int times) {
    Buffer out = {.arena = test_arena()};
    for (int i = 0; i < times; i++)
        buffer_append(&out, text, strlen(text));
    return buffer_text(&out);
}

TEST(stated_limits_are_kept) {
    save(replaced(clean, TOP, repeated(TOP, MAX_BRUSH_SIDES)));
    CHECK_HOLDS(FAILS("csg m"), "more than 1024 faces on this brush");
    save(replaced(clean, BRUSH, repeated("{}", MAX_MAP_BRUSHES + 1)));
    CHECK_HOLDS(FAILS("csg m"), "more than 131072 brushes");
    save(replaced(clean, LIGHT, repeated("{}", MAX_MAP_ENTITIES)));
    CHECK_HOLDS(FAILS("csg m"), "more than 65536 entities");
    save(replaced(clean, "\"wad\" \"m.wad\"\n", repeated("a b\n", MAX_ENTITY_KEYS)));
    CHECK_HOLDS(FAILS("csg m"), "more than 4096 keys");

    save(replaced(clean, BRUSH, repeated(BRUSH, 7200)));
    CHECK_HOLDS(FAILS("csg m"), "this one meets 7199 others");

    for (int i = 0; i <= MAX_INCLUDE_DEPTH; i++)
        spit_text(text_print(test_arena(), "%d.map", i),
                  text_print(test_arena(), "$include %d.map\n$include %d.map\n", i + 1, i + 1));
    spit_text(text_print(test_arena(), "%d.map", MAX_INCLUDE_DEPTH + 1), "");
    save("$include 0.map");
    CHECK_HOLDS(FAILS("csg m"), "more than 16 nested includes");
    save("$include 3.map");
    CHECK_HOLDS(FAILS("csg m"), "more than 4096 files");
}
