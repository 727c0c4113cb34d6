#include "common/base/bitset.h"
#include "common/base/hash.h"
#include "common/sys/parallel.h"
#include "common/sys/platform.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

TEST(an_array_keeps_its_items_as_it_outgrows_shared_blocks) {
    Arena arena = {0};
    Ints a = {0}, b = {0};
    for (int i = 0; i < 200000; i++) {
        CHECK_EQUAL(ARRAY_PUSH(&arena, &a, i), i);
        ARRAY_PUSH(&arena, &b, -i);
    }
    for (int i = 0; i < a.count; i++)
        CHECK(a.at[i] == i && b.at[i] == -i);
    arena_free(&arena);
}

TEST(released_memory_comes_back_zeroed_and_older_memory_stays) {
    Arena arena = {0};
    const char *kept = text_copy(&arena, "kept");
    const ArenaMark mark = arena_mark(&arena);
    for (int round = 0; round < 3; round++) {
        for (int size = 1; size < 1 << 20; size *= 3) {
            uint8_t *bytes = NEW(&arena, uint8_t, size);
            CHECK(!bytes[0] && !bytes[size - 1]);
            memset(bytes, 0xff, (size_t)size);
        }
        arena_release(&arena, mark);
    }
    CHECK_TEXT(kept, "kept");
    arena_free(&arena);
}

static int by_high_half(const void *a, const void *b, const void *context) {
    (void)context;
    return COMPARE(*(const uint64_t *)a >> 32, *(const uint64_t *)b >> 32);
}

TEST(both_sorts_order_by_key_and_keep_ties_in_place) {
    Random random = {1};
    for (int count = 0; count < 5000; count = 2 * count + 1) {
        uint64_t *a = NEW(test_arena(), uint64_t, count);
        for (int i = 0; i < count; i++)
            a[i] = (uint64_t)sort_key_of_float((float)(random_below(&random, 300) - 150)) << 32 |
                   (uint64_t)i;
        uint64_t *b = COPY(test_arena(), uint64_t, a, count);
        sort_u64(test_arena(), a, count);
        sort_stable(test_arena(), b, count, sizeof *b, by_high_half, NULL);
        for (int i = 0; i < count; i++)
            CHECK(a[i] == b[i] && (!i || a[i - 1] < a[i]));
    }
    CHECK(sort_key_of_float(-2) < sort_key_of_float(-1) &&
          sort_key_of_float(-1) < sort_key_of_float(0.5f));
}

TEST(numbers_read_as_strtod_reads_them) {
    Random random = {2};
    for (int i = 0; i < 20000; i++) {
        const double wanted =
            ldexp(random_between(&random, -1, 1), random_below(&random, 120) - 60);
        const int digits = random_below(&random, 22);
        const char *text = text_print(test_arena(), i % 2 ? "%.*f" : "%.*E", digits, wanted);
        double got;
        CHECK(parse_number(text, &got));
        CHECK_EQUAL(got, strtod(text, NULL));
    }
}

TEST(only_finite_decimal_numbers_are_numbers) {
    const char *const bad[] = {"",     "-",   ".",   "nan", "inf", "1e999",
                               "0x10", "1,5", "1 2", "1e",  "--1"};
    double value;
    for (int i = 0; i < COUNT_OF(bad); i++)
        CHECK(!parse_number(bad[i], &value));
    CHECK(parse_number(" +.5 ", &value) && value == 0.5);
    CHECK(parse_number("-0", &value) && !signbit(value));
}

static const char *read_back(Bytes file) {
    Bytes text;
    spit("saved.txt", file);
    CHECK(!text_read(test_arena(), "saved.txt", &text));
    return (const char *)text.data;
}

TEST(every_encoding_and_line_end_gives_the_same_text) {
    const Bytes files[] = {
        bytes_of_text("\xef\xbb\xbf"
                      "a\r\n\xc3\xa9\r\n"),
        bytes_of_text("a\r\xc3\xa9\r\x1a"),
        bytes_of_text("a\r\r\n\xc3\xa9\n"),
        {(const uint8_t *)"\xff\xfe"
                          "a\0\r\0\n\0\xe9\0\n\0",
         12},
        {(const uint8_t *)"\xfe\xff\0a\0\n\0\xe9\0\n", 10},
    };
    for (int i = 0; i < COUNT_OF(files); i++)
        CHECK_TEXT(read_back(files[i]), "a\n\xc3\xa9\n");
    const Bytes pair = {(const uint8_t *)"\xff\xfe\x3d\xd8\x00\xde", 6};
    CHECK_TEXT(read_back(pair), "\xf0\x9f\x98\x80");
}

