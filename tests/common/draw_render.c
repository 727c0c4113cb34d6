#include "common/draw/draw.h"
#include "tests/support/picture.h"

enum { BLACK = 0, WHITE = 0xffffff, RED = 0xff0000, GREEN = 0x00ff00, SIDE = 64 };

static Image blank(void) {
    return image_new(test_arena(), SIDE, SIDE, colour_of_hex(BLACK));
}

static double ink_of(Image image) {
    double sum = 0;
    for (int i = 0; i < image.width * image.height; i++)
        sum += image_get(image, i % image.width, i / image.width).r;
    return sum;
}

static uint64_t hash_of(Image image) {
    return hash_bytes(0, image.pixels, image.stride * image.height);
}

static Polygon square(Vec3 centre, Vec3 normal, double half, uint32_t rgb) {
    Vec3 u, v, *points = NEW(test_arena(), Vec3, 4);
    vec3_basis(normal, &u, &v);
    for (int i = 0; i < 4; i++)
        points[i] = vec3_step(vec3_step(centre, u, i < 2 ? -half : half), v, i % 3 ? half : -half);
    return (Polygon){{points, 4}, {normal, vec3_dot(normal, centre)}, colour_of_hex(rgb)};
}

// From the origin along +x, where 32 units away a unit is a pixel.
static Image look_at(Polygon *polygons, int count, int threads, Shader shader) {
    const Image image = blank();
    const Camera camera = camera_perspective(vec3(0, 0, 0), 0, 0, 90, image);
    Worker *worker = pool_start(test_arena(), threads);
    render(worker, image, &camera, (Polygons){polygons, count}, (RenderStyle){4, 0, shader});
    pool_stop(worker);
    return image;
}

TEST(edges_are_smoothed_by_their_coverage) {
    Polygon wall = square(vec3(32, 0, 0), vec3(-1, 0, 0), 10.5, WHITE);
    const Image image = look_at(&wall, 1, 1, NULL);
    CHECK_EQUAL(count_pixels(image, WHITE), 20 * 20);
    CHECK_EQUAL(count_pixels(image, 0x808080), 4 * 20);

    const Image flat = blank();
    draw_disc(flat, (Point){30.3, 31.1}, 20, colour_of_hex(WHITE));
    CHECK_NEAR(ink_of(flat), PI * 400, 2);
}

TEST(the_nearest_front_face_shows_and_glass_blends) {
    const Vec3 back = vec3(-1, 0, 0);
    Polygon polygons[] = {
        square(vec3(32, 8, 8), back, 8, RED), square(vec3(64, 0, 0), back, 99, GREEN),
        square(vec3(8, 0, 0), vec3(1, 0, 0), 99, WHITE), square(vec3(48, 0, 24), back, 12, WHITE)};
    polygons[3].blend = BLEND_ALPHA;
    polygons[3].colour.a = 0.2f;
    const Image image = look_at(polygons, 4, 1, NULL);
    CHECK_EQUAL(pixel_of(image, 28, 20), RED); // +y is to the left, and +z up
    CHECK_EQUAL(pixel_of(image, 36, 20), 0x33ff33);
    CHECK_EQUAL(pixel_of(image, 36, 40), GREEN);
    CHECK_EQUAL(hash_of(look_at(polygons, 4, 7, NULL)), hash_of(image));
}

static Colour clear_past_32(const void *context, const Polygon *polygon, Vec3 point, double size) {
    (void)context, (void)size;
    return colour_faded(polygon->colour, point.x < 32);
}

TEST(a_floor_that_runs_behind_the_eye_is_masked_in_perspective) {
    Polygon floor = square(vec3(0, 0, -16), vec3(0, 0, 1), 4096, RED);
    floor.blend = BLEND_ALPHA_TEST;
    const Image image = look_at(&floor, 1, 1, clear_past_32);
    CHECK_EQUAL(count_pixels(image, RED), SIDE * 16);
    CHECK_EQUAL(count_pixels(image, BLACK), SIDE * 48);
}

static Image lettered(const char *text) {
    const Image image = blank();
    draw_text(image, (Point){8, 40}, (TextStyle){20, colour_of_hex(WHITE)}, text);
    return image;
}

TEST(every_character_has_a_glyph_of_its_own) {
    uint64_t hashes['~' + 1];
    for (int c = ' '; c <= '~'; c++) {
        hashes[c] = hash_of(lettered((char[]){(char)c, 0}));
        for (int other = ' '; other < c; other++)
            CHECK(hashes[other] != hashes[c]);
    }
    CHECK(hash_of(lettered("\x1b\xc3\xa9\xff")) == hash_of(lettered("???")));
}

TEST(long_text_is_cut_to_fit) {
    const TextStyle lettering = {12};
    const char *text = text_fitted(test_arena(), lettering, "info_player_deathmatch", 100);
    CHECK(text_starts(text, "info_pl") && text_ends_alike(text, "..."));
    CHECK_NEAR(text_width(lettering, text), 92, 8);
}

TEST(a_floor_is_sampled_however_far_out_it_lies) {
    const Polygon far = square(vec3(9e6, -9e6, 0), vec3(0, 0, 1), 128, WHITE);
    Points points = {0};
    sample_from_above(test_arena(), &far, 16, &points);
    CHECK_EQUAL(points.count, 16 * 16);
}

TEST(a_cutaway_keeps_floors_and_the_feet_of_walls) {
    Polygon room[] = {square(vec3(0, 0, 0), vec3(0, 0, 1), 128, WHITE),
                      square(vec3(128, 0, 128), vec3(-1, 0, 0), 128, WHITE),
                      square(vec3(0, 0, 256), vec3(0, 0, -1), 128, WHITE),
                      square(vec3(0, 0, 272), vec3(0, 0, 1), 128, WHITE)};
    Points floor_points = {0};
    sample_from_above(test_arena(), &room[0], 16, &floor_points);
    CHECK_EQUAL(floor_points.count, 16 * 16);
    const Polygons cut = cutaway_cut(test_arena(), (Polygons){room, 4}, floor_points, 16, HUGE_VAL);
    CHECK_EQUAL(cut.count, 2);
    CHECK_EQUAL(winding_area(cut.at[0].winding), 256 * 256);
    CHECK_EQUAL(winding_bounds(cut.at[1].winding).maxs.z, 64);
}

TEST(scenery_past_its_limit_of_corners_is_reported) {
    enum { CORNERS = 1 << 12, COPIES = 1 << 10 };
    Arena *arena = test_arena();
    Bsp bsp = {0};
    ARRAY_NEW(arena, &bsp.models, 2);
    ARRAY_NEW(arena, &bsp.texinfos, 1);
    ARRAY_PUSH(arena, &bsp.faces, (BspFace){.edge_count = CORNERS});
    ARRAY_PUSH(arena, &bsp.textures, (Miptex){.name = "skip"}); // counted, but never built
    bsp.models.at[1].face_count = 1;
    Entity copy = {0};
    entity_set(arena, &copy, "model", "*1");
    Entities entities = {0};
    Log log = {0};
    for (int i = 0; i <= COPIES; i++) {
        if (i == COPIES)
            scenery_of_bsp(arena, &log, &bsp, &entities);
        ARRAY_PUSH(arena, &entities, copy);
    }
    CHECK_EQUAL(log.problems.count, 0);
    scenery_of_bsp(arena, &log, &bsp, &entities);
    CHECK_EQUAL(log.problems.count, 1);
    CHECK_HOLDS(log.problems.at[0].text, "left out");
    log_free(&log);
}
