/* The manual page's first sections, in roff, from the tables of commands and actions. */
#include "src/generate/generate.h"

#include "store/util/text.h"
#include "ui/core/actions.h"

#include <string.h>

/* Left alone, roff would set these as typographic marks, which cannot be pasted into a shell. */
static const char *roff_name(int32_t character)
{
    static const struct {
        int32_t character;
        const char *name;
    } NAMES[] = {{'\\', "\\e"},  {'-', "\\-"},   {'\'', "\\(aq"}, {'"', "\\(dq"},
                 {'~', "\\(ti"}, {'^', "\\(ha"}, {0x2026, "..."}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (NAMES[i].character == character)
            return NAMES[i].name;
    return NULL;
}

/* In one of the fonts R, B and I. What stands between backticks is bold. */
static void add_text(struct buf *out, char font, const char *text)
{
    bool in_code = false;
    buf_printf(out, "\\f%c", font);
    for (const char *end = text + strlen(text); text < end;) {
        int32_t character;
        text += text_decode(text, (size_t)(end - text), &character);
        if (character == '`')
            buf_printf(out, "\\f%c", (in_code = !in_code) ? 'B' : font);
        else if (roff_name(character))
            buf_puts(out, roff_name(character));
        else if (character < 0x80)
            buf_printf(out, character == '\n' ? "%c\\&" : character == '|' ? "%c\\:" : "%c", (char)character);
        else
            buf_printf(out, "\\[u%04X]", (unsigned)character);
    }
    buf_puts(out, font == 'R' ? "" : "\\fR");
}

static void add_sentence(struct buf *out, const char *text, const char *end)
{
    char *filled = agents_fill_in(text);
    add_text(out, 'R', filled);
    free(filled);
    buf_printf(out, "%s\n", end);
}

static void add_option_name(struct buf *out, const struct option_info *option)
{
    char *name = xformat("--%s", option->name);
    add_text(out, 'B', name);
    free(name);
}

static void add_label_rest(struct buf *out, const char *rest)
{
    if (rest) {
        buf_putc(out, ' ');
        add_text(out, 'I', rest);
    }
    buf_putc(out, '\n');
}

static void add_option(struct buf *out, const struct option_info *option)
{
    buf_puts(out, ".TP\n");
    add_option_name(out, option);
    add_label_rest(out, option->value);
    add_sentence(out, option->help, "");
}

static bool comes_with(unsigned flags, const struct option_info *option)
{
    struct option_list options = {0};
    command_options(&(struct command){.flags = flags}, &options);
    bool found = false;
    LIST_EACH (const struct option_info *const, each, options)
        found |= *each == option;
    LIST_RELEASE(options);
    return found;
}

static void add_shared_options(struct buf *out, unsigned flags, const char *introduction)
{
    struct option_list options = {0};
    command_options(&(struct command){.flags = flags}, &options);
    buf_printf(out, ".PP\n%s\n", introduction);
    LIST_EACH (const struct option_info *const, option, options)
        if (!flags || !comes_with(0, *option))
            add_option(out, *option);
    LIST_RELEASE(options);
}

static void add_command(struct buf *out, const struct command *command)
{
    buf_puts(out, ".TP\n");
    add_text(out, 'B', command->name);
    add_label_rest(out, command->operands);
    add_sentence(out, command->summary, ".");
    if (command->details)
        add_sentence(out, command->details, "");
    struct option_list options = {0};
    command_options(command, &options);
    size_t shared = 0;
    LIST_EACH (const struct option_info *const, option, options)
        if (comes_with(command->flags, *option) && !comes_with(0, *option)) {
            buf_puts(out, shared++ ? ", " : "Takes ");
            add_option_name(out, *option);
        }
    LIST_RELEASE(options);
    buf_puts(out, shared ? ".\n.RS\n" : ".RS\n");
    for (const struct option_info *option = command->options; option && option->name; option++)
        add_option(out, option);
    buf_puts(out, ".RE\n");
}

static void add_action(struct buf *out, const struct action_info *action)
{
    if (action->section)
        buf_printf(out, ".SS %s\n.PD 0\n", action->section);
    buf_puts(out, ".TP 16\n");
    add_text(out, 'B', action->keys);
    buf_putc(out, '\n');
    add_sentence(out, action->help, "");
    buf_putc(out, '(');
    add_text(out, 'I', action->name);
    buf_puts(out, ")\n");
    if (action + 1 == ACTIONS + ACTION_COUNT || action[1].section)
        buf_puts(out, ".PD\n");
}

void manual_add_table(struct buf *out)
{
    buf_puts(out, ".TH DAYBOOK 1 \"\" \"daybook " DAYBOOK_VERSION
                  "\" \"User Commands\"\n.nh\n.ad l\n"
                  ".SH NAME\ndaybook \\- browse and search what your coding agents did\n"
                  ".SH SYNOPSIS\n.B daybook\n.RI [ OPTIONS ]\n.br\n"
                  ".B daybook\n.IR COMMAND \" [\" OPTIONS \"] [\" ARGUMENTS ]\n.SH DESCRIPTION\n");
    add_sentence(out, command_table()[0]->details, "");
    buf_puts(out, ".SH OPTIONS\n");
    add_shared_options(out, 0, "Every command takes these:");
    add_shared_options(out, TAKES_FILTERS | PRINTS_JSON | PRINTS_CSV, "Many also take filters and formats:");
    buf_puts(out, ".SH COMMANDS\n");
    for (const struct command *const *command = command_table(); *command; command++)
        if (!((*command)->flags & UNLISTED))
            add_command(out, *command);
    buf_puts(out, ".SH KEYS\nThe name after each action is for the config's\n.B [keys]\nsection.\n");
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        add_action(out, &ACTIONS[action]);
}
