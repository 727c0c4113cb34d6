#include "csg/map.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    Map map = {.worker = worker};
    map_load(arena, log, &map, fuzz_file("input.map", input));
    const Entities keys = map_keys(arena, &map);
    entities_write(arena, &keys);
}
