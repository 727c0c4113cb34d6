// Unpacks deflate (RFC 1951): blocks of bytes and of repeats of earlier output, in Huffman codes.
#include "common/texture/texture.h"

#include <string.h>

enum { LONGEST_CODE = 15, QUICK_BITS = 9 };
enum { END_OF_BLOCK = 256, LITERAL_CODES = 288, DISTANCE_CODES = 32, LENGTH_CODES = 19 };
enum { BLOCK_STORED, BLOCK_FIXED, BLOCK_DYNAMIC };

typedef struct {
    Bytes packed;
    size_t taken; // bytes; past the end they count as zeros
    uint64_t bits;
    int bit_count;
    uint8_t *out;
    size_t size, filled;
} Inflater;

// A canonical code: those of one length are consecutive, in the order of their symbols.
typedef struct {
    uint16_t counts[LONGEST_CODE + 1];
    uint16_t symbols[LITERAL_CODES];
    uint16_t quick[1 << QUICK_BITS]; // by the next bits: a symbol * 16 + its length, or 0
} Codebook;

static unsigned peek_bits(Inflater *in, int count) {
    for (; in->bit_count < count; in->bit_count += 8, in->taken++)
        if (in->taken < in->packed.size)
            in->bits |= (uint64_t)in->packed.data[in->taken] << in->bit_count;
    return (unsigned)in->bits & ((1u << count) - 1);
}

static int take_bits(Inflater *in, int count) {
    const unsigned value = peek_bits(in, count);
    in->bits >>= count;
    in->bit_count -= count;
    return (int)value;
}

static bool has_overrun(const Inflater *in) {
    return in->taken - (size_t)(in->bit_count / 8) > in->packed.size;
}

// Codes are packed from their highest bit, and all else from the lowest.
static int reversed(int code, int length) {
    int result = 0;
    for (int i = 0; i < length; i++)
        result |= (code >> i & 1) << (length - 1 - i);
    return result;
}

// False if there are more codes than their lengths allow.
static bool codebook_build(Codebook *book, const uint8_t *lengths, int count) {
    memset(book, 0, sizeof *book);
    for (int i = 0; i < count; i++)
        book->counts[lengths[i]]++;
    int codes[LONGEST_CODE + 1], places[LONGEST_CODE + 1];
    for (int length = 1, code = 0, place = 0; length <= LONGEST_CODE; length++) {
        codes[length] = code;
        places[length] = place;
        place += book->counts[length];
        code += book->counts[length];
        if (code > 1 << length)
            return false;
        code *= 2;
    }
    for (int symbol = 0; symbol < count; symbol++) {
        const int length = lengths[symbol];
        if (!length)
            continue;
        book->symbols[places[length]++] = (uint16_t)symbol;
        const int code = reversed(codes[length]++, length);
        for (int i = code; length <= QUICK_BITS && i < 1 << QUICK_BITS; i += 1 << length)
            book->quick[i] = (uint16_t)(symbol * 16 + length);
    }
    return true;
}

// -1 for bits that are no code.
static int take_symbol(Inflater *in, const Codebook *book) {
    const int quick = book->quick[peek_bits(in, QUICK_BITS)];
    if (quick) {
        take_bits(in, quick % 16);
        return quick / 16;
    }
    for (int length = 1, beyond = 0, place = 0; length <= LONGEST_CODE; length++) {
        beyond = beyond * 2 + take_bits(in, 1); // how far past the first code of this length
        if (beyond < book->counts[length])
            return book->symbols[place + beyond];
        beyond -= book->counts[length];
        place += book->counts[length];
    }
    return -1;
}

// Lengths and distances are coded by ranges, whose width doubles after every `steps` symbols.
static int take_in_range(Inflater *in, int symbol, int steps) {
    if (symbol < 2 * steps)
        return symbol;
    const int extra = symbol / steps - 1;
    return ((steps + symbol % steps) << extra) + take_bits(in, extra);
}

