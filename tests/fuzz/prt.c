#include "common/format/prtfile.h"
#include "tests/fuzz/fuzz.h"

// The file must account for the BSP's leaves, so each small count is tried.
void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)log, (void)worker;
    Bytes text;
    text_read(arena, fuzz_file("input.prt", input), &text);
    for (int leaves = 1; leaves <= 16; leaves++) {
        PrtFile file;
        if (!prt_file_read(arena, text, leaves, &file).cause)
            prt_file_write(arena, &file, PRT_FOR_VIS);
    }
}
