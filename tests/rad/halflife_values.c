// What each source, key and flag makes of one luxel. The values are those that SDHLT stores.
#include "tests/rad/halflife_sketch.h"

#define CHECK_LUXELS(...)                    \
    const LuxelCase cases[] = {__VA_ARGS__}; \
    check_luxels(cases, COUNT_OF(cases))

#define ASIDE        \
    {                \
        { 64, 0, 0 } \
    }
#define NAMED_LAMP "light 0 0 128 _light=200|targetname=a"
#define SPOT "light_spot 0 0 128 _light=200|"
#define GLOWING_ROOM "line white 20"

TEST(the_light_model_has_its_reference_values) {
    CHECK_LUXELS(
        {"point", "light 0 0 128 _light=255 255 255 200", "", "150"},
        {"point, aside", "light 0 0 128 _light=255 255 255 200", "", "125", ASIDE},
        {"colour and fade", "light 0 0 128 _light=255 128 64 200|_fade=2", "", "102 70 48"},
        {"limited", "light 0 0 128 _light=255 128 64 400", "", "255 175 119"},
        {"two lights, steady", LAMP NAMED_LAMP, "", "150"},
        {"two lights, named", LAMP NAMED_LAMP, "", "70", .style = 32},
        {"spot", SPOT "pitch=-90|_cone=20|_cone2=40", "", "100", ASIDE},
        {"sun", SKY_ROOM SUN, "-sky 0", "141"}, {"sun and sky", SKY_ROOM SUN, "", "152"},
        {"texlight", PANEL "line lamp 1000", "", "156"},
        {"grey texlight", "box -32 -32 128 32 32 136 null null null null grey null;line grey 1000",
         "", "80"},
        {"one bounce", GLOWING_ROOM, "-bounce 1", "142"},
        {"eight bounces", GLOWING_ROOM, "-bounce 8", "175"});
}

TEST(light_entities_heed_their_keys) {
    CHECK_LUXELS(
        {"three numbers", "light 0 0 128 _light=200 100 50", "", "150 102 70"},
        {"two numbers", "light 0 0 128 _light=200 100", "", "0"},
        {"any class", "light_torch 0 0 128 _light=200", "", "150"},
        {"other games' keys", "light 0 0 128 _light=200|light=900|wait=4|delay=2|_falloff=1", "",
         "150"},
        {"style", "light 0 0 128 _light=200|style=5", "", "150", .style = 5},
        {"by the patch", "light 0 0 32 _light=100|_fast=1", "", "89"},
        {"in a wall", "light 0 0 200 _light=200", "", "0"},
        {"on a wall", "light 0 0 192 _light=200", "", "0"},
        {"default cone", SPOT "pitch=-90", "", "0", ASIDE},
        {"angles", SPOT "angles=-63 0 0|_cone=20", "", "125", ASIDE},
        {"angle", SPOT "angle=90|pitch=-63|_cone=20", "", "125", {{0, 64, 0}}},
        {"angle -2", SPOT "angle=-2", "", "0"},
        {"target", "light 0 0 128 _light=200|target=t|_cone=15;info_target 64 0 8 targetname=t", "",
         "125", ASIDE},
        {"target's cone",
         "light 0 0 128 _light=200|target=t|_cone=15;info_target 64 0 8 targetname=t", "", "0"},
        {"style coring", LAMP NAMED_LAMP "|zhlt_stylecoring=600", "", "0", .style = 32});
}

#define ROOF "box -48 -112 64 0 112 72 white;"
#define NOON "light_environment 64 64 128 _light=50|pitch=-90"

TEST(suns_heed_their_keys) {
    CHECK_LUXELS(
        {"suns add", SKY_ROOM SUN ";" SUN, "-sky 0", "206"},
        {"a spot with _sky", SKY_ROOM "light_spot 64 64 128 _light=50|pitch=-60|_sky=1", "-sky 0",
         "141"},
        {"no sky", SUN, "", "0"},
        {"diffuse colour", SKY_ROOM SUN "|_diffuse_light=400 0 0", "", "215 141 141"},
        {"diffuse away", SKY_ROOM SUN "|_diffuse_light=0|_diffuse_light2=0 0 1600", "",
         "141 141 205"},
        {"sky factor", SKY_ROOM SUN, "-sky 4", "181"},
        {"hard sky", SKY_ROOM SUN, "-softsky 0", "152"},
        {"spread", SKY_ROOM ROOF NOON "|_spread=40", "-sky 0", "75", {{-32, 0, 0}}},
        {"no spread", SKY_ROOM ROOF NOON "|_spread=40", "-sky 0 -nospread", "0", {{-32, 0, 0}}},
        {"a sun in a wall", SKY_ROOM "light_environment 0 0 -8 _light=50|pitch=-60", "", "152"},
        {"no sky fix", SKY_ROOM "light_environment 0 0 -8 _light=50|pitch=-60", "-noskyfix", "0"},
        {"no sky fix, in sight", SKY_ROOM SUN, "-noskyfix", "152"},
        {"info_sunlight", SKY_ROOM SUN ";info_sunlight 0 0 64 _light=200|pitch=-90", "", "152"});
}