static bool unpack_codes(Inflater *in, const Codebook *literals, const Codebook *distances) {
    enum { SHORTEST = 3, LONGEST = 258, LONGEST_SYMBOL = 285, DISTANCES_IN_USE = 30 };
    while (in->filled < in->size && !has_overrun(in)) {
        const int symbol = take_symbol(in, literals);
        if (symbol < 0 || symbol > LONGEST_SYMBOL)
            return false;
        if (symbol == END_OF_BLOCK)
            break;
        if (symbol < END_OF_BLOCK) {
            in->out[in->filled++] = (uint8_t)symbol;
            continue;
        }
        int length = symbol == LONGEST_SYMBOL
                         ? LONGEST
                         : SHORTEST + take_in_range(in, symbol - END_OF_BLOCK - 1, 4);
        const int range = take_symbol(in, distances);
        if (range < 0 || range >= DISTANCES_IN_USE)
            return false;
        const size_t distance = 1 + (size_t)take_in_range(in, range, 2);
        if (distance > in->filled)
            return false;
        for (; length > 0 && in->filled < in->size; length--, in->filled++)
            in->out[in->filled] = in->out[in->filled - distance];
    }
    return true;
}

static bool unpack_stored(Inflater *in) {
    take_bits(in, in->bit_count % 8);
    int count = take_bits(in, 16);
    if (take_bits(in, 16) != (count ^ 0xffff))
        return false;
    for (; count > 0 && in->filled < in->size; count--)
        in->out[in->filled++] = (uint8_t)take_bits(in, 8);
    return true;
}

static void build_fixed(Codebook *literals, Codebook *distances) {
    uint8_t lengths[LITERAL_CODES];
    for (int i = 0; i < LITERAL_CODES; i++)
        lengths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : 8;
    codebook_build(literals, lengths, LITERAL_CODES);
    memset(lengths, 5, DISTANCE_CODES);
    codebook_build(distances, lengths, DISTANCE_CODES);
}

// The lengths of both codes are themselves in a code, with three symbols for runs.
static bool read_codebooks(Inflater *in, Codebook *literals, Codebook *distances) {
    enum { REPEAT_LAST = 16, FEW_ZEROS, MANY_ZEROS };
    static const uint8_t order[LENGTH_CODES] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    const int literal_count = 257 + take_bits(in, 5), distance_count = 1 + take_bits(in, 5);
    const int given = 4 + take_bits(in, 4), total = literal_count + distance_count;
    uint8_t lengths[LITERAL_CODES + DISTANCE_CODES] = {0};
    for (int i = 0; i < given; i++)
        lengths[order[i]] = (uint8_t)take_bits(in, 3);
    Codebook book;
    if (!codebook_build(&book, lengths, LENGTH_CODES))
        return false;

    for (int count = 0; count < total;) {
        const int symbol = take_symbol(in, &book);
        const int run = symbol == REPEAT_LAST  ? 3 + take_bits(in, 2)
                        : symbol == FEW_ZEROS  ? 3 + take_bits(in, 3)
                        : symbol == MANY_ZEROS ? 11 + take_bits(in, 7)
                                               : 1;
        if (symbol < 0 || (symbol == REPEAT_LAST && !count) || run > total - count)
            return false;
        const int length = symbol < REPEAT_LAST    ? symbol
                           : symbol == REPEAT_LAST ? lengths[count - 1]
                                                   : 0;
        memset(lengths + count, length, (size_t)run);
        count += run;
    }
    return codebook_build(literals, lengths, literal_count) &&
           codebook_build(distances, lengths + literal_count, distance_count);
}

const char *inflate_into(Bytes packed, uint8_t *out, size_t size) {
    Inflater in = {.packed = packed, .size = size};
    in.out = out;
    Codebook fixed[2], own[2];
    build_fixed(&fixed[0], &fixed[1]);
    bool is_last = false, is_sound = true;
    while (is_sound && !is_last && in.filled < size && !has_overrun(&in)) {
        is_last = take_bits(&in, 1);
        const int kind = take_bits(&in, 2);
        if (kind == BLOCK_STORED)
            is_sound = unpack_stored(&in);
        else if (kind == BLOCK_FIXED)
            is_sound = unpack_codes(&in, &fixed[0], &fixed[1]);
        else
            is_sound = kind == BLOCK_DYNAMIC && read_codebooks(&in, &own[0], &own[1]) &&
                       unpack_codes(&in, &own[0], &own[1]);
    }
    if (has_overrun(&in) || (is_sound && in.filled < size))
        return "its pixels are cut short";
    return is_sound ? NULL : "its pixels are damaged";
}
