// The contents tell an .rmf from a .jmf, so one fuzzer reaches both.
#include "csg/map.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    Map map = {.worker = worker};
    map_load(arena, log, &map, fuzz_file("input.rmf", input));
    for (int i = 0; i < map.entities.count; i++)
        place_phrase(arena, map.entities.at[i].keys.place);
    const Entities keys = map_keys(arena, &map);
    entities_write(arena, &keys);
}
