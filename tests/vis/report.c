// The report, -at and the heat maps.
#include "common/draw/draw.h"
#include "common/sys/file.h"
#include "tests/support/picture.h"
#include "tests/vis/fixtures.h"

// Five rooms in a row, 256 apart, whose doors are at alternate ends so that each sees only so far.
// There is a medkit in every room, and a light and a trigger, which are never sent.
static MapMaker *row_of_rooms(GameId game) {
    MapMaker *map = map_new(test_arena(), game);
    map_room(map, box_of(0, 0, 0, 1264, 512, 128), "white");
    for (int room = 1; room < 5; room++) {
        const double x = room * 256, y = room % 2 ? 0 : 64;
        map_box(map, box_of(x - 16, y, 0, x, y + 448, 128), "white");
    }
    for (int room = 0; room < 5; room++)
        map_point(map, "item_healthkit", vec3(room * 256 + 120, 256, 24), "");
    map_point(map, "info_player_start", vec3(64, 256, 40), "");
    map_point(map, "light", vec3(64, 256, 100), "");
    map_entity(map, "trigger_once", "");
    map_box(map, box_of(16, 16, 0, 64, 64, 64), "white");
    return map;
}

static int faces_seen(const Bsp *bsp, Vec3 eye) {
    uint64_t *row = NEW(test_arena(), uint64_t, bsp->leaves.count);
    bool *seen = NEW(test_arena(), bool, bsp->faces.count);
    bsp_leaf_pvs(bsp, bsp_leaf_at(bsp, 0, eye), row);
    int count = 0;
    for (int i = 0; i < bsp->models.at[0].visleafs; i++) {
        const BspLeaf *leaf = &bsp->leaves.at[i + 1];
        for (int k = 0; k < leaf->mark_count && row[i / 64] >> i % 64 & 1; k++) {
            count += !seen[bsp->marks.at[leaf->first_mark + k]];
            seen[bsp->marks.at[leaf->first_mark + k]] = true;
        }
    }
    return count;
}

TEST(the_report_agrees_with_a_count_at_every_standing_place) {
    for (GameId game = 0; game < GAME_COUNT; game++) {
        const Bsp bsp = compile(row_of_rooms(game), (Flags){.vis = ""}).bsp;
        int places = 0, worst = 0, sum = 0;
        for (int y = 7; y < 512; y += 16)
            for (int x = 7; x < 1264; x += 16)
                if (bsp_contents_at(&bsp, 0, 1, vec3(x, y, 40)) == CONTENTS_EMPTY) {
                    const int faces = faces_seen(&bsp, vec3(x, y, 56));
                    places++;
                    sum += faces;
                    worst = max_int(worst, faces);
                }
        CHECK_HOLDS(SUCCEEDS("vis -report -addleaves 0 -json r.json m.bsp"), "worst places");
        CHECK_EQUAL(json_find("r.json", "cost places"), places);
        CHECK_NEAR(json_find("r.json", "cost faces mean"), (double)sum / places, 0.01);
        CHECK_EQUAL(json_find("r.json", "cost faces worst"), worst);
        CHECK_EQUAL(json_find("r.json", "worst_places faces"), worst);
        CHECK(json_find("r.json", "cost faces p95") <= worst);

        SUCCEEDS("vis -maxfaces %d m.bsp", worst);
        CHECK_HOLDS(FAILS("vis -report -addleaves 0 -maxfaces %d -json r.json m.bsp", worst - 1),
                    "-maxfaces");
        CHECK_EQUAL(json_find("r.json", "cost faces worst"), worst);
        CHECK(!file_exists("m.err"));
    }
}

TEST(the_share_of_players_sent_agrees_with_a_count) {
    const Bsp bsp = compile(row_of_rooms(GAME_HALFLIFE), (Flags){.vis = ""}).bsp;
    Random random = {1};
    int pairs = 0, sent = 0;
    while (pairs < 4000) {
        Vec3 at[2];
        for (int k = 0; k < 2; k++)
            at[k] =
                vec3(7 + 16 * random_below(&random, 79), 7 + 16 * random_below(&random, 32), 37);
        if (bsp_contents_at(&bsp, 0, 1, at[0]) == CONTENTS_SOLID ||
            bsp_contents_at(&bsp, 0, 1, at[1]) == CONTENTS_SOLID)
            continue;
        bool is_sent = false;
        for (int i = 0; i < 16; i++) // from a corner of the eye's box to one of the body's
            is_sent |=
                pvs_holds(&bsp, vec3_add(at[0], vec3(i & 1 ? 8 : -8, i & 2 ? 8 : -8, 28)),
                          vec3_add(at[1], vec3(i & 4 ? 15.9 : -15.9, i & 8 ? 15.9 : -15.9, 0)));
        pairs++;
        sent += is_sent;
    }
    CHECK(sent < 0.9 * pairs);
    CHECK_HOLDS(SUCCEEDS("vis -maxfaces 9999 -json r.json m.bsp"), "players");
    CHECK_NEAR(json_find("r.json", "cost players_sent_percent"), 100.0 * sent / pairs, 3);
}

