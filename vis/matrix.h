// Tables of bits.
#pragma once

#include "common/base/arena.h"
#include "common/base/bitset.h"

// Its storage is rounded up both ways, to make whole squares of 64 by 64.
typedef struct {
    uint64_t *bits;
    int size;  // in rows
    int words; // in a row
} Matrix;

Matrix matrix_new(Arena *arena, int rows, int columns);

static inline uint64_t *matrix_row(Matrix matrix, int row) {
    return matrix.bits + (size_t)row * (size_t)matrix.words;
}

typedef enum { KEEP_IF_BOTH, KEEP_IF_EITHER } Symmetry;

// Gives each pair of a square matrix one answer, from the two that it has.
void matrix_make_symmetric(Matrix matrix, Symmetry rule);
