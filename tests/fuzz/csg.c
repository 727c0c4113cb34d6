#include "common/format/csgfile.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    const CsgFile file = csg_file_read(arena, worker, log, "input.csg", input);
    csg_file_save(log, "output.csg", &file);
    for (int i = 0; i < file.models.count * MAX_HULLS; i++) {
        const CsgHull *hull = &file.models.at[i / MAX_HULLS].hulls[i % MAX_HULLS];
        csg_brush_pack(worker, &(CsgBrush){0}, &hull->faces);
        for (int k = 0; k < hull->brushes.count; k++)
            csg_brush_pack(worker, &hull->brushes.at[k], &(CsgFaces){0});
    }
}
