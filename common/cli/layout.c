#include "common/cli/layout.h"

#include "common/sys/platform.h"

#include <string.h>

enum { LONGEST_BAR = 30, SHORTEST_BAR = 5 };

int layout_width(int otherwise) {
    const int window = platform_terminal_width();
    return window ? window - 1 : otherwise;
}

static int columns_of(const char *text, size_t length) {
    int columns = 0;
    bool in_code = false;
    for (size_t i = 0; i < length; i++) {
        const bool continues_letter = ((uint8_t)text[i] & 0xc0) == 0x80;
        in_code |= text[i] == '\033';
        columns += !in_code && !continues_letter;
        in_code &= text[i] != 'm';
    }
    return columns;
}

const char *layout_wrap(Arena *arena, const char *line, int indent, int width) {
    Buffer out = {.arena = arena};
    for (int column = 0; *line;) {
        const int gap = (int)strspn(line, " ");
        const char *word = line + gap;
        const size_t length = strcspn(word, " ");
        const int columns = columns_of(word, length);
        const bool breaks = column > indent && column + gap + columns > width;
        buffer_print(&out, "%s%*s%.*s", breaks ? "\n" : "", breaks ? indent : gap, "", (int)length,
                     word);
        column = (breaks ? indent : column + gap) + columns;
        line = word + length;
    }
    return buffer_text(&out);
}

const char *layout_bar(Arena *arena, const char *name, double fraction, int seconds_left,
                       int width) {
    const char *percent = text_print(arena, "%3d%%", (int)(100 * fraction));
    const char *time = text_print(arena, " %2d:%02d left", seconds_left / 60, seconds_left % 60);
    const int spare = width - (int)(strlen(name) + strlen(" ") + strlen(percent) + strlen(time));
    const int length = min_int(spare - (int)strlen("[] "), LONGEST_BAR);
    Buffer line = {.arena = arena};
    buffer_print(&line, "%s ", name);
    if (length >= SHORTEST_BAR) {
        buffer_u8(&line, '[');
        for (int i = 0; i < length; i++)
            buffer_u8(&line, i < (int)(fraction * length) ? '#' : '-');
        buffer_print(&line, "] ");
    }
    buffer_print(&line, "%s%s", percent, spare >= 0 ? time : "");
    return text_print(arena, "%.*s", width, buffer_text(&line));
}
