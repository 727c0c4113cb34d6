#include "common/cli/summary.h"
#include "tests/support/check.h"

#include <string.h>

static const char *wrapped(const char *line, int indent, int width) {
    return layout_wrap(test_arena(), line, indent, width);
}

TEST(lines_break_between_words) {
    CHECK_TEXT(wrapped("one two three four", 2, 9), "one two\n  three\n  four");
    CHECK_TEXT(wrapped("  a   table  row", 2, 16), "  a   table  row");
    CHECK_TEXT(wrapped("a-very-long-path.map: x", 2, 9), "a-very-long-path.map:\n  x");
}

TEST(colour_codes_take_no_room_and_a_letter_takes_one_column) {
    const char *line = "\033[1;31merror:\033[0m \303\251\303\251";
    CHECK_TEXT(wrapped(line, 2, 9), line);
    CHECK_HOLDS(wrapped(line, 2, 8), "\n");
}

TEST(the_bar_fits_any_window) {
    CHECK_TEXT(layout_bar(test_arena(), "flow", 0.5, 75, 33), "flow [#####-----]  50%  1:15 left");
    CHECK_TEXT(layout_bar(test_arena(), "flow", 0.5, 75, 24), "flow  50%  1:15 left");
    CHECK_TEXT(layout_bar(test_arena(), "flow", 0.5, 75, 15), "flow  50%");
    for (int width = 0; width < 120; width++)
        CHECK((int)strlen(layout_bar(test_arena(), "direct light", 1, 360000, width)) <= width);
}
