// Tables of bits, such as which cluster sees which.
#include "vis/flow/flow.h"

BitMatrix matrix_new(Arena *arena, int rows, int columns) {
    const int words = bitset_words(columns);
    return (BitMatrix){NEW(arena, uint64_t, (size_t)bitset_words(rows) * 64 * (size_t)words), rows,
                       words};
}

// Swaps the two quarters off the diagonal, then those within each quarter, and so on.
static void transpose_bits(uint64_t square[64]) {
    uint64_t low = 0xffffffff;
    for (int span = 32; span; span /= 2, low ^= low << span)
        for (int row = 0; row < 64; row = (row + span + 1) & ~span) {
            const uint64_t differing = ((square[row] >> span) ^ square[row + span]) & low;
            square[row] ^= differing << span;
            square[row + span] ^= differing;
        }
}

void matrix_mirror_band(BitMatrix matrix, int band, Symmetry rule) {
    for (int across = band; across < matrix.words; across++) {
        uint64_t square[64], any = 0;
        for (int i = 0; i < 64; i++) {
            square[i] = matrix_row(matrix, across * 64 + i)[band];
            any |= square[i] | matrix_row(matrix, band * 64 + i)[across];
        }
        if (!any)
            continue;
        transpose_bits(square);
        for (int i = 0; i < 64; i++) {
            uint64_t *word = &matrix_row(matrix, band * 64 + i)[across];
            square[i] = *word = rule == KEEP_IF_BOTH ? *word & square[i] : *word | square[i];
        }
        transpose_bits(square);
        for (int i = 0; i < 64; i++)
            matrix_row(matrix, across * 64 + i)[band] = square[i];
    }
}

void matrix_make_symmetric(BitMatrix matrix, Symmetry rule) {
    for (int band = 0; band < matrix.words; band++)
        matrix_mirror_band(matrix, band, rule);
}