TEST(the_saving_that_is_promised_is_what_vis_gives) {
    compile(row_of_rooms(GAME_HALFLIFE), (Flags){0});
    SUCCEEDS("mkdir lone && cp m.bsp lone");
    CHECK_HOLDS(SUCCEEDS("vis -report -addleaves 0 -json r.json lone/m.bsp"), "has no PVS");
    CHECK_TEXT(SUCCEEDS("cmp m.bsp lone/m.bsp && ls lone"), "m.bsp\n");
    CHECK_EQUAL(json_find("r.json", "cost entities mean"), 5);
    CHECK(json_find("r.json", "saving_percent faces") > 20);

    CHECK_HOLDS(SUCCEEDS("vis -full -json v.json lone/m.bsp"), "the new PVS saves");
    CHECK_EQUAL(json_find("v.json", "cost faces mean"), json_find("r.json", "cost faces mean"));
    CHECK_EQUAL(json_find("v.json", "cost_after faces mean"),
                json_find("r.json", "cost_after faces mean"));
    CHECK_HOLDS(SUCCEEDS("vis -report -addleaves 0 lone/m.bsp"), "no faces to speak of");
}

TEST(the_saving_that_is_promised_is_what_tightening_gives) {
    compile(grid_of_rooms(GAME_QUAKE, 1), (Flags){.vis = "-full"});
    CHECK_HOLDS(SUCCEEDS("cp m.bsp x.bsp && vis -report -full -addleaves 30 -json r.json x"),
                "-tighten would save");
    CHECK(json_find("r.json", "tightened_saving_percent players") > 3);
    SUCCEEDS("cmp m.bsp x.bsp && vis -full -addleaves 30 -json v.json x && vis -maxfaces 9999 "
             "-json x.json x");
    static const char *const keys[] = {"faces mean", "faces worst", "players_sent_percent"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const double promised =
            json_find("r.json", text_print(test_arena(), "cost_tightened %s", keys[i]));
        CHECK_EQUAL(json_find("v.json", text_print(test_arena(), "cost_after %s", keys[i])),
                    promised);
        CHECK_EQUAL(json_find("x.json", text_print(test_arena(), "cost %s", keys[i])), promised);
    }
}

TEST(a_point_gives_its_leaf_contents_and_view) {
    const Bsp bsp = compile(row_of_rooms(GAME_HALFLIFE), (Flags){.vis = ""}).bsp;
    const Vec3 point = vec3(64, 256, 20);
    const char *output = SUCCEEDS("vis -at 64 256 20 -json r.json m.bsp");
    CHECK_HOLDS(output, "hull 0 empty, hull 1 solid, hull 2 solid, hull 3 empty");
    CHECK_HOLDS(output, text_print(test_arena(), ", %d of ", faces_seen(&bsp, point)));
    int medkits = 0;
    for (int room = 0; room < 5; room++)
        medkits += pvs_holds(&bsp, point, vec3(room * 256 + 120, 256, 24));
    CHECK(medkits < 5);
    CHECK_HOLDS(output,
                text_print(test_arena(), "%d of 5 entities\n%6d item_healthkit", medkits, medkits));
    CHECK_EQUAL(json_find("r.json", "at leaf"), bsp_leaf_at(&bsp, 0, point));
    CHECK_HOLDS(SUCCEEDS("vis -at 0 0 -999 m.bsp"), "outside the map");
}

static Image drawing_of(const char *flags) {
    SUCCEEDS("vis -heatmap h.png %s m.bsp", flags);
    const Image page = picture_load("h.png");
    return image_part(page, 0, 100, page.width * 3 / 4, page.height - 100);
}

enum { HOTTEST = 0xfff06a, COLDEST = 0x27408f, SEEN = 0xffb84d, UNSEEN = 0x3a4256 };