#define CLAIM PANEL "light_surface 0 0 100 _tex=lamp|_light=1000"
#define LAMP_ENTITY "with func_wall targetname=w;" PANEL
#define DOWN         \
    {                \
        { 0, 0, -1 } \
    }

TEST(texlights_heed_their_keys) {
    CHECK_LUXELS(
        {"its own face", PANEL "line lamp 50", "", "153", {{0, 0, 128}}, DOWN},
        {"info_texlights", PANEL "info_texlights 0 0 64 LAMP=1000", "", "156"},
        {"the file wins", PANEL "info_texlights 0 0 64 lamp=4000;line lamp 1000", "", "156"},
        {"light_surface wins", CLAIM ";line lamp 4000", "", "156"},
        {"any light with _tex", PANEL "light 0 0 100 _tex=lamp|_light=1000", "", "156"},
        {"the nearest wins", CLAIM ";light_surface 0 0 20 _tex=lamp|_light=4000", "", "156"},
        {"out of range", CLAIM "|_frange=20", "", "0"},
        {"in range", CLAIM "|_frange=30|_fdist=30", "", "156"},
        {"off the plane", CLAIM "|_fdist=20", "", "0"},
        {"another class", CLAIM "|_fclass=func_wall", "", "0"},
        {"another name", LAMP_ENTITY "light_surface 0 0 100 _tex=lamp|_light=1000|_fname=x", "",
         "0"},
        {"class and name",
         LAMP_ENTITY "light_surface 0 0 100 _tex=lamp|_light=1000|_fclass=func_wall|_fname=w", "",
         "156"},
        {"scale", CLAIM "|_scale=0.5", "", "106"},
        {"colour", CLAIM "|_texcolor=255 128 0", "", "156 80 0"},
        {"cone", CLAIM "|_cone=10|_cone2=30", "", "69", ASIDE},
        {"gap", CLAIM "|_texlightgap=80", "", "37", {{112, 0, 64}}, {{-1, 0, 0}}},
        {"gap flag", PANEL "line lamp 1000", "-texlightgap 80", "37", {{112, 0, 64}}, {{-1, 0, 0}}},
        {"no gap", CLAIM, "", "101", {{112, 0, 64}}, {{-1, 0, 0}}},
        {"switched", CLAIM "|targetname=a", "", "156", .style = 32},
        {"entity's style", "with func_wall style=4;" PANEL "line lamp 1000", "", "156", .style = 4},
        {"entity's name", "with func_wall style=-3|targetname=a;" PANEL "line lamp 1000", "", "156",
         .style = 32},
        {"liquid, from behind", "with func_water;box -32 -32 120 32 32 128 !lamp;line !lamp 1000",
         "", "244"},
        {"reflect scale", PANEL "line lamp 1000", "-texreflectscale 0.35", "106"},
        {"reflect gamma", "box -32 -32 128 32 32 136 null null null null grey null;line grey 1000",
         "-texreflectgamma 1", "107"},
        {"masked", "box -32 -32 128 32 32 136 null null null null {lamp null;line {lamp 1000", "",
         "106"},
        {"no textures", PANEL "line lamp 1000", "-notextures", "80"});
}

#define OPAQUE LAMP "with func_wall targetname=w|zhlt_lightflags=2"
#define SWITCHED_SHELF OPAQUE ";" SHELF "white;light_shadow 0 0 100 target=w|targetname=s"

