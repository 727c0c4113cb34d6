#include "rad/halflife/level/radfile.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)worker;
    Texlights lights = {0};
    rad_file_read(arena, log, "input.rad", input, &lights);
    for (int i = 0; i < lights.count; i++)
        fuzz_touch(lights.at[i].texture, strlen(lights.at[i].texture));
}
