#include "tests/support/support.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <stdlib.h>
#include <string.h>

static const char *text_of(const char *kind, const char *source)
{
    const cJSON *row, *rows = daybook_json("setup", "--json");
    cJSON_ArrayForEach (row, rows)
        if (json_is(row, "kind", kind) && (!source || json_is(row, "source", source)))
            return json_text(row, "text");
    return NULL;
}

static void it_speaks_only_of_what_is_here_and_changes_nothing(void **state)
{
    (void)state;
    write_file(".claude/projects/a/one.jsonl", "");
    write_program("codex", "");
    const char *shown = daybook_ok("setup");
    assert_contains(shown, "claude mcp add --scope user daybook -- /");
    assert_contains(shown, "codex mcp add daybook -- /");
    assert_contains(shown, "~/.claude/settings.json");
    assert_lacks(shown, "Gemini");
    assert_lacks(shown, "tmux");
    assert_false(file_exists(home_path(".cache")));
    assert_false(file_exists(home_path(".local")));
    write_program("tmux", "");
    assert_contains(text_of("tmux", NULL), "daybook status --line)");
}

static void the_lines_work_wherever_the_program_is(void **state)
{
    (void)state;
    const char *odd = home_path("it's \"here\"/daybook");
    write_file("it's \"here\"/keep", "");
    const char *line = text_of("timer", NULL);
    const char *program = arena_strndup(test_arena(), text_after(line, "17 * * * * "),
                                        strlen(line) - strlen("17 * * * *  reindex >/dev/null"));
    succeed(run_program(NULL, NULL, ARGS("sh", "-c", format("cp %s \"$0\"", program), odd)));
    write_program("code", "printf %s \"$2\"");
    write_file(".cursor/keep", "");
    const cJSON *row, *rows = parse_json(succeed(run_program(NULL, NULL, ARGS(odd, "setup", "--json"))));
    struct buf commands = {0};
    cJSON_ArrayForEach (row, rows) {
        const char *text = json_text(row, "text");
        if (json_is(row, "source", "vscode"))
            buf_puts(&commands,
                     json_text(parse_json(succeed(run_program(NULL, NULL, ARGS("sh", "-c", text)))), "command"));
        if (json_is(row, "source", "cursor"))
            buf_puts(&commands, json_text(parse_json(format("{%s}", text)), "mcpServers.daybook.command"));
    }
    assert_string_equal(arena_take(test_arena(), &commands), format("%s%s", odd, odd));
}

static void the_timer_syncs_where_that_is_set_up_and_keeps_the_variables(void **state)
{
    (void)state;
    setenv("CODEX_HOME", "/srv/100%", 1);
    assert_contains(text_of("timer", NULL), "17 * * * * /usr/bin/env CODEX_HOME=/srv/100\\% /");
    assert_contains(text_of("timer", NULL), "daybook reindex >/dev/null");
    write_file("shared/keep", "");
    daybook_ok("sync", "init", home_path("shared"), "--device", "desk");
    write_program("systemctl", "");
    assert_contains(text_of("timer", NULL), "ExecStart=/usr/bin/env CODEX_HOME=/srv/100%% /");
    assert_contains(text_of("timer", NULL), "daybook sync");
}

static void it_names_each_file_where_it_was_moved_to(void **state)
{
    (void)state;
    write_file("cc/projects/a/one.jsonl", "");
    write_file(".local/share/opencode/keep", "");
    write_file("cursor/keep", "");
    write_program("systemctl", "");
    const char *shown = daybook_ok("setup");
    assert_contains(shown, "Add to ~/.config/opencode/opencode.json:");
    assert_contains(shown, "Add to ~/.config/systemd/user/daybook.timer:");
    assert_contains(shown, "  systemctl --user enable --now daybook.timer\n");

    setenv("CLAUDE_CONFIG_DIR", home_path("cc/"), 1);
    setenv("CURSOR_CONFIG_DIR", home_path("cursor"), 1);
    setenv("XDG_CONFIG_HOME", home_path("etc"), 1);
    shown = daybook_ok("setup");
    assert_contains(shown, "Add to ~/cc/settings.json:");
    assert_contains(shown, "Add to ~/.cursor/mcp.json:");
    assert_contains(shown, "Add to ~/etc/opencode/opencode.json:");
    assert_contains(shown, "Add to ~/etc/systemd/user/daybook.service:");
    assert_contains(shown, "Add to ~/etc/systemd/user/daybook.timer:");
    assert_contains(shown, format("enable --now %s\n", home_path("etc/systemd/user/daybook.timer")));

    write_program("claude", "");
    setenv("CLAUDE_CONFIG_DIR", "/srv/claude", 1);
    assert_contains(daybook_ok("setup"), "Add to /srv/claude/settings.json:");
}

static void it_names_the_tmux_config_that_is_in_use(void **state)
{
    (void)state;
    write_program("tmux", "");
    setenv("XDG_CONFIG_HOME", home_path("etc"), 1);
    assert_contains(daybook_ok("setup"), "Add to ~/.tmux.conf:");
    for (const char *const *file = ARGS(".config/tmux/tmux.conf", "etc/tmux/tmux.conf", ".tmux.conf"); *file; file++) {
        write_file(*file, "");
        assert_contains(daybook_ok("setup"), format("Add to ~/%s:", *file));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(it_speaks_only_of_what_is_here_and_changes_nothing),
        HOME_TEST(the_lines_work_wherever_the_program_is),
        HOME_TEST(the_timer_syncs_where_that_is_set_up_and_keeps_the_variables),
        HOME_TEST(it_names_each_file_where_it_was_moved_to),
        HOME_TEST(it_names_the_tmux_config_that_is_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