TEST(shadows_follow_contents_and_opaque_entities) {
    CHECK_LUXELS(
        {"world", LAMP SHELF "white", "", "0"}, {"null", LAMP SHELF "null", "", "0"},
        {"masked world", LAMP SHELF "{fence", "", "0", {{16, 0, 0}}},
        {"sky", LAMP SHELF "sky", "", "0"}, {"water", LAMP SHELF "!water", "", "0"},
        {"detail", LAMP "with func_detail zhlt_detaillevel=1;" SHELF "white", "", "0"},
        {"clip", LAMP SHELF "clip", "", "150"}, {"skip", LAMP SHELF "skip white", "", "150"},
        {"entity", LAMP "with func_wall;" SHELF "white", "", "150"},
        {"other flags", LAMP "with func_wall zhlt_lightflags=5;" SHELF "white", "", "150"},
        {"opaque", OPAQUE ";" SHELF "white", "", "0"},
        {"-nopaque", OPAQUE ";" SHELF "white", "-nopaque", "150"},
        {"opaque null", OPAQUE ";" SHELF "null", "", "150"},
        {"masked, clear", OPAQUE ";" SHELF "{fence", "", "143", {{32, 0, 0}}},
        {"masked, solid", OPAQUE ";" SHELF "{fence", "", "0", {{-32, 0, 0}}},
        {"grey tint", OPAQUE "|zhlt_customshadow=0.5;" SHELF "white", "", "102"},
        {"coloured tint", OPAQUE "|zhlt_customshadow=1 0.5 0;" SHELF "white", "", "150 102 0"},
        {"switched, steady", SWITCHED_SHELF, "", "0"},
        {"switched", SWITCHED_SHELF, "", "150", .style = 32},
        {"switched, other style", SWITCHED_SHELF ";light 0 0 128 _light=200|style=2", "", "0",
         .style = 2},
        {"moved out", OPAQUE ";box -24 -24 -4 24 24 8 white", "", "146"},
        {"left inside", OPAQUE ";box -24 -24 -4 24 24 8 white", "-blockopaque 0", "0"},
        {"not solid", LAMP "with func_wall zhlt_lightflags=10;box -24 -24 -4 24 24 8 white", "",
         "0"},
        {"shared model",
         LAMP "with func_wall targetname=w;box 64 64 0 96 96 8 origin;box 48 48 0 112 112 8 white;"
              "func_wall 0 0 68 zhlt_usemodel=w|zhlt_lightflags=2",
         "", "0"},
        {"light_origin casts",
         OPAQUE "|light_origin=t;box 48 48 0 112 112 8 white;info_target 0 0 68 targetname=t", "",
         "0"},
        {"light_origin is lit",
         LAMP
         "with func_wall light_origin=t;box 48 48 0 112 112 8 white;info_target 0 0 4 targetname=t",
         "",
         "161",
         {{80, 80, 8}}});
}

// The lamp shines only upwards, so the floor has nothing but what the ceiling and the walls
// reflect.
#define UPLIGHT "light_spot 0 0 100 _light=300|pitch=90|_cone=40;"
#define MIRROR "box -96 -96 176 96 96 184 white"
#define FILTER                                                                                   \
    UPLIGHT "with func_wall zhlt_lightflags=2|zhlt_customshadow=1 1 0;box -112 -112 32 112 112 " \
            "36 null null null null null white"

TEST(light_bounces) {
    CHECK_LUXELS(
        {"none", UPLIGHT, "", "0"}, {"one", UPLIGHT, "-bounce 1", "83"},
        {"two", UPLIGHT, "-bounce 2", "97"}, {"-extra makes twelve", UPLIGHT, "-extra", "131"},
        {"-fast makes none", UPLIGHT, "-bounce 8 -fast", "0"},
        {"coloured", "room white white white white white red;" UPLIGHT, "-bounce 1", "83 0 0"},
        {"styled", "light_spot 0 0 100 _light=300|pitch=90|_cone=40|style=3", "-bounce 1", "83",
         .style = 3},
        {"not from entities", UPLIGHT "with func_wall;box -96 -96 176 96 96 184 red", "-bounce 1",
         "83"},
        {"from opaque ones",
         UPLIGHT "with func_wall zhlt_lightflags=2;box -96 -96 176 96 96 184 red", "-bounce 1",
         "89 0 0"},
        {"light_bounce",
         UPLIGHT "with func_wall targetname=w;" MIRROR ";light_bounce 0 0 64 target=w|targetname=b",
         "-bounce 1", "43", .style = 32},
        {"past a tint", FILTER, "-bounce 1", "83"},
        {"through a tint", FILTER, "-bounce 1 -customshadowwithbounce", "66"},
        {"in colour", FILTER, "-bounce 1 -customshadowwithbounce -rgbtransfers", "83 83 2"},
        {"ambient does not", "", "-bounce 8 -ambient 0.25 0.125 0", "119 82 0"},
        {"nor -dscale", GLOWING_ROOM, "-bounce 1 -dscale 0", "62"});
}

