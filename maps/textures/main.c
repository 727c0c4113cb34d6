// usage: textures FOLDER
// Writes samples_GAME.wad and tools_GAME.wad for each game.
#include "common/format/wad.h"
#include "maps/textures/textures.h"

static void write_wad(Arena *arena, Log *log, const char *stem, const Game *game,
                      Pictures pictures) {
    Miptexes textures = {0};
    for (int i = 0; i < pictures.count; i++)
        ARRAY_PUSH(arena, &textures, quantise(arena, game, pictures.at[i]));
    log_write_file(log, text_print(arena, "%s_%s.wad", stem, game->name),
                   wad_write(arena, game->wad_version, &textures));
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Log log = {.program = "textures", .terminal = stderr};
    if (argc != 2)
        log_fatal(&log, NOWHERE, "give the folder to write the WADs to");
    for (GameId id = 0; id < GAME_COUNT; id++) {
        const Game *game = game_of_id(id);
        write_wad(&arena, &log, text_print(&arena, "%s/samples", argv[1]), game,
                  paint_materials(&arena, game));
        write_wad(&arena, &log, text_print(&arena, "%s/tools", argv[1]), game,
                  paint_tools(&arena, game));
    }
    arena_free(&arena);
    return 0;
}
