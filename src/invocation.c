#include "src/invocation.h"

#include "src/output/output.h"
#include "src/report_command.h"
#include "src/suggestion.h"
#include "store/ops/filters.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <getopt.h>
#include <string.h>

static const struct option_info LIMIT_OPTION[] = {{"limit", "N", "Only the first N"}, {0}};
static const struct option_info JSON_OPTION[] = {{"json", NULL, "Print a JSON array of objects"}, {0}};
static const struct option_info CSV_OPTION[] = {{"csv", NULL, "Print CSV"}, {0}};
static const struct option_info COMMON_OPTIONS[] = {
    {"no-refresh", NULL, "Use the index as it is"},
    {"offline", NULL, "Never ask gh for the state of pull requests"},
    {"demo", NULL, "Use a made-up history and leave yours alone"},
    {"help", NULL, "Show this help"},
    {"version", NULL, "Show the version"},
    {0},
};

static const struct option_info *filter_options(void)
{
    static const struct option_info *options;
    static struct arena arena;
    if (!options)
        options = options_of_parameters(FILTER_PARAMETERS, &arena);
    return options;
}

void command_options(const struct command *command, struct option_list *out)
{
    const struct option_info *lists[] = {command->options,
                                         command->flags & TAKES_FILTERS ? filter_options() : NULL,
                                         command->flags & TAKES_LIMIT ? LIMIT_OPTION : NULL,
                                         command->flags & PRINTS_JSON ? JSON_OPTION : NULL,
                                         command->flags & PRINTS_CSV ? CSV_OPTION : NULL,
                                         COMMON_OPTIONS};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct option_info *option = lists[i]; option && option->name; option++) {
            bool overridden = false;
            LIST_EACH (const struct option_info *const, earlier, *out)
                overridden |= text_equal((*earlier)->name, option->name);
            if (!overridden)
                LIST_ADD(*out, option);
        }
}

static PRINTF_LIKE(3, 4) bool usage_error(const struct command *command, struct error *err, const char *format, ...)
{
    struct buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    bool named = command != command_table()[0];
    error_set(err, ERROR_USAGE, "%s (see `daybook %s%s--help`)", buf_text(&cause), named ? command->name : "",
              named ? " " : "");
    buf_release(&cause);
    return false;
}

/* Options may come before the command's name, so their values have to be stepped over. */
static int find_command_word(int argc, char **argv)
{
    struct option_list options = {0};
    command_options(command_table()[0], &options);
    int at = 1;
    for (; at < argc && argv[at][0] == '-' && strcmp(argv[at], "--") != 0; at++)
        LIST_EACH (const struct option_info *const, option, options)
            if ((*option)->value && text_equal(text_after(argv[at], "--"), (*option)->name)) {
                at++;
                break;
            }
    LIST_RELEASE(options);
    return at < argc ? at : 0;
}