TEST(a_reader_fails_rather_than_pass_the_end) {
    Buffer out = {.arena = test_arena()};
    buffer_f32(&out, 0.1f);
    buffer_string(&out, "brush");
    buffer_i32(&out, 3);
    for (size_t size = 0; size <= out.size; size++) {
        Reader reader = {{out.data, size}};
        const float number = read_f32(&reader);
        const char *text = read_string(&reader, test_arena());
        CHECK_EQUAL(reader.failed, size < out.size - 4);
        CHECK(reader.failed || (number == 0.1f && text_equal(text, "brush")));
        CHECK(read_count(&reader, 1) == 0 && reader.failed); // three items cannot follow
    }
}

TEST(crc32_gives_the_published_check_value) {
    CHECK_EQUAL(~crc32_update(UINT32_MAX, bytes_of_text("123456789")), 0xcbf43926);
}

TEST(a_bitset_lists_its_members_in_order) {
    const int members[] = {0, 63, 64, 191};
    uint64_t set[3] = {0};
    for (int i = 0; i < COUNT_OF(members); i++)
        bitset_add(set, members[i]);
    int seen = 0;
    BITSET_EACH(bit, set, 3)
        CHECK(seen < COUNT_OF(members) && bit == members[seen++]);
    CHECK(seen == 4 && bitset_count(set, 3) == 4);
}

typedef struct {
    int depth;
    int leaves[2];
} Fork;

static void count_leaves(void *context, int index, Worker *worker) {
    Fork *parent = context;
    Fork *own = NEW(&worker->scratch, Fork, 1);
    own->depth = parent->depth - 1;
    if (own->depth)
        parallel_for(worker, 2, count_leaves, own);
    parent->leaves[index] = own->depth ? own->leaves[0] + own->leaves[1] : 1;
}

TEST(nested_loops_run_every_task_once_and_keep_their_scratch) {
    for (int threads = 1; threads < 10; threads += 3) {
        Worker *first = pool_start(test_arena(), threads);
        for (int round = 0; round < 20; round++) {
            Fork root = {10};
            parallel_for(first, 2, count_leaves, &root);
            CHECK_EQUAL(root.leaves[0] + root.leaves[1], 1024);
        }
        pool_stop(first);
    }
}

static void wait_for_tick(void *context, int index, Worker *worker) {
    (void)context, (void)index, (void)worker;
    for (const double start = platform_seconds(); platform_seconds() == start;)
        continue;
}

static void loop_of_ticks(void *count, int index, Worker *worker) {
    (void)index;
    parallel_for(worker, *(int *)count, wait_for_tick, NULL);
}

TEST(effort_is_told_apart_as_serial_parallel_and_longest) {
    for (int threads = 1; threads <= 3; threads++) {
        Worker *first = pool_start(test_arena(), threads);
        parallel_for(first, 8, wait_for_tick, NULL);
        Effort effort = pool_take_effort(first);
        CHECK(effort.serial == 0 && effort.parallel == 0 && effort.longest == 0);

        pool_measure(first);
        wait_for_tick(NULL, 0, first);
        effort = pool_take_effort(first);
        CHECK(effort.serial > 0 && effort.parallel == 0 && effort.longest == 0);

        // Loops that follow one another add up, and one of a single task is shared with nobody.
        for (int i = 0; i < 2; i++)
            parallel_for(first, 1, loop_of_ticks, &(int){1});
        effort = pool_take_effort(first);
        CHECK(effort.longest > 0 && effort.longest == effort.parallel);

        parallel_for(first, 1, loop_of_ticks, &(int){8});
        effort = pool_take_effort(first);
        CHECK(effort.longest > 0 && effort.longest < effort.parallel);
        pool_stop(first);
    }
}

TEST(the_long_hash_notices_any_one_bit) {
    uint8_t data[100] = {0};
    const Bytes bytes = {data, sizeof data};
    const uint64_t plain = hash_long_bytes(0, bytes);
    for (int bit = 0; bit < 8 * COUNT_OF(data); bit++) {
        data[bit / 8] = (uint8_t)(1 << bit % 8);
        CHECK(hash_long_bytes(0, bytes) != plain);
        data[bit / 8] = 0;
    }
    CHECK(hash_long_bytes(0, bytes_slice(bytes, 0, 68)) != plain &&
          hash_long_bytes(1, bytes) != plain);
}
