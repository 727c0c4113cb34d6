// Writes the small valid files that the fuzzers start from, in the working folder.
#include "common/sys/file.h"
#include "tests/support/editormaker.h"
#include "tests/support/imagemaker.h"
#include "tests/support/mdlmaker.h"
#include "tests/support/specimen.h"

static bool save_editor_files(Arena *arena) {
    static const int versions[] = {RMF_1_6, RMF_1_8, RMF_2_2, JMF_121, JMF_122};
    bool saved = true;
    for (int i = 0; i < COUNT_OF(versions); i++)
        saved &= !file_write(text_print(arena, "%d.editor", versions[i]),
                             editor_file_make(arena, saved_specimen(), versions[i]));
    return saved;
}

static bool save_images(Arena *arena) {
    const Bytes images[] = {png_make(arena, 9, 9, 0, 2, true),  png_make(arena, 9, 9, 2, 8, false),
                            png_make(arena, 9, 9, 3, 4, false), png_make(arena, 9, 9, 6, 16, true),
                            tga_make(arena, 5, 5, 9, 8, 0),     tga_make(arena, 5, 5, 2, 16, 16),
                            tga_make(arena, 5, 5, 10, 32, 32),  tga_make(arena, 5, 5, 3, 8, 0)};
    bool saved = true;
    for (int i = 0; i < COUNT_OF(images); i++)
        saved &= !file_write(text_print(arena, "%d.image", i), images[i]);
    return saved;
}

int main(void) {
    Arena arena = {0};
    bool saved = !file_write("plate.mdl", mdl_make(&arena, true));
    saved &= save_editor_files(&arena) && save_images(&arena);
    for (GameId game = 0; game < GAME_COUNT; game++)
        saved &= specimen_save(&arena, game, game_of_id(game)->name);
    arena_free(&arena);
    return !saved;
}
