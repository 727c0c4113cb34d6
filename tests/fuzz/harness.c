// libFuzzer's entry point, shared by all the fuzzers.
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

const char *fuzz_file(const char *name, Bytes input) {
    FILE *file = fopen(name, "wb");
    if (!file || fwrite(input.data, 1, input.size, file) != input.size || fclose(file) != 0)
        abort();
    return name;
}

void fuzz_touch(const void *data, size_t size) {
    Arena arena = {0};
    arena_copy(&arena, data, size, 1);
    arena_free(&arena);
}

static void escape(void *context) {
    longjmp(*(jmp_buf *)context, 1);
}

static void parse(Arena *arena, Log *log, Worker *worker, Bytes input) {
    jmp_buf start;
    log->on_fatal = escape;
    log->fatal_context = &start;
    if (!setjmp(start))
        fuzz_parser(arena, log, worker, input);
    log->fatal_context = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    Log log = {.program = "fuzz"};
    Worker *worker = pool_start(&arena, 1);
    // A NUL follows, as it does every file that is read.
    const char *copy = text_copy_n(&arena, (const char *)data, size);
    parse(&arena, &log, worker, (Bytes){(const uint8_t *)copy, size});
    pool_stop(worker);
    log_free(&log);
    arena_free(&arena);
    return 0;
}
