// Writes the small valid files that the fuzzers start from, in the working folder.
#include "common/sys/file.h"
#include "tests/support/mdlmaker.h"
#include "tests/support/specimen.h"

int main(void) {
    Arena arena = {0};
    bool saved = !file_write("plate.mdl", mdl_make(&arena, true));
    for (GameId game = 0; game < GAME_COUNT; game++)
        saved &= specimen_save(&arena, game, game_of_id(game)->name);
    arena_free(&arena);
    return !saved;
}
