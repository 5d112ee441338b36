#include "src/help.h"

#include "src/output/output.h"
#include "store/util/text.h"

#include <string.h>

enum {
    HELP_WIDTH = 80,
    LABEL_WIDTH = 24
};

/* From column `indent`, where the cursor is, and back to it on each new line. */
static void print_wrapped(const char *help, int indent)
{
    char *filled = agents_fill_in(help);
    const char *text = filled, *line;
    size_t length;
    for (int margin = 0; text_next_line(&text, &line, &length);) {
        do {
            size_t fits = text_fit(line, length, HELP_WIDTH - indent, NULL), cut = fits;
            while (fits < length && cut > 0 && line[cut] != ' ')
                cut--;
            cut = cut ? cut : fits;
            print_styled(STYLE_PLAIN, "%*s%.*s\n", margin, "", (int)cut, line);
            cut += cut < length && line[cut] == ' ';
            line += cut;
            length -= cut;
            margin = indent;
        } while (length);
    }
    free(filled);
}

static void print_item(const char *prefix, const char *name, const char *rest, const char *help)
{
    char *label = xformat("  %s%s%s%s", prefix, name, rest ? " " : "", text_or(rest, ""));
    int width = text_width(label, strlen(label));
    print_styled(STYLE_STRONG, "%s", label);
    print_styled(STYLE_PLAIN, "%s%*s", width < LABEL_WIDTH ? "" : "\n",
                 width < LABEL_WIDTH ? LABEL_WIDTH - width : LABEL_WIDTH, "");
    print_wrapped(help, LABEL_WIDTH);
    free(label);
}

void help_print(const struct command *command)
{
    bool is_overview = command == command_table()[0];
    print_styled(STYLE_HEADING, "Usage: ");
    if (is_overview)
        print_text("daybook [OPTIONS]\n       daybook COMMAND [OPTIONS] [ARGUMENTS]\n\n");
    else
        print_styled(STYLE_PLAIN, "daybook %s [OPTIONS]%s%s\n\n", command->name, command->operands ? " " : "",
                     text_or(command->operands, ""));
    char *about = xformat("%s.%s%s", command->summary, command->details ? "\n\n" : "", text_or(command->details, ""));
    print_wrapped(about, 0);
    free(about);
    if (is_overview)
        print_styled(STYLE_HEADING, "\nCommands\n");
    for (const struct command *const *each = command_table() + 1; is_overview && *each; each++)
        if (!((*each)->flags & UNLISTED))
            print_item("", (*each)->name, (*each)->operands, (*each)->summary);
    print_styled(STYLE_HEADING, "\nOptions\n");
    struct option_list options = {0};
    command_options(command, &options);
    LIST_EACH (const struct option_info *const, option, options)
        print_item("--", (*option)->name, (*option)->value, (*option)->help);
    LIST_RELEASE(options);
    if (is_overview)
        print_text("\n`daybook COMMAND --help` tells more. Exit status: 0 done, 1 failed, 2 bad usage.\n");
}
