// Writes PNG files. Each row is filtered, and the whole is compressed by deflate: repeats are found
// through hash chains, and each block has Huffman codes of its own.
#include "common/format/png.h"
#include "common/draw/draw.h"

#include "common/base/hash.h"

#include <stdlib.h>
#include <string.h>

enum {
    WINDOW = 32768,
    SHORTEST_MATCH = 4, // the format allows 3, which in pictures costs more than it saves
    LONGEST_MATCH = 258,
    END_OF_BLOCK = 256,
    LITERAL_CODES = 286,
    DISTANCE_CODES = 30,
    HEADER_CODES = 19,
    // Tuned on heat maps and previews: more of any gains under 2%.
    HASH_BITS = 15,
    CHAIN_LIMIT = 32,
    BLOCK_TOKENS = 32768,
};

// A symbol, and the plain bits that follow it.
typedef struct {
    uint16_t symbol, extra;
    uint8_t extra_bits;
} DeflateCode;

// A literal, or a length and then a distance.
typedef struct {
    DeflateCode first, distance;
} DeflateToken;

typedef struct {
    int counts[LITERAL_CODES];
    uint8_t lengths[LITERAL_CODES];
    uint16_t codes[LITERAL_CODES]; // reversed, as they are sent
} Huffman;

typedef struct {
    Buffer *out;
    uint32_t bits;
    int count;
} BitWriter;

typedef struct {
    Bytes input;
    size_t *newest;   // for each hash, its last position plus one
    size_t *previous; // for each position in the window, the same before it
    size_t entered;   // positions below this are in the chains
} HashChains;

typedef struct {
    int length, distance;
} Repeat;

static void put_bits(BitWriter *writer, unsigned value, int count) {
    writer->bits |= value << writer->count;
    for (writer->count += count; writer->count >= 8; writer->count -= 8, writer->bits >>= 8)
        buffer_u8(writer->out, (uint8_t)writer->bits);
}

static void put_code(BitWriter *writer, const Huffman *huffman, DeflateCode code) {
    put_bits(writer, huffman->codes[code.symbol], huffman->lengths[code.symbol]);
    put_bits(writer, code.extra, code.extra_bits);
}

// Lengths and distances are both sent in ranges that double in size every `steps` symbols.
static DeflateCode ranged_code(int value, int steps, int first_symbol) {
    int bits = 0;
    while (value >> bits >= 2 * steps)
        bits++;
    return (DeflateCode){(uint16_t)(first_symbol + bits * steps + (value >> bits)),
                         (uint16_t)(value & ((1 << bits) - 1)), (uint8_t)bits};
}

static DeflateToken token_of_match(Repeat match) {
    const DeflateCode length = match.length == LONGEST_MATCH
                                   ? (DeflateCode){LITERAL_CODES - 1}
                                   : ranged_code(match.length - 3, 4, END_OF_BLOCK + 1);
    return (DeflateToken){length, ranged_code(match.distance - 1, 2, 0)};
}

// Huffman's merge of the two rarest, over counts shifted down. Returns the longest length.
static int find_lengths(Huffman *huffman, int symbols, int shift) {
    int weights[2 * LITERAL_CODES] = {0}, parents[2 * LITERAL_CODES] = {0};
    int roots = 0, longest = 0;
    for (int i = 0; i < symbols; i++)
        if (huffman->counts[i]) {
            weights[i] = max_int(huffman->counts[i] >> shift, 1);
            roots++;
        }
    for (int i = 0; roots < 2; i++) // decoders want a complete code, so at least two symbols
        if (!weights[i]) {
            weights[i] = 1;
            roots++;
        }

    for (int node = symbols; roots > 1; node++, roots--)
        for (int child = 0; child < 2; child++) {
            int rarest = 0;
            for (int i = 0, least = INT32_MAX; i < node; i++)
                if (weights[i] && !parents[i] && weights[i] < least) {
                    least = weights[i];
                    rarest = i;
                }
            parents[rarest] = node;
            weights[node] += weights[rarest];
        }
    for (int i = 0; i < symbols; i++) {
        int length = 0;
        for (int node = parents[i]; node; node = parents[node])
            length++;
        huffman->lengths[i] = (uint8_t)length;
        longest = max_int(longest, length);
    }
    return longest;
}

// Flattens the counts until no code is longer than the format allows.
static void build_codes(Huffman *huffman, int symbols, int longest) {
    for (int shift = 0; find_lengths(huffman, symbols, shift) > longest;)
        shift++;
    unsigned next = 0;
    for (int length = 1; length <= longest; length++, next *= 2)
        for (int i = 0; i < symbols; i++)
            if (huffman->lengths[i] == length) {
                for (int bit = 0; bit < length; bit++)
                    huffman->codes[i] |= (uint16_t)((next >> bit & 1) << (length - 1 - bit));
                next++;
            }
}

