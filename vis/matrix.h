// Which cluster sees which: a square of bits.
#pragma once

#include "common/base/arena.h"
#include "common/base/bitset.h"

// Rows are added to make whole squares of 64 by 64.
typedef struct {
    uint64_t *bits;
    int size;
    int words; // in a row
} Matrix;

Matrix matrix_new(Arena *arena, int size);

static inline uint64_t *matrix_row(Matrix matrix, int row) {
    return matrix.bits + (size_t)row * (size_t)matrix.words;
}

typedef enum { KEEP_IF_BOTH, KEEP_IF_EITHER } Symmetry;

// Gives each pair one answer, from the two that it has.
void matrix_make_symmetric(Matrix matrix, Symmetry rule);

// Turns a square of 64 by 64 bits about its diagonal.
void transpose_bits(uint64_t square[64]);
