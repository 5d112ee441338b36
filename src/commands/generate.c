#include "src/generate/generate.h"

#include "src/command.h"
#include "src/output/output.h"
#include "store/util/text.h"

#include <string.h>

#define MARKER "@TABLE@\n"

extern const char MANUAL_TXT[], COMPLETION_BASH_SH[], COMPLETION_ZSH_TXT[], COMPLETION_FISH_TXT[];

static const struct generated_file {
    const char *name, *template;
    void (*add_table)(struct buf *out);
} FILES[] = {
    {"man", MANUAL_TXT, manual_add_table},
    {"bash", COMPLETION_BASH_SH, completion_add_bash_table},
    {"zsh", COMPLETION_ZSH_TXT, completion_add_zsh_table},
    {"fish", COMPLETION_FISH_TXT, completion_add_fish_table},
};

static void print_file(const struct generated_file *file)
{
    const char *marker = strstr(file->template, MARKER);
    struct buf text = {0};
    buf_add(&text, file->template, (size_t)(marker - file->template));
    file->add_table(&text);
    char *rest = agents_fill_in(marker + strlen(MARKER));
    buf_puts(&text, rest);
    free(rest);
    print_raw(&text);
    buf_release(&text);
}

static bool run(struct invocation *invocation, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        if (text_equal(FILES[i].name, invocation->operands.items[0])) {
            print_file(&FILES[i]);
            return true;
        }
    return error_set(err, ERROR_USAGE, "generate takes %s", invocation->command->operands);
}

const struct command generate_command = {
    .name = "generate",
    .operands = "man|bash|zsh|fish",
    .summary = "Print the manual page or a shell's completions, for the build to install",
    .flags = UNLISTED,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