// A block opens with the lengths of its codes, in runs, under a third code.
static void put_header(BitWriter *writer, const Huffman *literals, const Huffman *distances) {
    enum { REPEAT_LAST = 16, FEW_ZEROS, MANY_ZEROS };
    enum { COUNT = LITERAL_CODES + DISTANCE_CODES };
    uint8_t lengths[COUNT];
    memcpy(lengths, literals->lengths, LITERAL_CODES);
    memcpy(lengths + LITERAL_CODES, distances->lengths, DISTANCE_CODES);

    Huffman header = {{0}};
    DeflateCode runs[COUNT];
    int run_count = 0;
    for (int i = 0, run; i < COUNT; i += run) {
        for (run = 1; i + run < COUNT && lengths[i + run] == lengths[i];)
            run++;
        DeflateCode code = {lengths[i]};
        if (!lengths[i] && run >= 11) {
            run = min_int(run, 138);
            code = (DeflateCode){MANY_ZEROS, (uint16_t)(run - 11), 7};
        } else if (!lengths[i] && run >= 3) {
            code = (DeflateCode){FEW_ZEROS, (uint16_t)(run - 3), 3};
        } else if (i && lengths[i - 1] == lengths[i] && run >= 3) {
            run = min_int(run, 6);
            code = (DeflateCode){REPEAT_LAST, (uint16_t)(run - 3), 2};
        } else {
            run = 1;
        }
        header.counts[code.symbol]++;
        runs[run_count++] = code;
    }
    build_codes(&header, HEADER_CODES, 7);

    static const uint8_t order[HEADER_CODES] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                11, 4,  12, 3, 13, 2, 14, 1, 15};
    put_bits(writer, LITERAL_CODES - 257, 5);
    put_bits(writer, DISTANCE_CODES - 1, 5);
    put_bits(writer, HEADER_CODES - 4, 4);
    for (int i = 0; i < HEADER_CODES; i++)
        put_bits(writer, header.lengths[order[i]], 3);
    for (int i = 0; i < run_count; i++)
        put_code(writer, &header, runs[i]);
}

static void put_block(BitWriter *writer, const DeflateToken *tokens, int count, bool is_last) {
    Huffman literals = {.counts[END_OF_BLOCK] = 1}, distances = {{0}};
    for (int i = 0; i < count; i++) {
        literals.counts[tokens[i].first.symbol]++;
        distances.counts[tokens[i].distance.symbol] += tokens[i].first.symbol > END_OF_BLOCK;
    }
    build_codes(&literals, LITERAL_CODES, 15);
    build_codes(&distances, DISTANCE_CODES, 15);

    put_bits(writer, is_last, 1);
    put_bits(writer, 2, 2); // codes of its own
    put_header(writer, &literals, &distances);
    for (int i = 0; i < count; i++) {
        put_code(writer, &literals, tokens[i].first);
        if (tokens[i].first.symbol > END_OF_BLOCK)
            put_code(writer, &distances, tokens[i].distance);
    }
    put_code(writer, &literals, (DeflateCode){END_OF_BLOCK});
}

static size_t *chain_of(const HashChains *chains, size_t at) {
    return &chains->newest[load_u32(chains->input.data + at) * 2654435761u >> (32 - HASH_BITS)];
}

// The longest repeat at `at`, which never goes back between calls. Its length is 0 if none.
static Repeat find_match(HashChains *chains, size_t at) {
    Repeat best = {0};
    const size_t left = chains->input.size - at;
    if (left < SHORTEST_MATCH)
        return best;
    for (; chains->entered < at; chains->entered++) {
        size_t *chain = chain_of(chains, chains->entered);
        chains->previous[chains->entered % WINDOW] = *chain;
        *chain = chains->entered + 1;
    }

    const uint8_t *here = chains->input.data + at;
    const int most = left < LONGEST_MATCH ? (int)left : LONGEST_MATCH;
    size_t link = *chain_of(chains, at);
    for (int tries = 0; link && at - link < WINDOW && tries < CHAIN_LIMIT && best.length < most;
         tries++, link = chains->previous[(link - 1) % WINDOW]) {
        const uint8_t *there = chains->input.data + link - 1;
        if (there[best.length] != here[best.length])
            continue;
        int length = 0;
        while (length < most && there[length] == here[length])
            length++;
        if (length > best.length && length >= SHORTEST_MATCH)
            best = (Repeat){length, (int)(here - there)};
    }
    return best;
}

