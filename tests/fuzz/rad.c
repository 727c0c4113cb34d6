#include "rad/halflife/halflife.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)worker;
    const RadLines lines = rad_file_lines(arena, log, fuzz_file("input.rad", input));
    for (int i = 0; i < lines.count; i++) {
        const RadLine *line = &lines.at[i];
        fuzz_touch(line->texture, strlen(line->texture));
        Vec3f colour;
        parse_light(log, line->place, line->texture, line->value, &colour); // as for Half-Life
        double numbers[4];
        parse_numbers(line->value, numbers, 4); // as for Quake
    }
}
