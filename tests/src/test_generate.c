/* The manual page, the completions and docs/commands.md, against the tables and in the real programs. */
#include "tests/support/support.h"

#include "src/command.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "tests/support/machine.h"
#include "ui/core/actions.h"

#include <string.h>

/* The next command that users are told of, or the table's end. */
static const struct command *const *listed(const struct command *const *from)
{
    while (*from && ((*from)->flags & UNLISTED))
        from++;
    return from;
}

/* Each shell's answer is one candidate to a line, between newlines. */
typedef const char *completer(const char *line);

static const char *in_bash(const char *line)
{
    const char *script =
        ". ./bash; read -ra COMP_WORDS <<<\"${0//=/ = }.\"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n"
        "_daybook daybook \"${COMP_WORDS[COMP_CWORD]%.}\"; printf '%s\\n' '' \"${COMPREPLY[@]}\"";
    return succeed(run_program(NULL, NULL, ARGS("bash", "-c", script, line)));
}

static const char *in_fish(const char *line)
{
    const char *script =
        "source fish; echo; complete -C $argv[1] | string replace -r '\\t.*' ''"
        " | string replace -r -- '^--[^=]*=' ''; true";
    return succeed(run_program(NULL, NULL, ARGS("fish", "--no-config", "-c", script, line)));
}

static void install(const char *shell)
{
    home_add_program(shell);
    write_file(shell, daybook_ok("generate", shell));
    write_program("daybook", format("exec '%s' \"$@\"", process_self()));
}

static void assert_has_options(const char *text, const struct command *command, const char *before, const char *after)
{
    struct option_list options = {0};
    command_options(command, &options);
    LIST_EACH (const struct option_info *const, option, options)
        assert_contains(text, format("%s--%s%s", before, (*option)->name, after));
    LIST_RELEASE(options);
}

static void assert_completes_the_table(completer *complete)
{
    const char *commands = complete("daybook ");
    for (const struct command *const *each = command_table(); *each; each++)
        check_contains(commands, format("\n%s\n", (*each)->name), !((*each)->flags & UNLISTED), __FILE__, __LINE__);
    for (const struct command *const *each = command_table(); *each; each = listed(each + 1)) {
        assert_has_options(complete(format("daybook %s --", (*each)->name)), *each, "\n", "\n");
    }
    assert_string_equal(complete("daybook --repo cost --demo stan"), "\nstandup\n");
    assert_string_equal(complete("daybook help stan"), "\nstandup\n");
    assert_string_equal(complete("daybook cost --by wee"), "\nweek\n");
    assert_string_equal(complete("daybook cost --by=wee"), "\nweek\n");
    assert_string_equal(complete("daybook tips --agent cl"), "\nclaude-code\n");
    assert_string_equal(complete("daybook handoff last --to cod"), "\ncodex\n");
    assert_lacks(complete("daybook handoff last --to "), "vscode");
    assert_string_equal(complete("daybook prune --older-than 9"), "\n90d\n");
    assert_string_equal(complete("daybook hook un"), "\nuninstall\n");
    assert_lacks(complete("daybook show --"), "--repo");
    write_file("my notes.jsonl", "");
    assert_string_equal(complete("daybook import a.jsonl my"), "\nmy notes.jsonl\n");
}

static void add_session(const char *id, const char *branch)
{
    write_file(format(".claude/projects/p/%s.jsonl", id),
               quoted(format("{'type':'user','uuid':'u-%s','sessionId':'%s','gitBranch':'%s','timestamp':'" TEST_NOW
                             "','message':{'role':'user','content':'Hello'}}\n",
                             id, id, branch)));
}

static void assert_completes_history(const char *shell, completer *complete)
{
    add_session("abc-1", "fix/retry");
    add_session("def-2", "fix/a;b");
    refresh();
    assert_string_equal(complete("daybook show ab"), "\nabc-1\n");
    assert_string_equal(complete("daybook star abc-1 --remove de"), "\ndef-2\n");
    assert_string_equal(complete("daybook tag abc-1 de"), "\n");
    assert_string_equal(complete("daybook cost --branch fi"), "\nfix/retry\n");
    assert_string_equal(complete("daybook doctor --sample ab"), "\nabc-1\n");

    write_file("shared/keep", "");
    const char *shared = home_path("shared");
    daybook_ok("sync", "init", shared, "--device", "laptop");
    daybook_ok("sync");
    home_switch("desk");
    install(shell);
    daybook_ok("sync", "init", shared, "--device", "desk");
    daybook_ok("sync");
    refresh();
    assert_string_equal(complete("daybook cost --device la"), "\nlaptop\n");
    assert_string_equal(complete("daybook cost --device loc"), "\nlocal\n");
    assert_string_equal(complete("daybook sync --delete --device l"), "\nlaptop\n");
}

static void help_lists_the_agents_that_take_a_handoff(void **state)
{
    (void)state;
    const char *help = daybook_ok("handoff", "--help");
    for (int i = 0; i < AGENT_COUNT; i++)
        if (AGENT_TABLE[i]->start_command)
            assert_contains(help, AGENT_TABLE[i]->badge);
    assert_lacks(help, "vscode");
}

