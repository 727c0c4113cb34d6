// The text of -help, as options.h declares it.
#include "common/cli/options.h"

#include <string.h>

enum { PAGE_WIDTH = 100, HELP_COLUMN = 30, NARROW_PAGE = 60, NARROW_HELP_COLUMN = 6 };

// Two columns. Where the first is too long for its own, the second starts on the next line.
static void print_row(Arena *arena, FILE *out, const char *left, const char *right) {
    const int width = min_int(layout_width(PAGE_WIDTH), PAGE_WIDTH);
    const int column = width < NARROW_PAGE ? NARROW_HELP_COLUMN : HELP_COLUMN;
    if ((int)strlen(left) >= column) {
        fprintf(out, "%s\n", layout_wrap(arena, left, 4, width));
        left = "";
    }
    const char *row = text_print(arena, "%-*s%s", column, left, right);
    fprintf(out, "%s\n", layout_wrap(arena, row, column, width));
}

static void print_option(Arena *arena, FILE *out, const Option *option) {
    const Strings names = text_split(arena, option->name, "|");
    Buffer usage = {.arena = arena};
    for (int i = 0; i < names.count; i++)
        buffer_print(&usage, "%s-%s", i ? ", " : "  ", names.at[i]);
    if (option->arguments && *option->arguments)
        buffer_print(&usage, " %s", option->arguments);
    print_row(arena, out, buffer_text(&usage),
              option->initial ? text_print(arena, "%s (%s)", option->help, option->initial)
                              : option->help);
}

// Flags that do nothing here are only named; each explains itself when used.
static void print_names(Arena *arena, FILE *out, const Option *options, OptionKind kind,
                        const char *heading) {
    Buffer list = {.arena = arena};
    for (; options->kind != OPTION_END; options++) {
        const Strings names = text_split(arena, options->name, "|");
        for (int i = 0; i < names.count && options->kind == kind; i++)
            buffer_print(&list, "%s-%s", list.size ? " " : "", names.at[i]);
    }
    if (list.size)
        print_row(arena, out, heading, buffer_text(&list));
}

void options_print_help(Arena *arena, FILE *out, const OptionSection *const *sections) {
    for (; *sections; sections++) {
        const Option *const options = (*sections)->options;
        fprintf(out, "\n%s:\n", (*sections)->title);
        for (const Option *option = options; option->kind != OPTION_END; option++)
            if (option->kind < OPTION_NOTICE && option->help)
                print_option(arena, out, option);
        print_names(arena, out, options, OPTION_NOTICE, "  Accepted, with a notice:");
        print_names(arena, out, options, OPTION_REFUSED, "  Refused:");
    }
}
