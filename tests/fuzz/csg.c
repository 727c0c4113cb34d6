#include "common/format/csgfile.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    const CsgFile file = csg_file_read(arena, worker, log, "input.csg", input);
    csg_file_write(arena, &file);
}
