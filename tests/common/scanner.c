// The tokeniser: comment marks, blanks, and the engines' reading of the entity lump.
#include "common/base/scanner.h"
#include "common/format/entities.h"
#include "tests/support/check.h"

static const char *words_of(const char *text, int syntax) {
    Buffer out = {.arena = test_arena()};
    Scanner in = scanner_of(bytes_of_text(text), syntax);
    while (scanner_skip_space(&in))
        buffer_print(&out, "%s|", scanner_word(test_arena(), &in, ""));
    return buffer_text(&out);
}

TEST(only_the_chosen_marks_start_a_comment) {
    const char *text = "a //b\n;c\n#d\n/*e\n*/ \"f //g\"";
    CHECK_TEXT(words_of(text, 0), "a|//b|;c|#d|/*e|*/|f //g|");
    CHECK_TEXT(words_of(text, SCAN_SLASH_COMMENTS), "a|;c|#d|/*e|*/|f //g|");
    CHECK_TEXT(words_of(text, SCAN_ALL_COMMENTS), "a|f //g|");
}

TEST(what_joined_files_leave_is_blank_except_in_quotes) {
    CHECK_TEXT(words_of("a\032\357\273\277b\302\240\"\032\"", 0), "a|b|\032|");
}

TEST(the_entity_lump_is_not_decoded) {
    Log log = {0};
    const Bytes lump = bytes_of_text("{\r\n\"a\" \"1\r\n\032\" // b\r\n\240c ;\302\240d}");
    const Entities entities = entities_read(test_arena(), &log, "m.bsp", lump);
    CHECK_EQUAL(entities.count, 1);
    CHECK_TEXT(entity_value(&entities.at[0], "a"), "1\r\n\032");
    CHECK_TEXT(entity_value(&entities.at[0], "\240c"), ";\302\240d");
}
