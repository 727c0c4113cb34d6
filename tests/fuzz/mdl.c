#include "rad/studio/studio.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)log, (void)worker;
    mdl_needs_texture_file(input);
    for (int variant = 0; variant < 3; variant++) {
        MdlTriangles triangles = {0};
        if (mdl_read(arena, input, input, variant, variant, &triangles) || !triangles.count)
            continue;
        const MdlSkin skin = triangles.at[triangles.count - 1].skin;
        if (skin.is_masked)
            fuzz_touch(skin.pixels, (size_t)skin.width * skin.height);
    }
}
