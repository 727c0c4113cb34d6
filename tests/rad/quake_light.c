// Quake's light model, a row a rule. Each row lights the standard room and reads one luxel.
//
// Unless a row says otherwise, the light is 128 above the luxel and so 127 from its sample.
#include "tests/support/probe.h"

typedef struct {
    const char *what;
    Vec3 wanted;       // a grey in x alone, or else the colour in m.lit
    const char *light; // its keys; null for no light
    const char *world, *flags;
    const char *walls;
    // An entity that holds a plate from z = 64 to 72 over the luxel, 64 wide unless `box` is set.
    const char *class, *keys, *texture;
    Box box;
    const char *other; // the keys of a second light
    Vec3 other_at;
    Vec3 at, normal; // of the luxel; by default the middle of the floor
    int style;
} Row;

#define SKY "sky1 sky1 sky1 sky1 white sky1"
#define ON_PLATE .at = {{0, 0, 72}}
#define AT_64 .at = {{64, 0, 0}}
#define IN_CORNER .at = {{96, 96, 0}}
#define EVEN "light=200|delay=3|_anglescale=0" // 100 wherever it reaches

static const char *or_else(const char *text, const char *fallback) {
    return text ? text : fallback;
}

static Vec3 colour_at(const Bsp *bsp, Vec3 point, Vec3 normal, int style) {
    const Bytes lit = slurp("m.lit");
    CHECK(bytes_start_with(lit, "QLIT") && load_u32(lit.data + 4) == 1);
    CHECK_EQUAL(lit.size, 8 + 3 * bsp->lighting.size);
    Vec3 colour;
    for (int channel = 0; channel < 3; channel++) {
        uint8_t *bytes = NEW(test_arena(), uint8_t, bsp->lighting.size);
        for (size_t i = 0; i < bsp->lighting.size; i++)
            bytes[i] = lit.data[8 + 3 * i + channel];
        Bsp view = *bsp;
        view.lighting.data = bytes;
        colour.v[channel] = luxel_at(&view, point, normal, style).x;
    }
    return colour;
}

static MapMaker *map_of_row(const Row *row) {
    MapMaker *map = standard_room(GAME_QUAKE, or_else(row->walls, "white"));
    map_world_keys(map, or_else(row->world, ""));
    if (row->class) {
        map_entity(map, row->class, or_else(row->keys, ""));
        map_box(map, row->box.maxs.z > 0 ? row->box : box_of(-32, -32, 64, 32, 32, 72),
                or_else(row->texture, "white"));
    }
    if (row->light)
        map_point(map, "light", vec3(0, 0, 128), row->light);
    if (row->other)
        map_point(map, "light", row->other_at.z > 0 ? row->other_at : vec3(0, 0, 128), row->other);
    map_point(map, "info_null", vec3(64, 0, 4), "targetname=aim");
    return map;
}

static void check_rows(const Row *rows, int count) {
    Buffer faults = {.arena = test_arena()};
    for (const Row *row = rows; row < rows + count; row++) {
        const Bsp bsp = compile(map_of_row(row), (Flags){.rad = or_else(row->flags, "")}).bsp;
        const Vec3 normal = vec3_length(row->normal) > 0 ? row->normal : vec3(0, 0, 1);
        const double grey = luxel_at(&bsp, row->at, normal, row->style).x;
        const bool is_grey = row->wanted.y == 0 && row->wanted.z == 0;
        const Vec3 got = is_grey ? vec3(grey, 0, 0) : colour_at(&bsp, row->at, normal, row->style);
        if (vec3_greatest(vec3_abs(vec3_sub(got, row->wanted))) > 2 || grey != vec3_greatest(got))
            buffer_print(&faults, "\n%s: " VEC3_FORMAT ", not " VEC3_FORMAT, row->what,
                         VEC3_PARTS(got), VEC3_PARTS(row->wanted));
    }
    if (faults.size)
        FAIL("%s", buffer_text(&faults));
}