TEST(the_heat_map_shows_floors_by_cost) {
    compile(row_of_rooms(GAME_QUAKE), (Flags){.vis = ""});
    const Image image = drawing_of("-threads 1");
    CHECK(count_pixels(image, HOTTEST) > 500 && count_pixels(image, COLDEST) > 500);
    CHECK(count_pixels(image, POSTER_INK) > 1000); // the badges
    CHECK(slurp("h.png").size < 400000);
    SUCCEEDS("vis -heatmap again.png -threads 7 m.bsp && cmp h.png again.png");
}

TEST(one_heat_map_shows_before_and_after_on_one_scale) {
    compile(row_of_rooms(GAME_QUAKE), (Flags){0}); // with no PVS, so every floor is the costliest
    static const char *const modes[] = {"-report", "-o new.bsp"};
    for (int i = 0; i < COUNT_OF(modes); i++) {
        const Image image =
            drawing_of(text_print(test_arena(), "-view 90 -90 -addleaves 5 %s", modes[i]));
        const int half = image.height / 2;
        const Image before = image_part(image, 0, 0, image.width, half - 8),
                    after = image_part(image, 0, half, image.width, half);
        CHECK(count_pixels(before, HOTTEST) > 100000 && !count_pixels(before, COLDEST));
        CHECK(count_pixels(after, COLDEST) > 100);
        CHECK(count_pixels(after, HOTTEST) < count_pixels(before, HOTTEST) / 2);
        CHECK_EQUAL(file_exists("new.bsp"), i);
    }
}

TEST(the_heat_map_of_a_point_shows_what_it_sees) {
    compile(row_of_rooms(GAME_HALFLIFE), (Flags){.vis = ""});
    const Image image = drawing_of("-at 64 256 64 -view 90 -90");
    CHECK_EQUAL(pixel_of(image, 100, image.height / 2 + 80), SEEN);
    CHECK_EQUAL(pixel_of(image, image.width - 100, image.height / 2 + 80), UNSEEN);
}

TEST(neither_a_roof_nor_a_storey_above_the_cut_hides_the_floor) {
    MapMaker *map = map_new(test_arena(), GAME_HALFLIFE);
    map_room(map, box_of(-512, -512, 0, 512, 512, 512), "white");
    map_box(map, box_of(-256, -256, 128, 256, 256, 144), "white");
    map_point(map, "info_player_start", vec3(0, 0, 40), "");
    compile(map, (Flags){0});
    // With no PVS all floors cost the same. No player can reach the roof, so it is left out.
    const Image whole = drawing_of("-view 45 -45"), cut = drawing_of("-view 45 -45 -below 100");
    const uint32_t floor = pixel_of(cut, cut.width / 2 + 70, cut.height / 2);
    CHECK(floor >> 16 > 0xc0);
    CHECK_NEAR(count_pixels(whole, floor), count_pixels(cut, floor),
               0.03 * count_pixels(cut, floor));
}

TEST(a_flag_that_inspecting_would_pass_over_is_refused) {
    compile(row_of_rooms(GAME_HALFLIFE), (Flags){0});
    CHECK_HOLDS(FAILS("vis -full -maxfaces 1500 m"), "-full would do nothing");
    CHECK_HOLDS(FAILS("vis -at 64 256 64 -maxdistance 300 m"), "-maxdistance would do nothing");
    CHECK_HOLDS(FAILS("vis -report -o new.bsp m"), "-o would do nothing");
    CHECK_HOLDS(FAILS("vis -report -Fast m"), "-fast would do nothing");
    CHECK(!file_exists("m.err"));

    CHECK_HOLDS(SUCCEEDS("vis -report -addleaves 0 -chart -json all.json m"), "marksurfaces");
    SUCCEEDS("vis -report -addleaves 0 -full -maxdistance 50 -json near.json m");
    CHECK(json_find("near.json", "cost_after faces mean") <
          json_find("all.json", "cost_after faces mean"));
}

TEST(mistaken_picture_flags_are_refused) {
    compile(row_of_rooms(GAME_HALFLIFE), (Flags){0});
    CHECK_HOLDS(FAILS("vis -below 100 m.bsp"), "add -heatmap");
    CHECK_HOLDS(FAILS("vis -heatmap h.png -view 0 20 m.bsp"), "pitch");
    CHECK_HOLDS(FAILS("vis -heatmap m.bsp m.bsp"), "overwrite");
    CHECK_HOLDS(FAILS("vis -heatmap nowhere/h.png m.bsp"), "nowhere/h.png");
}