static void bash_completes(void **state)
{
    (void)state;
    install("bash");
    assert_completes_the_table(in_bash);
    assert_completes_history("bash", in_bash);
}

static void fish_completes(void **state)
{
    (void)state;
    install("fish");
    assert_completes_the_table(in_fish);
    assert_completes_history("fish", in_fish);
}

/* zsh completes only on a terminal, so this reads what the script hands to _arguments. */
static void zsh_is_given_every_command_and_option(void **state)
{
    (void)state;
    install("zsh");
    assert_true(text_starts_with(read_file("zsh"), "#compdef daybook\n"));
    const char *script = "_arguments() { :; }; . ./zsh; _daybook_describe $0; print -rl -- '' $names $specs";
    for (const struct command *const *each = command_table(); *each; each = listed(each + 1)) {
        const char *given = succeed(run_program(NULL, NULL, ARGS("zsh", "-fc", script, (*each)->name)));
        assert_contains(given, format("\n%s:%s\n", (*each)->name, (*each)->summary));
        assert_has_options(given, *each, "\n", "");
    }
}

static void the_manual_has_every_command_option_and_key(void **state)
{
    (void)state;
    home_add_program("groff");
    home_add_program("troff");
    home_add_program("grotty");
    const char *page = daybook_ok("generate", "man");
    assert_string_equal(run_program(NULL, page, ARGS("groff", "-man", "-Tutf8", "-ww", "-z")).errors, "");
    const char *text =
        succeed(run_program(NULL, page, ARGS("groff", "-man", "-Tascii", "-P-cbou", "-rLL=900n", "-rIN=7n")));
    for (const struct command *const *each = command_table(); *each; each = listed(each + 1)) {
        const char *entry = strstr(text, format("\n       %s ", (*each)->name));
        assert_true(entry || strstr(text, format("\n       %s\n", (*each)->name)));
        assert_contains(text, (*each)->summary);
        assert_has_options(text, *each, "       ", "");
    }
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        assert_contains(
            text, format("\n       %-15s %s (%s)\n", ACTIONS[action].keys, ACTIONS[action].help, ACTIONS[action].name));
    assert_lacks(text, "sql-child");
}

/* The first row of a table that has the command in its first cell. */
static const char *row_of(const char *page, const char *name)
{
    const char *line;
    size_t length;
    while (text_next_line(&page, &line, &length)) {
        const char *cell = *line == '|' ? format("%.*s", (int)strcspn(line + 1, "|"), line + 1) : "";
        if (strstr(cell, format("`%s`", name)) || strstr(cell, format("`%s ", name)))
            return format("%.*s", (int)length, line);
    }
    fail_msg("docs/commands.md has no row for %s", name);
    return "";
}

static void the_reference_has_every_command_and_option(void **state)
{
    (void)state;
    const char *page = read_file(source_path("docs/commands.md"));
    for (const struct command *const *each = command_table(); *each; each = listed(each + 1)) {
        const char *row = row_of(page, (*each)->name);
        unsigned flags = (*each)->flags;
        for (const struct option_info *option = (*each)->options; option && option->name; option++)
            assert_contains(row, format("`--%s", option->name));
        assert_has_options(page, *each, "`", "");
        const char *marks = format("|%s%s%s |", flags & TAKES_FILTERS ? " F" : "", flags & PRINTS_JSON ? " J" : "",
                                   flags & PRINTS_CSV ? " C" : "");
        if (!text_ends_with(row, marks))
            fail_msg("this should end in %s: %s", marks, row);
        if (flags & PRINTS_JSON)
            row_of(strstr(page, "## JSON fields"), (*each)->name);
    }
}

static void assert_names_fields(const char *documented, const cJSON *value)
{
    for (const cJSON *member = value->child; member; member = member->next) {
        if (member->string)
            assert_contains(documented, format("`%s`", member->string));
        assert_names_fields(documented, member);
    }
}

static void the_reference_has_the_fields_that_are_printed(void **state)
{
    (void)state;
    const char *fields = strstr(read_file(source_path("docs/commands.md")), "## JSON fields");
    home_add_sample("claude-code");
    const char *id = sql("SELECT session_id FROM session_refs LIMIT 1");
    daybook_ok("tag", id, "kept");
    const char *const *const calls[] = {ARGS("sessions"), ARGS("search", "a"),   ARGS("show", id), ARGS("standup"),
                                        ARGS("cost"),     ARGS("cost", id),      ARGS("tags"),     ARGS("reindex"),
                                        ARGS("doctor"),   ARGS("tips", "--demo")};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const cJSON *rows = daybook_json(calls[i][0], "--json", calls[i][1]);
        const char *row = row_of(fields, calls[i][0]);
        assert_non_null(rows->child);
        assert_names_fields(format("%s%s", row, strstr(row, "Those of `sessions`") ? row_of(fields, "sessions") : ""),
                            rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(bash_completes),
        HOME_TEST(fish_completes),
        HOME_TEST(zsh_is_given_every_command_and_option),
        HOME_TEST(help_lists_the_agents_that_take_a_handoff),
        HOME_TEST(the_manual_has_every_command_option_and_key),
        HOME_TEST(the_reference_has_every_command_and_option),
        HOME_TEST(the_reference_has_the_fields_that_are_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
