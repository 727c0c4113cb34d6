#include "common/format/wad.h"
#include "tests/fuzz/fuzz.h"

void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input) {
    (void)log, (void)worker;
    Wad wad;
    if (wad_open(arena, fuzz_file("input.wad", input), &wad))
        return;
    Miptexes textures = {0};
    for (int i = 0; i < wad.entries.count; i++) {
        Miptex texture;
        uint8_t colours[256][3];
        wad_entry_quirk(arena, &wad, &wad.entries.at[i]);
        if (wad_read_texture(arena, &wad, wad_find(&wad, wad.entries.at[i].name), &texture))
            continue;
        miptex_colours(&texture, colours);
        ARRAY_PUSH(arena, &textures, texture);
    }
    texture_lump_write(arena, &textures);
}
