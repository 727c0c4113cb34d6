// What each texture makes of a brush, alone and mixed.
#include "tests/csg/inspect.h"

enum { E = CONTENTS_EMPTY, S = CONTENTS_SOLID, W = CONTENTS_WATER };

// A cube's last side is its top, so "a a a a a b" puts b there.
typedef struct {
    const char *textures;
    int contents[MAX_HULLS];
    const char *top, *from_within;
    const char *flags;
} ContentsCase;

static void check_cases(GameId game, const ContentsCase *cases, int count) {
    for (const ContentsCase *row = cases; row < cases + count; row++) {
        const Built built = build(cube_map(game, row->textures), row->flags ? row->flags : "");
        for (int hull = 0; hull < game_of_id(game)->hull_count; hull++)
            if (contents_at(&built, 0, hull, vec3(0, 0, 0)) != row->contents[hull])
                FAIL("%s has the wrong contents in hull %d", row->textures, hull);
        CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, UP), row->top);
        CHECK_TEXT(seen_at(&built, 0, CUBE_TOP, vec3_neg(UP)),
                   row->from_within ? row->from_within : "(none)");
    }
}

TEST(halflife_textures) {
    static const ContentsCase cases[] = {
        {"wall", {S, S, S, S}, "wall"},
        {"{grate", {S, S, S, S}, "{grate"},
        {"trigger", {S, S, S, S}, "trigger"},
        {"*old", {S, S, S, S}, "*old"},
        {"%128", {S, S, S, S}, "%128"},
        {"sky", {-6, S, S, S}, "sky"},
        {"sky", {-6, -6, -6, -6}, "sky", NULL, "-noskyclip"},
        {"env_sky", {-6, S, S, S}, "(null)"},
        {"!water", {W, W, W, W}, "!water", "!water"},
        {"!SLIME1", {-4, -4, -4, -4}, "!SLIME1", "!SLIME1"},
        {"!lava", {-5, -5, -5, -5}, "!lava", "!lava"},
        {"!cur_0", {-9, -9, -9, -9}, "!cur_0", "!cur_0"},
        {"!cur_90", {-10, -10, -10, -10}, "!cur_90", "!cur_90"},
        {"!cur_180", {-11, -11, -11, -11}, "!cur_180", "!cur_180"},
        {"!cur_270", {-12, -12, -12, -12}, "!cur_270", "!cur_270"},
        {"!cur_up", {-13, -13, -13, -13}, "!cur_up", "!cur_up"},
        {"!cur_dwn", {-14, -14, -14, -14}, "!cur_dwn", "!cur_dwn"},
        {"@glass", {-15, -15, -15, -15}, "@glass", "@glass"},
        {"translucent", {-15, -15, -15, -15}, "translucent", "translucent"},
        {"null", {S, S, S, S}, "(null)"},
        {"AAATRIGGER", {S, S, S, S}, "(null)"},
        {"aaatrigger", {S, S, S, S}, "aaatrigger", NULL, "-nonullifytrigger"},
        {"bevel", {S, S, S, S}, "(null)"},
        {"solidhint", {S, S, S, S}, "(null)"},
        {"noclip wall", {S, E, E, E}, "wall"},
        {"nullnoclip", {S, E, E, E}, "(null)"},
        {"wall", {S, E, E, E}, "wall", NULL, "-noclip"},
        {"clip", {E, S, S, S}, "(none)"},
        {"clip wall", {E, S, S, S}, "wall"},
        {"clip null", {E, S, S, S}, "(none)"},
        {"cliphull1", {E, S, E, E}, "(none)"},
        {"clip cliphull2 cliphull3", {E, E, S, S}, "(none)"},
        {"skip hint", {E, E, E, E}, "(hint)"},
        {"hint skip", {E, E, E, E}, "(none)"},
        {"wall skip wall", {E, E, E, E}, "wall"},
        {"splitface", {E, E, E, E}, "(none)"},
        {"contentsolid !water", {S, S, S, S}, "!water"},
        {"contentwater wall", {W, W, W, W}, "wall", "wall"},
        {"wall contentempty wall", {E, E, E, E}, "wall"},
        {"contentsky wall", {-6, S, S, S}, "wall"},
        {"null sky", {-6, S, S, S}, "sky"},
        {"wall sky", {S, S, S, S}, "sky"},
        {"null !water", {W, W, W, W}, "!water", "!water"},
    };
    check_cases(GAME_HALFLIFE, cases, COUNT_OF(cases));
}

TEST(quake_textures) {
    static const ContentsCase cases[] = {
        {"trigger", {S, S, S}, "trigger"},
        {"{grate", {S, S, S}, "{grate"},
        {"skipper", {S, S, S}, "skipper"},
        {"!water", {S, S, S}, "!water"},
        {"*water", {W, E, E}, "*water", "*water"},
        {"*slime0", {-4, E, E}, "*slime0", "*slime0"},
        {"*LAVA1", {-5, E, E}, "*LAVA1", "*LAVA1"},
        {"sky4", {-6, S, S}, "sky4"},
        {"skip", {S, S, S}, "(null)"},
        {"skip", {S, S, S}, "skip", NULL, "-noskip"},
        {"null", {S, S, S}, "(null)"},
        {"bevel", {S, S, S}, "(null)"},
        {"clip", {E, S, S}, "(none)"},
        {"*waterskip", {W, E, E}, "(null)", "(null)"},
        {"*slimeskip", {-4, E, E}, "(null)", "(null)"},
        {"*lavaskip", {-5, E, E}, "(null)", "(null)"},
        {"hintskip hint", {E, E, E}, "(hint)"},
        {"hint hintskip", {E, E, E}, "(none)"},
        {"hint wall", {E, E, E}, "(none)"},
        {"sky4 wall", {-6, S, S}, "wall"},
        {"wall *water", {S, S, S}, "*water"},
        {"wall", {S, E, E}, "wall", NULL, "-noclip"},
    };
    check_cases(GAME_QUAKE, cases, COUNT_OF(cases));
}

