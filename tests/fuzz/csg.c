#include "common/format/csgfile.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    const CsgFile file = csg_file_read(arena, worker, log, "input.csg", input);
    csg_file_write(arena, &file);
    for (int i = 0; i < file.models.count; i++)
        csg_brush_pack(worker, &(CsgBrush){0}, &file.models.at[i].hulls[0].faces);
}
