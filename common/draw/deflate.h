// The deflate compressor of RFC 1951.
#pragma once

#include "common/base/bytes.h"

// Appends the compressed stream. Working memory comes from `scratch`, which is not out's arena.
void deflate(Arena *scratch, Bytes input, Buffer *out);
