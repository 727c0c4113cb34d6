// Text encodings and line ends, as text.h declares them.
#include "common/base/text.h"

#include "common/sys/file.h"

#include <string.h>

int utf8_decode(const char *text, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t lead = (uint8_t)text[0];
    const int length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (!length || lead >= 0xf8)
        return 0;
    *code = length == 1 ? lead : lead & (0x7f >> length);
    for (int i = 1; i < length; i++) {
        if (((uint8_t)text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | ((uint8_t)text[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static void append_utf8(Buffer *out, uint32_t code) {
    const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_u8(out, (uint8_t)(tail ? 0xff80 >> tail | code >> 6 * tail : code));
    for (int i = tail - 1; i >= 0; i--)
        buffer_u8(out, (uint8_t)(0x80 | ((code >> 6 * i) & 0x3f)));
}

// `high` is where a unit keeps its high byte.
static Bytes from_utf16(Arena *arena, Bytes file, int high) {
    Buffer out = {.arena = arena};
    uint32_t lead = 0;
    for (size_t i = 0; i + 1 < file.size; i += 2) {
        const uint32_t unit = (uint32_t)file.data[i + high] << 8 | file.data[i + !high];
        if (unit >> 10 == 0xdc00 >> 10 && lead)
            append_utf8(&out, 0x10000 + ((lead & 0x3ff) << 10 | (unit & 0x3ff)));
        else if (unit >> 10 != 0xd800 >> 10)
            append_utf8(&out, unit);
        lead = unit >> 10 == 0xd800 >> 10 ? unit : 0;
    }
    return buffer_bytes(&out);
}

// By its mark, or lacking one by a start of ASCII with every second byte zero.
static bool is_utf16(Bytes file, int high) {
    if (bytes_start_with(file, high ? "\xff\xfe" : "\xfe\xff"))
        return true;
    for (size_t i = 0; i < 16; i += 2)
        if (i + 1 >= file.size || file.data[i + high] || !file.data[i + !high])
            return false;
    return true;
}

static Bytes with_plain_line_ends(Arena *arena, Bytes file) {
    if (file.data && !file.data[file.size] && !memchr(file.data, '\r', file.size))
        return file;
    uint8_t *const text = NEW_RAW(arena, uint8_t, file.size + 1);
    size_t length = 0;
    for (size_t at = 0; at < file.size;) {
        const uint8_t *const end = memchr(file.data + at, '\r', file.size - at);
        const size_t run = end ? (size_t)(end - file.data) - at : file.size - at;
        memcpy(text + length, file.data + at, run);
        length += run;
        at += run;
        if (!end)
            break;
        // A file converted twice has \r\r\n.
        const size_t doubled = at + 2 < file.size && end[1] == '\r' && end[2] == '\n';
        at += 1 + doubled;
        if (at == file.size || file.data[at] != '\n')
            text[length++] = '\n';
    }
    text[length] = 0;
    return (Bytes){text, length};
}

const char *text_read(Arena *arena, const char *path, Bytes *text) {
    Bytes file;
    const char *failure = file_read(arena, path, &file);
    if (is_utf16(file, 1) || is_utf16(file, 0))
        file = from_utf16(arena, file, is_utf16(file, 1));
    while (bytes_start_with(file, "\xef\xbb\xbf"))
        file = bytes_slice(file, 3, file.size - 3);
    size_t unpadded = file.size;
    while (unpadded && !file.data[unpadded - 1])
        unpadded--;
    if (unpadded) // a file of zeros alone is damaged, not padded
        file.size = unpadded;
    if (file.size && file.data[file.size - 1] == 0x1a) // DOS's end-of-file mark
        file.size--;
    *text = with_plain_line_ends(arena, file);
    return failure;
}
