#include "common/base/text.h"

#include <string.h>

bool text_alike(const char *a, const char *b) {
    for (; *a == *b || char_lower(*a) == char_lower(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

bool text_starts_alike(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix && char_lower(*text) != char_lower(*prefix))
            return false;
    return true;
}

bool text_ends_alike(const char *text, const char *suffix) {
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && text_starts_alike(text + length - tail, suffix);
}

bool text_holds_alike(const char *text, const char *part) {
    while (!text_starts_alike(text, part))
        if (!*text++)
            return false;
    return true;
}

char *text_copy_n(Arena *arena, const char *text, size_t length) {
    char *copy = NEW_RAW(arena, char, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *text_copy(Arena *arena, const char *text) {
    return text_copy_n(arena, text, strlen(text));
}

char *text_lower(Arena *arena, const char *text) {
    char *copy = text_copy(arena, text);
    for (char *c = copy; *c; c++)
        *c = char_lower(*c);
    return copy;
}

char *text_print(Arena *arena, const char *format, ...) {
    Buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprint(&buffer, format, arguments);
    va_end(arguments);
    return (char *)buffer.data;
}

char *text_counted(Arena *arena, int count, const char *one, const char *many) {
    return text_print(arena, "%d %s", count, count == 1 ? one : many);
}

Strings text_split(Arena *arena, const char *text, const char *separators) {
    Strings pieces = {0};
    while (*text) {
        const char *start = text, *end = text + strcspn(text, separators);
        text = *end ? end + 1 : end;
        while (start < end && char_is_space(*start))
            start++;
        while (start < end && char_is_space(end[-1]))
            end--;
        if (start < end)
            ARRAY_PUSH(arena, &pieces, text_copy_n(arena, start, (size_t)(end - start)));
    }
    return pieces;
}

int text_distance(const char *a, const char *b) {
    const int rows = (int)strlen(a) + 1, columns = (int)strlen(b) + 1;
    Arena arena = {0};
    int *cost = arena_alloc(&arena, (size_t)rows, (size_t)columns * sizeof *cost);
    for (int i = 0; i < rows; i++) {
        for (int k = 0; k < columns; k++) {
            int *here = &cost[i * columns + k];
            if (!i || !k) {
                *here = i + k;
                continue;
            }
            const char p = char_lower(a[i - 1]), q = char_lower(b[k - 1]);
            *here = min_int(min_int(here[-1], here[-columns]) + 1, here[-columns - 1] + (p != q));
            if (i > 1 && k > 1 && p == char_lower(b[k - 2]) && q == char_lower(a[i - 2]))
                *here = min_int(*here, here[-2 * columns - 2] + 1);
        }
    }
    const int distance = cost[rows * columns - 1];
    arena_free(&arena);
    return distance;
}
