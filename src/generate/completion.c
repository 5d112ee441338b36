/* The command table in each shell's terms.
 *
 * What may stand in a place is an "offer": words, separated by spaces. A word in small letters is offered as it is. The
 * templates look up FILE and FOLDER on the disk, and ID, REPOSITORY, BRANCH and DEVICE with `daybook complete`. */
#include "src/generate/generate.h"

#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

struct offered_option {
    const struct option_info *info;
    const char *offer; /* NULL for a flag */
};

struct offers {
    const struct command *command;
    const char *first, *later; /* operands */
    LIST(struct offered_option) options;
    struct arena arena;
};

static const char *option_offer(const struct command *command, const struct option_info *option, struct arena *arena)
{
    if (!option->value)
        return NULL;
    struct buf offer = {0};
    struct agent agent;
    if (strchr(option->value, '|'))
        for (const char *at = option->value; *at; at++)
            buf_putc(&offer, (char)(*at == '|' ? ' ' : *at));
    else if (text_equal(option->name, "agent"))
        for (size_t i = 0; agent_at(i, &agent); i++)
            buf_join(&offer, " ", agent.source);
    else if (text_equal(option->name, "repo"))
        buf_puts(&offer, "REPOSITORY");
    else if (text_equal(option->name, "branch"))
        buf_puts(&offer, "BRANCH");
    else if (text_equal(option->name, "device"))
        buf_puts(&offer, command->flags & TAKES_FILTERS ? "local DEVICE" : "DEVICE");
    else if (text_equal(option->value, "AGENT"))
        agents_join_startable(&offer, " ");
    else if (text_equal(option->value, "AGE"))
        buf_puts(&offer, "30d 90d 6mo 12mo");
    else if (text_equal(option->value, "TIME"))
        buf_puts(&offer,
                 "today yesterday monday tuesday wednesday thursday friday saturday sunday 24h 3d 1w 2w 1mo this-week "
                 "last-week this-month last-month");
    else if (text_is_one_of(option->value, NAMES("FILE", "ID")))
        buf_puts(&offer, option->value);
    return arena_take(arena, &offer);
}

/* Reads a usage line such as "[init FOLDER | off | ID…]". Where forms differ in what comes later, the first wins. */
static void offer_operands(struct offers *offers)
{
    struct buf first = {0};
    bool is_first = true;
    offers->later = "";
    for (const char *at = text_or(offers->command->operands, ""); *at;) {
        size_t length = 0;
        while (isalpha((unsigned char)at[length]))
            length++;
        if (!length) {
            is_first |= *at++ == '|';
            continue;
        }
        const char *word = arena_strndup(&offers->arena, at, length);
        at += length;
        bool is_known =
            islower((unsigned char)*word) || text_is_one_of(word, (const char *const[]){"FILE", "FOLDER", "ID", NULL});
        if (is_known && is_first)
            buf_join(&first, " ", word);
        if (is_known && (!is_first || text_starts_with(at, ELLIPSIS)))
            offers->later = text_or(offers->later, word);
        is_first = false;
    }
    offers->first = arena_take(&offers->arena, &first);
}

static void add_table(struct buf *out, void (*add_command)(struct buf *out, struct offers *offers))
{
    for (const struct command *const *command = command_table(); *command; command++) {
        if ((*command)->flags & UNLISTED)
            continue;
        struct offers offers = {.command = *command};
        offer_operands(&offers);
        struct option_list options = {0};
        command_options(*command, &options);
        LIST_EACH (const struct option_info *const, option, options)
            LIST_ADD(offers.options, (struct offered_option){*option, option_offer(*command, *option, &offers.arena)});
        add_command(out, &offers);
        LIST_RELEASE(options);
        LIST_RELEASE(offers.options);
        arena_release(&offers.arena);
    }
}

/* For use inside single quotes, with a backslash before each of `special`. */
static const char *escaped(struct offers *offers, const char *text, const char *special)
{
    struct buf out = {0};
    for (text = arena_adopt(&offers->arena, agents_fill_in(text)); *text; text++)
        if (*text == '\'')
            buf_puts(&out, "'\\''");
        else
            buf_printf(&out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    return arena_take(&offers->arena, &out);
}

static void add_bash_command(struct buf *out, struct offers *offers)
{
    const char *name = offers->command->name;
    buf_printf(out, "    commands+=' %s'\n    if [[ $1 == %s ]]; then\n", name, name);
    buf_printf(out, "        first='%s' later='%s'\n        options=(", offers->first, offers->later);
    LIST_EACH (const struct offered_option, option, offers->options)
        buf_printf(out, " '--%s%s%s'", option->info->name, option->offer ? "=" : "", text_or(option->offer, ""));
    buf_puts(out, " )\n    fi\n");
}

static void add_zsh_command(struct buf *out, struct offers *offers)
{
    const struct command *command = offers->command;
    buf_printf(out, "  names+=('%s:%s')\n  [[ $1 == %s ]] && specs=(\n", command->name,
               escaped(offers, command->summary, ""), command->name);
    LIST_EACH (const struct offered_option, option, offers->options) {
        buf_printf(out, "    '--%s%s[%s]", option->info->name, option->offer ? "=" : "",
                   escaped(offers, option->info->help, "[]\\"));
        if (option->offer)
            buf_printf(out, ":%s:{_daybook_offer %s}", option->info->name, option->offer);
        buf_puts(out, "'\n");
    }
    if (command->most_operands > 0)
        buf_printf(out, "    '1: :{_daybook_offer %s}'\n", offers->first);
    if (command->most_operands > 1)
        buf_printf(out, "    '*: :{_daybook_offer %s}'\n", offers->later);
    buf_puts(out, "  )\n");
}

static void add_fish_command(struct buf *out, struct offers *offers)
{
    const char *name = offers->command->name;
    buf_printf(out, "\ncomplete -c daybook -n __daybook_wants_command -a %s -d '%s'\n", name,
               escaped(offers, offers->command->summary, "\\"));
    if (*offers->first)
        buf_printf(out, "complete -c daybook -n '__daybook_in %s -eq 1' -k -a '(__daybook_offer %s)'\n", name,
                   offers->first);
    if (*offers->later)
        buf_printf(out, "complete -c daybook -n '__daybook_in %s -gt 1' -k -a '(__daybook_offer %s)'\n", name,
                   offers->later);
    LIST_EACH (const struct offered_option, option, offers->options) {
        buf_printf(out, "complete -c daybook -n '__daybook_in %s' -l %s -d '%s'", name, option->info->name,
                   escaped(offers, option->info->help, "\\"));
        if (option->offer)
            buf_printf(out, " -x -k -a '(__daybook_offer %s)'\nset -ga __daybook_with_value --%s", option->offer,
                       option->info->name);
        buf_putc(out, '\n');
    }
}

void completion_add_bash_table(struct buf *out)
{
    add_table(out, add_bash_command);
}

void completion_add_zsh_table(struct buf *out)
{
    add_table(out, add_zsh_command);
}

void completion_add_fish_table(struct buf *out)
{
    add_table(out, add_fish_command);
}