// At 127 units, where the rows measure, delays 1 to 4 all give the same.
TEST(each_delay_falls_off_by_its_formula) {
    for (int delay = 0; delay <= 5; delay++)
        for (int distance = 64; distance <= 256; distance *= 4) {
            MapMaker *map = map_new(test_arena(), GAME_QUAKE);
            map_room(map, box_of(-112, -112, 0, 112, 112, 320), "white");
            map_point(map, "info_player_start", vec3(-72, -72, 48), "");
            const double level = delay == 2 ? 120 : delay ? 240 : 300, x = distance / 128.0;
            const double wanted[] = {
                level - distance,           level / x, level / (x * x), level, level,
                level / ((x + 1) * (x + 1))};
            map_point(map, "light", vec3(0, 0, distance + 1),
                      text_print(test_arena(), "light=%g|delay=%d", level, delay));
            const Bsp bsp = compile(map, (Flags){.rad = ""}).bsp;
            CHECK_NEAR(luxel_at(&bsp, vec3(0, 0, 0), vec3(0, 0, 1), 0).x, wanted[delay] / 2, 1);
        }
}

#define ROWS(name, ...)                          \
    TEST(name) {                                 \
        static const Row rows[] = {__VA_ARGS__}; \
        check_rows(rows, COUNT_OF(rows));        \
    }

// clang-format off
ROWS(test_vectors,
    {"default", {{86}}, ""},
    {"delay 1", {{100}}, "light=200|delay=1"},
    {"delay 2", {{101}}, "light=200|delay=2"},
    {"delay 3", {{100}}, "light=200|delay=3"},
    {"delay 4", {{100}}, "light=200|delay=4"},
    {"delay 5", {{25}}, "light=200|delay=5"},
    {"colour", {{86, 43, 0}}, "_color=255 128 0"},
    {"soft spot", {{43}}, "mangle=0 -90 0|angle=80|_softangle=20", AT_64},
    {"sun", {{93}}, .world = "_sunlight=200|_sun_mangle=0 -60 0", .walls = SKY},
    {"dome", {{77}}, .world = "_sunlight2=200", .walls = SKY},
    {"negative after minlight", {{13}}, "light=-200", "light=100"},
    {"no angle term", {{50}}, "light=100|delay=3|_anglescale=0"},
    {"bounce", {{116}}, "light=100|delay=3|_anglescale=0", .flags = "-bounce"})

ROWS(lamps,
    {"explicit 0", {{0}}, "light=0"},
    {"underscore", {{136}}, "_light=400"},
    {"no underscore, 0-1", {{86, 43, 0}}, "color=1 0.5 0"},
    {"colour in light", {{136, 68, 0}}, "light=255 128 0 400"},
    {"wait", {{23}}, "wait=2"},
    {"dist", {{23}}, "", "_dist=2"},
    {"delay 5.3", {{25}}, "light=200|delay=5.3"},
    {"falloff", {{75}}, "_falloff=254"},
    {"style", {{86}}, "style=5", .style = 5},
    {"name", {{86}}, "targetname=lamp|style=5", .style = 32},
    {"anglescale", {{89}}, "light=200|delay=3|_anglescale=1", AT_64},
    {"world's anglescale", {{89}}, "light=200|delay=3", "_anglescale=1", AT_64},
    {"key out of range", {{89}}, "light=200|delay=3", "_anglescale=2", AT_64},
    {"angle alone", {{74}}, "angle=10", AT_64},
    {"outside the cone", {{0}}, "mangle=0 -90 0", AT_64},
    {"target wins", {{74}}, "mangle=0 -90 0|target=aim", AT_64},
    {"off the target", {{0}}, "target=aim"},
    {"autofalloff", {{33}}, "target=aim", "_spotlightautofalloff=1", AT_64},
    {"deviance shares", {{100}}, EVEN "|_deviance=16"},
    {"deviance of delay 0", {{173}}, "_deviance=1|_samples=2"},
    {"out of the ceiling", {{55}}, .other = "light=300", .other_at = {{0, 0, 192}}},
    {"nonudge", {{0}}, .other = "light=300|_nonudge=1", .other_at = {{0, 0, 192.5}}},
    {"nudged", {{55}}, .other = "light=300", .other_at = {{0, 0, 192.5}}},
    {"delay 4 only raises", {{86}}, "", .other = "light=100|delay=4"},
    {"delay 4 is shadowed", {{0}}, "light=100|delay=4", .class = "func_group"},
    {"negative", {{50}}, "", .other = "light=-200"},
    {"nostaticlight", {{0}}, "_nostaticlight=1"},
    {"gate", {{0}}, "", .flags = "-gate 200"},
    {"nolights", {{10}}, "", "light=20", "-nolights"})