void deflate(Arena *scratch, Bytes input, Buffer *out) {
    HashChains chains = {input, NEW(scratch, size_t, 1 << HASH_BITS), NEW(scratch, size_t, WINDOW)};
    DeflateToken *tokens = NEW(scratch, DeflateToken, BLOCK_TOKENS);
    BitWriter writer = {out};
    int count = 0;

    Repeat match = find_match(&chains, 0);
    for (size_t at = 0; at < input.size;) {
        // A repeat is passed over if a longer one starts at the next byte.
        const Repeat next = find_match(&chains, at + 1);
        if (match.length && match.length >= next.length) {
            tokens[count++] = token_of_match(match);
            at += (size_t)match.length;
            match = find_match(&chains, at);
        } else {
            tokens[count++] = (DeflateToken){{input.data[at++]}};
            match = next;
        }
        if (count == BLOCK_TOKENS) {
            put_block(&writer, tokens, count, false);
            count = 0;
        }
    }
    put_block(&writer, tokens, count, true);
    put_bits(&writer, 0, 7);
}

// Writes what the filter fails to predict of a row, and returns the sum of its sizes. It gives
// up once that reaches `limit`.
static int filter_row(PngFilter filter, const uint8_t *row, const uint8_t *above, size_t size,
                      int limit, uint8_t *out) {
    enum { FLAT_BYTES = 64 };
    int total = 0;
    for (size_t i = 0; i < size && total < limit; i++) {
        // Every filter but the first predicts an even patch of colour exactly.
        if (i % FLAT_BYTES == 3 && i + FLAT_BYTES <= size && filter != FILTER_NONE &&
            !memcmp(row + i - 3, row + i, FLAT_BYTES) &&
            !memcmp(row + i - 3, above + i - 3, FLAT_BYTES + 3)) {
            memset(out + i, 0, FLAT_BYTES);
            i += FLAT_BYTES - 1;
            continue;
        }
        const int left = i < 3 ? 0 : row[i - 3], corner = i < 3 ? 0 : above[i - 3];
        out[i] = (uint8_t)(row[i] - png_predict(filter, left, above[i], corner));
        total += min_int(out[i], 256 - out[i]);
    }
    return total;
}

// Each row under the filter that leaves least, after a byte that names it.
static Bytes filter_rows(Arena *arena, Image image) {
    const size_t size = (size_t)image.width * 3;
    uint8_t *rows = arena_alloc(arena, (size_t)image.height, size + 1);
    uint8_t *trial = NEW(arena, uint8_t, size);
    const uint8_t *above = NEW(arena, uint8_t, size);
    for (int y = 0; y < image.height; y++) {
        const uint8_t *row = image.pixels + (size_t)y * image.stride;
        uint8_t *out = rows + (size_t)y * (size + 1);
        int least = INT32_MAX;
        // The likeliest winners go first, so that the others soon give up. Ties go to the lowest.
        static const PngFilter order[FILTERS] = {FILTER_UP, FILTER_PAETH, FILTER_LEFT, FILTER_MEAN,
                                                 FILTER_NONE};
        for (int i = 0; i < FILTERS; i++) {
            const PngFilter filter = order[i];
            const int limit = least + (filter < out[0]);
            const int total = filter_row(filter, row, above, size, limit, trial);
            if (total < limit) {
                least = total;
                out[0] = (uint8_t)filter;
                memcpy(out + 1, trial, size);
            }
        }
        above = row;
    }
    return (Bytes){rows, (size_t)image.height * (size + 1)};
}

static uint32_t adler32(Bytes bytes) {
    uint64_t low = 1, high = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        high += low += bytes.data[i];
        if (i % 65536 == 0) // often enough that neither overflows
            low %= 65521, high %= 65521;
    }
    return (uint32_t)(high % 65521 << 16 | low % 65521);
}

static void put_big_endian(Buffer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_u8(out, (uint8_t)(value >> shift));
}

static void put_chunk(Buffer *out, const char *type, Bytes body) {
    put_big_endian(out, (uint32_t)body.size);
    const size_t start = out->size;
    buffer_append(out, type, 4);
    buffer_append(out, body.data, body.size);
    put_big_endian(out, ~crc32_update(~0u, (Bytes){out->data + start, out->size - start}));
}

Bytes png_write(Arena *arena, Image image) {
    Buffer header = {.arena = arena}, stream = {.arena = arena}, file = {.arena = arena};
    put_big_endian(&header, (uint32_t)image.width);
    put_big_endian(&header, (uint32_t)image.height);
    buffer_append(&header, "\x08\x02\0\0\0", 5); // 8 bits, RGB, not interlaced

    Arena scratch = {0};
    const Bytes rows = filter_rows(&scratch, image);
    buffer_append(&stream, "\x78\x9c", 2); // zlib: deflate with a window of 32 KB
    deflate(&scratch, rows, &stream);
    put_big_endian(&stream, adler32(rows));
    arena_free(&scratch);

    buffer_append(&file, PNG_MAGIC, 8);
    put_chunk(&file, "IHDR", buffer_bytes(&header));
    put_chunk(&file, "IDAT", buffer_bytes(&stream));
    put_chunk(&file, "IEND", bytes_of_text(""));
    return buffer_bytes(&file);
}

void png_save(Log *log, const char *path, Image image) {
    Arena arena = {0};
    log_write_file(log, path, png_write(&arena, image));
    arena_free(&arena);
}
