// The text of -help, as options.h declares it.
#include "common/cli/options.h"

#include <string.h>

enum { HELP_COLUMN = 30, PAGE_WIDTH = 100 };

// Prints words from `column` on, continuing long lines at `indent`.
static void print_wrapped(FILE *out, Strings words, int column, int indent) {
    for (int i = 0; i < words.count; i++) {
        if (column + 1 + (int)strlen(words.at[i]) > PAGE_WIDTH || (!i && column >= indent)) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%s", max_int(indent - column, 1), "", words.at[i]);
    }
    fputc('\n', out);
}

static void print_option(Arena *arena, FILE *out, const Option *option) {
    const Strings names = text_split(arena, option->name, "|");
    int column = 0;
    for (int i = 0; i < names.count; i++)
        column += fprintf(out, "%s-%s", i ? ", " : "  ", names.at[i]);
    if (option->arguments && *option->arguments)
        column += fprintf(out, " %s", option->arguments);
    print_wrapped(out, text_split(arena, option->help, " "), column, HELP_COLUMN);
}

// Flags that do nothing here are only named; each explains itself when used.
static void print_names(Arena *arena, FILE *out, const Option *options, OptionKind kind,
                        const char *heading) {
    Strings words = {0};
    for (; options->kind != OPTION_END; options++) {
        const Strings names = text_split(arena, options->name, "|");
        for (int i = 0; i < names.count && options->kind == kind; i++)
            ARRAY_PUSH(arena, &words, text_print(arena, "-%s", names.at[i]));
    }
    if (words.count)
        print_wrapped(out, words, fprintf(out, "  %s", heading), HELP_COLUMN);
}

void options_print_help(Arena *arena, FILE *out, const OptionSection *const *sections) {
    for (; *sections; sections++) {
        const Option *const options = (*sections)->options;
        fprintf(out, "\n%s:\n", (*sections)->title);
        for (const Option *option = options; option->kind != OPTION_END; option++)
            if (option->kind < OPTION_NOTICE)
                print_option(arena, out, option);
        print_names(arena, out, options, OPTION_NOTICE, "Accepted, with a notice:");
        print_names(arena, out, options, OPTION_REFUSED, "Refused:");
    }
}