static const struct command *command_named(const char *name)
{
    for (const struct command *const *command = command_table(); *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static bool unknown_command(const char *typed, struct error *err)
{
    struct strings names = {0};
    for (const struct command *const *command = command_table(); *command; command++)
        if (!((*command)->flags & UNLISTED))
            LIST_ADD(names, (*command)->name);
    LIST_ADD(names, "help");
    const char *meant = suggest_word(typed, &names);
    LIST_RELEASE(names);
    if (meant)
        return error_set(err, ERROR_USAGE, "unknown command '%s'; did you mean '%s'?", typed, meant);
    return usage_error(command_table()[0], err, "unknown command '%s'", typed);
}

static bool unknown_option(struct invocation *invocation, const struct option_list *options, const char *word,
                           struct error *err)
{
    struct strings names = {0};
    LIST_EACH (const struct option_info *const, option, *options)
        LIST_ADD(names, (*option)->name);
    const char *typed = arena_strndup(&invocation->arena, word + 2, strcspn(word + 2, "="));
    const char *meant = suggest_word(typed, &names);
    LIST_RELEASE(names);
    if (meant && !text_equal(meant, typed))
        return error_set(err, ERROR_USAGE, "unknown option %s; did you mean --%s?", word, meant);
    return usage_error(invocation->command, err, "unknown option %s", word);
}

static bool is_a_choice(const char *choices, const char *value)
{
    for (size_t length; *choices; choices += length + (choices[length] == '|'))
        if ((length = strcspn(choices, "|")) == strlen(value) && strncmp(choices, value, length) == 0)
            return true;
    return false;
}

static bool take_option(struct invocation *invocation, const struct option_info *option, const char *value,
                        struct error *err)
{
    if (option->value && strchr(option->value, '|') && !is_a_choice(option->value, value))
        return usage_error(invocation->command, err, "--%s takes %s, not '%s'", option->name, option->value, value);
    LIST_ADD(invocation->options, (struct given_option){option->name, value});
    return true;
}

/* No command has short options, so `-word` is an operand: a search's exclusion, or an id that starts with a dash.
 * So is a query that opens with a `-- comment`. */
static bool is_option(const char *word)
{
    return text_starts_with(word, "--") && strcspn(word, "=") <= strcspn(word, " \t\r\n");
}

static bool take_arguments(struct invocation *invocation, int argc, char **argv, int command_word, struct error *err)
{
    struct option_list infos = {0};
    command_options(invocation->command, &infos);
    struct option *options = arena_alloc(&invocation->arena, (infos.count + 1) * sizeof *options);
    for (size_t i = 0; i < infos.count; i++)
        options[i] = (struct option){infos.items[i]->name, infos.items[i]->value ? required_argument : no_argument,
                                     NULL, 256 + (int)i};
    bool ok = true, only_operands = false;
    for (opterr = 0; ok && optind < argc;) {
        const char *word = argv[optind];
        if (optind == command_word || (!only_operands && (only_operands = strcmp(word, "--") == 0))) {
            optind++;
        } else if (!only_operands && strcmp(word, "-h") == 0) {
            LIST_ADD(invocation->options, (struct given_option){"help", ""});
            optind++;
        } else if (only_operands || !is_option(word)) {
            LIST_ADD(invocation->operands, argv[optind++]);
        } else {
            int code = getopt_long(argc, argv, "+:", options, NULL);
            if (code >= 256)
                ok = take_option(invocation, infos.items[code - 256], text_or(optarg, ""), err);
            else if (code == ':')
                ok = usage_error(invocation->command, err, "%s needs a value", word);
            else
                ok = unknown_option(invocation, &infos, word, err);
        }
    }
    LIST_RELEASE(infos);
    return ok;
}

static const char *filter_value(const void *invocation, const char *name)
{
    return invocation_option(invocation, name);
}

static bool take_limit(struct invocation *invocation, struct error *err)
{
    const char *value = invocation_option(invocation, "limit");
    int64_t limit;
    invocation->limit = SIZE_MAX;
    if (!value || !(invocation->command->flags & TAKES_LIMIT))
        return true;
    if (!count_parse("limit", value, &limit, err))
        return false;
    invocation->limit = (size_t)limit;
    return true;
}

static void warn_of_minutes(struct invocation *invocation, const struct filter_words *words)
{
    struct short_text hint = filter_hint(words, invocation_text(invocation, 0));
    if (!*hint.text)
        hint = time_bound_hint(invocation_option(invocation, "older-than"));
    if (*hint.text)
        print_warning("%s", hint.text);
}

static bool interpret(struct invocation *invocation, struct error *err)
{
    const struct command *command = invocation->command;
    struct filter *filter = &invocation->filter;
    int operands = (int)invocation->operands.count;
    if (operands < command->fewest_operands)
        return usage_error(command, err, "%s needs %s", command->name, text_or(command->operands, "more"));
    if (operands > command->most_operands)
        return usage_error(command, err, "unexpected '%s'", invocation->operands.items[command->most_operands]);
    bool json = invocation_option(invocation, "json"), csv = invocation_option(invocation, "csv");
    if (json && csv)
        return usage_error(command, err, "--json and --csv exclude each other");
    invocation->format = json ? FORMAT_JSON : csv ? FORMAT_CSV : FORMAT_TEXT;
    filter->all = invocation_option(invocation, "all");
    if (!take_limit(invocation, err))
        return false;
    if (!(command->flags & TAKES_FILTERS))
        return true;
    struct filter_words words = {.value_of = filter_value, .context = invocation, .prefix = "--"};
    warn_of_minutes(invocation, &words);
    return filter_parse(&words, time_now(), filter, err);
}

bool invocation_parse(struct invocation *invocation, int argc, char **argv, struct error *err)
{
    int word = find_command_word(argc, argv);
    if (word && strcmp(argv[word], "help") == 0) {
        invocation->command = word + 1 < argc ? command_named(argv[++word]) : command_table()[0];
        LIST_ADD(invocation->options, (struct given_option){"help", ""});
        return invocation->command || unknown_command(argv[word], err);
    }
    invocation->command = word ? command_named(argv[word]) : command_table()[0];
    if (!invocation->command)
        return unknown_command(argv[word], err);
    return take_arguments(invocation, argc, argv, word, err) &&
           (invocation_option(invocation, "help") || invocation_option(invocation, "version") ||
            interpret(invocation, err));
}

const char *invocation_option(const struct invocation *invocation, const char *name)
{
    for (size_t i = invocation->options.count; i-- > 0;)
        if (text_equal(invocation->options.items[i].name, name))
            return invocation->options.items[i].value;
    return NULL;
}

bool count_parse(const char *option, const char *value, int64_t *out, struct error *err)
{
    if (text_to_int(value, out) && *out >= 1 && *out <= PARAMETER_MOST_COUNT)
        return true;
    return error_set(err, ERROR_USAGE, "--%s takes a whole number from 1, not '%s'", option, value);
}

const char *invocation_text(struct invocation *invocation, size_t first)
{
    struct buf text = {0};
    for (size_t i = first; i < invocation->operands.count; i++)
        buf_join(&text, " ", invocation->operands.items[i]);
    return arena_take(&invocation->arena, &text);
}

void invocation_release(struct invocation *invocation)
{
    query_close(invocation->query);
    settings_release(&invocation->settings);
    LIST_RELEASE(invocation->operands);
    LIST_RELEASE(invocation->options);
    arena_release(&invocation->arena);
}