ROWS(surface_lights,
    {"four copies", {{40}}, "_surface=grey|light=20|delay=3|_anglescale=0", .walls = "white white white white white grey"},
    {"subdivide", {{160}}, "_surface=grey|light=20|delay=3|_anglescale=0", .flags = "-surflight_subdivide 64",
     .walls = "white white white white white grey"},
    {"offset", {{100}}, "_surface=grey|light=160|_anglescale=0|_surface_offset=114", .walls = "white white white white white grey"},
    {"spotlight", {{0}}, "_surface=grey|_surface_spotlight=1|angle=20", .walls = "white white white white white grey"},
    {"dry side alone", {{50}}, "_surface=*water|light=100|delay=3|_anglescale=0", .class = "func_group",
     .texture = "white white white white white *water", .box = {{{16, 16, 64}}, {{48, 48, 72}}}, .at = {{32, 32, 192}}, .normal = {{0, 0, -1}}},
    {"on an entity", {{50}}, "_surface=grey|light=100|delay=3|_anglescale=0", .class = "func_wall",
     .texture = "white white white white grey white", .box = {{{16, 16, 64}}, {{48, 48, 72}}}},
    {"of a group", {{50}}, "_surface=grey|light=100|delay=3|_anglescale=0|_surflight_group=2", .class = "func_wall", .keys = "_surflight_group=2",
     .walls = "white white white white white grey", .texture = "white white white white grey white", .box = {{{16, 16, 64}}, {{48, 48, 72}}}},
    {"of another group", {{0}}, "_surface=grey|light=100|delay=3|_anglescale=0", .class = "func_wall", .keys = "_surflight_group=2",
     .texture = "white white white white grey white", .box = {{{16, 16, 64}}, {{48, 48, 72}}}},
    {"by area", {{68}}, "_surface=grey|_surface_radiosity=1|light=100|_color=1 1 1", .walls = "white white white white white grey"})

ROWS(sky,
    {"straight down", {{100}}, .world = "_sunlight=200", .walls = SKY},
    {"sun colour", {{100, 50, 0}}, .world = "_sunlight=200|_sunlight_color=255 128 0", .walls = SKY},
    {"no sky", {{0}}, .world = "_sunlight=200"},
    {"shadow", {{0}}, .world = "_sunlight=200", .walls = SKY, .class = "func_group"},
    {"flag over key", {{46}}, .world = "_sunlight=200", .flags = "-sunlight 100 -sunlight_mangle 0 -60 0", .walls = SKY},
    {"second sun", {{150}}, .world = "_sunlight=200|_sun2=100", .walls = SKY},
    {"negative sun", {{25}}, .world = "_sunlight=-50|light=100", .walls = SKY},
    {"penumbra", {{50}}, .world = "_sunlight=200|_sunlight_penumbra=10|_anglescale=0|_sun_mangle=0 -60 0", .walls = SKY,
     .class = "func_group", .box = {{{-112, 0, 32}}, {{112, 112, 40}}}},
    {"dome colour", {{77, 38, 0}}, .world = "_sunlight2=200|_sunlight2_color=1 .5 0", .walls = SKY},
    {"few directions", {{75}}, .world = "_sunlight2=200", .flags = "-sunsamples 8", .walls = SKY},
    {"lower dome", {{77}}, .world = "_sunlight3=200", .walls = "sky1 sky1 sky1 sky1 sky1 white", .at = {{0, 0, 192}}, .normal = {{0, 0, -1}}},
    {"sun entity", {{93}}, "_sun=1|light=200|mangle=0 -60 0|style=3", .walls = SKY, .style = 3},
    {"sun by target", {{94}}, "_sun=1|light=200|target=aim", .walls = SKY},
    {"another sky", {{0}}, "_sun=1|light=200|mangle=0 -90 0|_suntexture=sky2", .walls = "sky2 sky1 sky1 sky1 white sky1"},
    {"its own sky", {{100}}, "_sun=1|light=200|mangle=0 -90 0|_suntexture=sky1", .walls = SKY},
    {"dome entity", {{77}}, "_sunlight2=1|light=200", .walls = SKY})

