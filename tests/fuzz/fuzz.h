// What each fuzzer supplies, and what it may use.
#pragma once

#include "common/cli/log.h"
#include "common/sys/parallel.h"

// Reads the input, and uses all that it accepts as a program would. It may stop with a fatal error.
void fuzz_parser(Arena *arena, Log *log, Worker *worker, Bytes input);

// For a parser that opens its own file: writes the input in the working folder, and returns `name`.
const char *fuzz_file(const char *name, Bytes input);

// Reads every byte, so that a sanitizer checks the range.
void fuzz_touch(const void *data, size_t size);
