/* An agent is one folder and one row: nothing else names it, and all that lists agents follows from the row. */
#include "tests/support/support.h"

#include "store/record/agents.h"
#include "store/source/kit/source.h"
#include "store/util/file.h"
#include "store/util/text.h"

#include <string.h>

static void find_files(const char *folder, struct strings *paths)
{
    struct strings names = {0};
    assert_true(folder_list(source_path(folder), test_arena(), &names, NULL));
    LIST_EACH (const char *const, name, names) {
        const char *path = format("%s/%s", folder, *name);
        if (file_is_folder(source_path(path)))
            find_files(path, paths);
        else
            LIST_ADD(*paths, path);
    }
    LIST_RELEASE(names);
}

/* "store/source/codex/" for a file in an agent's folder, else NULL. */
static const char *agent_folder_of(const char *path)
{
    const char *below = text_after(path, "store/source/");
    const char *slash = below ? strchr(below, '/') : NULL;
    if (!slash || text_starts_with(below, "kit/"))
        return NULL;
    return format("%.*s", (int)(slash + 1 - path), path);
}

/* A name that is a word too, such as "cursor", counts only as a whole string of C or SQL. */
static bool spells_source(const char *line, const char *source)
{
    if (strstr(line, format("\"%s\"", source)) || strstr(line, format("'%s'", source)))
        return true;
    const char *quote = strchr(line, '"');
    return strchr(source, '-') && quote && strstr(quote, source);
}

static bool may_name_agents(const char *path)
{
    return text_equal(path, "store/record/agent_table.h") || text_starts_with(path, "src/demo/") ||
           agent_folder_of(path);
}

static void check_line(struct buf *faults, const char *path, const char *line)
{
    const char *header = text_after(line, "#include \""), *folder = agent_folder_of(text_or(header, ""));
    if (folder && !text_equal(folder, agent_folder_of(path)))
        buf_printf(faults, "%s includes from %s\n", path, folder);
    /* The command `daybook mcp` only happens to be spelt like a source. */
    if (may_name_agents(path) || strstr(line, ".name = \"mcp\""))
        return;
    for (int i = 0; i < AGENT_COUNT; i++) {
        const char *source = AGENT_TABLE[i]->source;
        bool is_protocol_word = text_starts_with(path, "src/mcp/") && text_equal(source, "cursor"); /* for paging */
        if (spells_source(line, source) && !is_protocol_word)
            buf_printf(faults, "%s names %s\n", path, source);
    }
}

static const char *faults_of(const char *path, const char *text)
{
    struct buf faults = {0};
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);)
        check_line(&faults, path, arena_strndup(test_arena(), line, length));
    return arena_take(test_arena(), &faults);
}

static void only_its_row_and_its_folder_know_an_agent(void **state)
{
    (void)state;
    struct strings paths = {0};
    find_files("src", &paths);
    find_files("ui", &paths);
    find_files("store", &paths);
    struct buf faults = {0};
    LIST_EACH (const char *const, path, paths)
        buf_puts(&faults, faults_of(*path, read_file(source_path(*path))));
    LIST_RELEASE(paths);
    assert_string_equal(arena_take(test_arena(), &faults), "");
}

static void a_stray_name_or_include_is_found(void **state)
{
    (void)state;
    assert_string_equal(faults_of("ui/a.c", "if (text_equal(source, \"codex\"))"), "ui/a.c names codex\n");
    assert_string_equal(faults_of("store/query/a.sql", "WHERE source = 'vscode'"), "store/query/a.sql names vscode\n");
    assert_string_equal(faults_of("src/a.c", "\"Only claude-code here\""), "src/a.c names claude-code\n");
    assert_string_equal(faults_of("store/source/kit/a.c", "\"codex\""), "store/source/kit/a.c names codex\n");
    assert_string_equal(faults_of("store/source/codex/a.c", "\"codex\""), "");
    const char *include = "#include \"store/source/codex/codex.h\"";
    assert_string_equal(faults_of("store/source/codex/a.c", include), "");
    assert_contains(faults_of("store/source/vscode/a.c", include), "includes from store/source/codex/");
    assert_contains(faults_of("store/source/kit/a.c", include), "includes from store/source/codex/");
}

static void each_row_is_whole_and_has_its_reader(void **state)
{
    (void)state;
    for (int i = 0; i < AGENT_COUNT; i++) {
        const struct agent *agent = AGENT_TABLE[i];
        assert_ptr_equal(SOURCES[i]->agent, agent);
        assert_int_equal(agent_index(agent->source), i);
        assert_non_null(agent->name);
        assert_in_range(strlen(agent->badge), 1, 8);
        assert_true(!agent->mcp_file == !agent->mcp_key);
        for (int earlier = 0; earlier < i; earlier++)
            assert_string_not_equal(AGENT_TABLE[earlier]->badge, agent->badge);
    }
}

static void help_completions_and_the_manual_page_list_every_agent(void **state)
{
    (void)state;
    const char *help = daybook_ok("sessions", "--help"), *page = daybook_ok("generate", "man");
    const char *completions = daybook_ok("generate", "bash");
    for (int i = 0; i < AGENT_COUNT; i++) {
        assert_contains(help, AGENT_TABLE[i]->source);
        assert_contains(completions, AGENT_TABLE[i]->source);
        assert_contains(page, text_or(AGENT_TABLE[i]->home_variable, ""));
    }
    assert_contains(daybook_ok("improve", "--help"), "CLAUDE.md");
    for (const char *const *kind = NAMES("man", "bash", "zsh", "fish"); *kind; kind++)
        assert_null(strstr(daybook_ok("generate", *kind), "{sources}"));
}

static void the_config_takes_every_agent(void **state)
{
    (void)state;
    for (int i = 0; i < AGENT_COUNT; i++) {
        const struct agent *agent = AGENT_TABLE[i];
        write_file(".config/daybook/config.ini", format("[colors]\n%s = red\n", agent->badge));
        if (!agent->logs_in_journal)
            append_file(".config/daybook/config.ini",
                        format("[history]\narchive = %s\n[sources]\n%s = ~/more\n", agent->source, agent->source));
        const char *report = daybook_ok("doctor");
        assert_contains(report, agent->logs_in_journal ? "" : home_path("more"));
    }
}

static void the_manual_describes_every_agent(void **state)
{
    (void)state;
    const char *manual = read_file(source_path("docs/sources.md"));
    for (int i = 0; i < AGENT_COUNT; i++) {
        assert_contains(manual, format("`%s`", AGENT_TABLE[i]->source));
        assert_contains(manual, text_or(AGENT_TABLE[i]->home_variable, ""));
    }
}

static void a_path_in_an_agents_home_is_its_own(void **state)
{
    (void)state;
    assert_true(agents_own_path("/home/ada/.claude/plans/a.md"));
    assert_true(agents_own_path("C:\\Users\\ada\\.codex\\a.md"));
    assert_false(agents_own_path("/home/ada/.claude.json"));
    assert_false(agents_own_path("/home/ada/my.claude/a.md"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(only_its_row_and_its_folder_know_an_agent),
        HOME_TEST(a_stray_name_or_include_is_found),
        HOME_TEST(each_row_is_whole_and_has_its_reader),
        HOME_TEST(help_completions_and_the_manual_page_list_every_agent),
        HOME_TEST(the_config_takes_every_agent),
        HOME_TEST(the_manual_describes_every_agent),
        HOME_TEST(a_path_in_an_agents_home_is_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