ROWS(minlight_and_tone,
    {"minlight", {{20}}, .world = "_minlight=40"},
    {"by channel", {{86, 30, 30}}, "_color=1 0 0", "light=60"},
    {"its colour", {{20, 10, 0}}, .world = "light=40|_minlight_color=255 128 0"},
    {"added", {{106}}, "", "light=40|_addmin=1"},
    {"entity's", {{40, 40, 0}}, .world = "light=40", .class = "func_wall", .keys = "_minlight=80|_minlight_color=1 1 0", ON_PLATE},
    {"world's is larger", {{20}}, .world = "light=40", .class = "func_wall", .keys = "_minlight=10", ON_PLATE},
    {"group's", {{40}}, .class = "func_detail", .keys = "_minlight=80", ON_PLATE},
    {"excluded", {{0}}, .world = "light=40", .class = "func_wall", .keys = "_minlight_exclude=white", ON_PLATE},
    {"lightignore", {{10}}, "", .class = "func_wall", .keys = "_lightignore=1|_minlight=20", ON_PLATE},
    {"range", {{173}}, "", "_range=1"},
    {"gamma", {{148}}, "", .flags = "-gamma 2"},
    {"maxlight", {{50}}, "", "_maxlight=50"},
    {"saturation", {{122, 61, 61}}, "_color=1 0 0", .class = "func_wall", .keys = "_lightcolorscale=0.5", ON_PLATE},
    {"keeps its hue", {{255, 128, 0}}, "light=2000|_color=255 128 0"},
    {"extra", {{50}}, EVEN, .flags = "-extra", .class = "func_group", .box = {{{0, -64, 32}}, {{64, 64, 40}}}},
    {"extra4", {{75}}, EVEN, .flags = "-extra4", .class = "func_group", .box = {{{3, -64, 32}}, {{64, 64, 40}}}},
    {"soft", {{66}}, EVEN, .flags = "-soft 1", .class = "func_group", .box = {{{3, -64, 32}}, {{64, 64, 40}}}},
    {"bare soft", {{70}}, EVEN, .flags = "-extra4 -soft", .class = "func_group", .box = {{{3, -64, 32}}, {{64, 64, 40}}}})

ROWS(shadows,
    {"entity", {{86}}, "", .class = "func_wall"},
    {"_shadow 1", {{0}}, "", .class = "func_wall", .keys = "_shadow=1"},
    {"detail", {{0}}, "", .class = "func_detail"},
    {"_shadow -1", {{86}}, "", .class = "func_detail", .keys = "_shadow=-1"},
    {"illusionary", {{86}}, "", .class = "func_detail_illusionary"},
    {"illusionary with _shadow", {{0}}, "", .class = "func_detail_illusionary", .keys = "_shadow=1"},
    {"skip", {{86}}, "", .class = "func_group", .texture = "skip"},
    {"unseen caster", {{0}}, "", .class = "func_wall", .keys = "_shadow=1", .texture = "skip"},
    {"liquid", {{86}}, "", .class = "func_group", .texture = "*water"},
    {"liquid from behind", {{118}}, "", .class = "func_group", .texture = "*water", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"fence's hole", {{85}}, "", .class = "func_detail_fence", .texture = "{bars", .at = {{16, 0, 0}}},
    {"fence's bar", {{0}}, "", .class = "func_detail_fence", .texture = "{bars", .at = {{-16, 0, 0}}},
    {"clear glass", {{86}}, "", .class = "func_wall", .keys = "_shadow=1|alpha=0"},
    {"_light_alpha", {{86}}, "", .class = "func_detail", .keys = "_light_alpha=0"},
    {"_light_alpha over alpha", {{0}}, "", .class = "func_wall", .keys = "_shadow=1|alpha=0|_light_alpha=1"},
    {"one-sided", {{0}}, "", .class = "func_wall", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"two-sided", {{118}}, "", .class = "func_wall", .keys = "_light_twosided=1", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"one-sided liquid", {{0}}, "", .class = "func_group", .keys = "_light_twosided=0", .texture = "*water", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"on itself only", {{86}}, "", .class = "func_wall", .keys = "_shadowself=1"},
    {"_bleed", {{118}}, "_bleed=1", .class = "func_wall", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"on itself", {{0}}, "_bleed=1", .class = "func_wall", .keys = "_selfshadow=1", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"on the world only", {{0}}, "", .class = "func_wall", .keys = "_shadowworldonly=1"},
    {"switchable", {{86}}, "", .class = "func_wall", .keys = "_switchableshadow=1", .style = 32},
    {"switched by a light", {{86}}, "", .class = "func_wall", .keys = "targetname=door",
     .other = "targetname=lamp|_switchableshadow_target=door", .style = 32},
    {"light's channel", {{0}}, "_light_channel_mask=2"},
    {"object's channel", {{0}}, "", .class = "func_wall", .keys = "_object_channel_mask=2", ON_PLATE},
    {"shared channel", {{122}}, "_light_channel_mask=6", .class = "func_wall", .keys = "_object_channel_mask=2", ON_PLATE},
    {"shadow's channel", {{86}}, "_shadow_channel_mask=2", .class = "func_group"})

