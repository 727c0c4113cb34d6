// usage: plate FILE.mdl
// Writes the tests' studio model, for the manual's picture of a model's shadow.
#include "common/cli/log.h"
#include "tests/support/mdlmaker.h"

int main(int argc, char **argv) {
    Arena arena = {0};
    Log log = {.program = "plate", .terminal = stderr};
    if (argc != 2)
        log_fatal(&log, NOWHERE, "give the file to write the model to");
    log_write_file(&log, argv[1], mdl_make(&arena, true));
    arena_free(&arena);
    return 0;
}