TEST(mixed_contents_are_an_error_only_in_halflife) {
    static const char *const mixes[] = {"wall !water", "!lava !water", "skip contentsolid",
                                        "skip origin", "hint wall"};
    for (int i = 0; i < COUNT_OF(mixes); i++)
        CHECK_HOLDS(refusal(cube_map(GAME_HALFLIFE, mixes[i]), ""),
                    "m.map:7: error: entity 0, brush 0: the brush has mixed contents");
    CHECK_HOLDS(build(cube_map(GAME_QUAKE, "wall *water"), "").output, "m.map:7: warning");
    CHECK_LACKS(build(cube_map(GAME_QUAKE, "wall skip"), "").output, "warning");
}

TEST(halflife_keeps_some_contents_to_the_world) {
    static const char *const cases[][4] = {
        {"func_wall", "", "sky", "cannot be part of an entity"},
        {"func_wall", "", "!cur_0", "cannot be part of an entity"},
        {"func_wall", "", "@glass", "cannot be part of an entity"},
        {"func_detail", "zhlt_detaillevel=1", "!water", "cannot be detail"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = cube_map(GAME_HALFLIFE, "wall");
        map_entity(map, cases[i][0], cases[i][1]);
        map_box(map, CUBE, cases[i][2]);
        CHECK_HOLDS(refusal(map, ""), cases[i][3]);
    }
}

static Built build_entity(GameId game, const char *keys, const char *textures, const char *flags) {
    MapMaker *map = cube_map(game, "wall");
    map_entity(map, "func_water", keys);
    map_box(map, CUBE, textures);
    return build(map, flags);
}

TEST(liquids_in_entities) {
    Built built = build_entity(GAME_HALFLIFE, "", "!water", "");
    CHECK_EQUAL(contents_at(&built, 1, 1, vec3(0, 0, 60)), W);
    CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, UP), "!water");
    CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, vec3_neg(UP)), "(null)");

    built = build_entity(GAME_QUAKE, "", "*water", "");
    CHECK_EQUAL(contents_at(&built, 1, 0, vec3(0, 0, 0)), S);
    CHECK_EQUAL(contents_at(&built, 1, 1, vec3(0, 0, 0)), S);
    CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, vec3_neg(UP)), "(none)");
    built = build_entity(GAME_QUAKE, "_mirrorinside=1", "*water", "");
    CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, vec3_neg(UP)), "*water");
    built = build_entity(GAME_QUAKE, "", "*water", "-bmodelcontents");
    CHECK_EQUAL(contents_at(&built, 1, 0, vec3(0, 0, 0)), W);
    built = build_entity(GAME_QUAKE, "", "clip", "");
    CHECK_EQUAL(contents_at(&built, 1, 0, vec3(0, 0, 0)), E);
    CHECK_EQUAL(contents_at(&built, 1, 1, vec3(0, 0, 0)), S);
}

TEST(unlit_faces_are_flagged) {
    static const struct {
        GameId game;
        int special;
        const char *texture, *keys, *flags;
    } cases[] = {
        {GAME_HALFLIFE, 0, "wall", "", ""},
        {GAME_HALFLIFE, 0, "!water", "", ""},
        {GAME_HALFLIFE, 1, "sky", "", ""},
        {GAME_HALFLIFE, 1, "*old", "", ""},
        {GAME_HALFLIFE, 1, "aaatrigger", "", "-nonullifytrigger"},
        {GAME_QUAKE, 1, "sky1", "", ""},
        {GAME_QUAKE, 0, "sky1", "", "-splitsky"},
        {GAME_QUAKE, 0, "*water", "", ""},
        {GAME_QUAKE, 1, "*water", "", "-litwater 0"},
        {GAME_QUAKE, 1, "*water", "_litwater=0", ""},
        {GAME_QUAKE, 0, "*water", "", "-splitturb 0 -splitspecial"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MapMaker *map = cube_map(cases[i].game, cases[i].texture);
        map_world_keys(map, cases[i].keys);
        const Built built = build(map, cases[i].flags);
        CHECK_EQUAL(texinfo_at(&built, 0, CUBE_TOP, UP)->flags, cases[i].special);
    }
}

TEST(hidden_faces_are_unlisted) {
    const Built built = build(cube_map(GAME_HALFLIFE, "lamp_HIDDEN"), "");
    int count;
    CHECK_EQUAL(faces_on(&built, 0, 0, CUBE_TOP, UP, &count)->kind, FACE_UNLISTED);
}

TEST(entities_are_made_invisible) {
    Built built = build_entity(GAME_HALFLIFE, "zhlt_invisible=1", "wall", "");
    CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, UP), "(null)");
    CHECK_EQUAL(contents_at(&built, 1, 0, vec3(0, 0, 0)), S);
    static const char *const lists[][2] = {
        {"other\r\nfunc_water \r\n", "(null)"}, {"my pool", "(null)"}, {"other\n", "wall"}};
    for (int i = 0; i < COUNT_OF(lists); i++) {
        spit_text("null.txt", lists[i][0]);
        built = build_entity(GAME_HALFLIFE, "targetname=my pool", "wall", "-nullfile null.txt");
        CHECK_TEXT(seen_at(&built, 1, CUBE_TOP, UP), lists[i][1]);
    }
}