ROWS(keys_without_their_underscore,
    {"minlight_exclude", {{0}}, .world = "light=40", .class = "func_wall", .keys = "minlight_exclude2=white", ON_PLATE},
    {"light_twosided", {{0}}, "", .class = "func_wall", .keys = "light_twosided=0", .texture = "*water", .at = {{0, 0, 64}}, .normal = {{0, 0, -1}}},
    {"switchableshadow", {{86}}, "", .class = "func_wall", .keys = "switchableshadow=1", .style = 32},
    {"switchableshadow_target", {{86}}, "", .class = "func_wall", .keys = "targetname=door",
     .other = "targetname=lamp|switchableshadow_target=door", .style = 32})

ROWS(dirt_and_bounce,
    {"dirt", {{56}}, EVEN, "_dirt=1", IN_CORNER},
    {"flag", {{56}}, EVEN, .flags = "-dirt", IN_CORNER},
    {"-dirt 0", {{100}}, EVEN "|_dirt=1", .flags = "-dirt 0", IN_CORNER},
    {"one light", {{56}}, EVEN "|_dirt=1", IN_CORNER},
    {"exempt light", {{100}}, EVEN "|_dirt=-1", "_dirt=1", IN_CORNER},
    {"exempt model", {{100}}, EVEN, "_dirt=1", .class = "func_wall", .keys = "_dirt=-1",
     .box = {{{64, 64, 0}}, {{112, 112, 8}}}, .at = {{96, 96, 8}}},
    {"scale", {{13}}, EVEN, "_dirt=1|_dirtscale=2", IN_CORNER},
    {"light's gain", {{81}}, EVEN "|_dirtgain=2", "_dirt=1", IN_CORNER},
    {"radius", {{100}}, EVEN "|_dirt_off_radius=300|_dirt_on_radius=400", "_dirt=1", IN_CORNER},
    {"depth", {{100}}, EVEN, "_dirt=1|_dirtdepth=16", IN_CORNER},
    {"angle", {{100}}, EVEN, "_dirt=1|_dirtangle=5", IN_CORNER},
    {"on minlight", {{56}}, .world = "_dirt=1|light=200", IN_CORNER},
    {"on the sun", {{56}}, .world = "_dirt=1|_sunlight=200", .walls = "white white white white white sky1", IN_CORNER},
    {"sky is no hit", {{100}}, EVEN, "_dirt=1", .walls = SKY, IN_CORNER},
    {"under -extra4", {{56}}, EVEN, .flags = "-dirt -extra4", IN_CORNER},
    {"dirtdebug", {{72}}, "", .flags = "-dirtdebug", IN_CORNER},
    {"bounce key", {{116}}, "light=100|delay=3|_anglescale=0", "_bounce=1"},
    {"three bounces", {{197}}, "light=100|delay=3|_anglescale=0", "_bounce=3"},
    {"bouncescale", {{83}}, "light=100|delay=3|_anglescale=0", "_bounce=1|_bouncescale=0.5"},
    {"bounce under -extra", {{116}}, "light=100|delay=3|_anglescale=0", .flags = "-bounce -extra"},
    {"from a grid", {{89}}, "light=100|delay=3|_anglescale=0", .flags = "-bounce -emissivequality high"},
    {"styles do not bounce", {{50}}, "light=100|delay=3|_anglescale=0|style=1", "_bounce=1", .style = 1},
    {"unless asked", {{116}}, "light=100|delay=3|_anglescale=0|style=1", "_bounce=1|_bouncestyled=1", .style = 1},
    {"minlight does not", {{50}}, .world = "light=100|_bounce=1"})
// clang-format on