#define PANE LAMP "with func_wall;box -96 -96 64 96 96 66 pane;"

TEST(textures_heed_the_info_entities) {
    CHECK_LUXELS(
        {"world's minlight", "worldspawn _minlight=0.25", "", "119"},
        {"not for entities",
         "worldspawn _minlight=0.25;with func_wall;" SHELF "white",
         "",
         "0",
         {{0, 0, 72}}},
        {"entity's minlight",
         "with func_wall _minlight=0.25;" SHELF "white",
         "",
         "119",
         {{0, 0, 72}}},
        {"%", "room %", "", "255"}, {"%n", "room %32glow;worldspawn _minlight=1", "", "82"},
        {"info_minlights", "room %32glow;info_minlights 0 0 64 %32glow=0.25", "", "118"},
        {"translucent, behind",
         PANE "info_translucent 0 0 32 pane=0.5 0.25 0",
         "",
         "223 152 0",
         {{0, 0, 64}},
         DOWN},
        {"translucent, before", PANE "info_translucent 0 0 32 pane=0.5", "", "223", {{0, 0, 66}}},
        {"too thick",
         LAMP "box -96 -96 64 96 96 72 pane;info_translucent 0 0 32 pane=0.5",
         "",
         "0",
         {{0, 0, 64}},
         DOWN},
        {"-depth",
         LAMP "box -96 -96 64 96 96 72 pane;info_translucent 0 0 32 pane=0.5",
         "-depth 8",
         "247",
         {{0, 0, 64}},
         DOWN},
        {"angular fade", LAMP "info_angularfade 0 0 32 white=3", "", "162", ASIDE},
        {"angular fade, scaled", LAMP "info_angularfade 0 0 32 white=1 0.5", "", "102"},
        {"angular fade, sky", SKY_ROOM SUN ";info_angularfade 0 0 32 white=3 0.5", "", "127"},
        {"stripped", LAMP "with func_wall zhlt_striprad=1;" SHELF "white", "", "0", {{0, 0, 72}}},
        {"copied",
         LAMP "info_target 97 97 32 zhlt_copylight=t;info_target 1 -1 32 targetname=t",
         "",
         "150",
         {{96, 112, 0}}});
}

#define BAR "box 2 -112 64 6 112 65 white;"
#define PARAMETERS "info_compile_parameters 0 0 32 hlcsg=1|hlbsp=1|hlvis=2|cliptype=2|"

TEST(flags_shape_the_result) {
    CHECK_LUXELS(
        {"scale", LAMP, "-scale 1", "102"}, {"gamma", LAMP, "-gamma 1", "97"},
        {"by channel", LAMP, "-colourscale 2 1 2 -colourgamma 0.55 0.55 1", "150 102 97"},
        {"limiter", LAMP, "-limiter 100", "100"},
        {"no limiter", "light 0 0 128 _light=255 128 64 400", "-limiter -1", "255 255 220"},
        {"pre25", "light 0 0 128 _light=400", "-pre25", "188"},
        {"overload", LAMP, "-drawoverload", "15"}, {"minlight", "", "-minlight 40", "40"},
        {"fade", LAMP, "-fade 2", "102"},
        {"own fade wins", "light 0 0 128 _light=200|_fade=1", "-fade 2", "150"},
        {"dscale", LAMP, "-dscale 0.5", "102"},
        {"coring", LAMP NAMED_LAMP, "-coring 600", "0", .style = 32},
        {"blur 1", "light 0 0 16 _light=40", "-blur 1", "108"},
        {"blur 1.5", "light 0 0 16 _light=40", "", "83"},
        {"blur 4", "light 0 0 16 _light=40", "-blur 4", "47"},
        {"a bar between samples", LAMP BAR, "", "150"},
        {"extra", LAMP BAR, "-extra -bounce 0", "114"},
        {"parameters", LAMP PARAMETERS "hlrad=1|dscale=0.5|ambient=0 0 0.1", "", "102 102 117"},
        {"parameters, bounce", UPLIGHT PARAMETERS "hlrad=1|bounce=1", "", "83"},
        {"parameters, extra", LAMP BAR PARAMETERS "hlrad=2", "", "114"});
}
