/* What a person typed besides prompts, and what a session changed besides its edits, wherever a session is shown. */
#include "tests/support/agent_logs.h"

#include <string.h>

static int line_number;

static void add(const char *id, const char *members)
{
    line_number++;
    append_file(format(".claude/projects/-app/%s.jsonl", id),
                quoted(format("{%s,'uuid':'u%d','timestamp':'2026-12-25T09:%02d:00Z','cwd':'%s'}\n", members,
                              line_number, line_number, home_path("app"))));
}

static void prompt(const char *id, const char *text)
{
    add(id, format("'type':'user','message':{'content':'%s'}", text));
}

static void tool(const char *id, const char *name, const char *input, const char *result)
{
    int call = line_number;
    add(id, format("'type':'assistant','message':{'content':[{'type':'tool_use','id':'t%d','name':'%s','input':{%s}}]}",
                   call, name, input));
    add(id,
        format("'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'t%d',%s}]}", call, result));
}

static void begin(void)
{
    line_number = 0;
    write_file("app/kept.c", "1\n");
    write_file("app/old.c", "1\n");
    git_ok("app", "init", "-q");
    git_ok("app", "add", ".");
    git_ok("app", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Begin");
}

static void a_reason_for_refusing_is_shown_as_the_users_and_teaches_a_rule(void **state)
{
    (void)state;
    begin();
    for (const char *const *id = ARGS("s1", "s2"); *id; id++) {
        prompt(*id, "Install the parser");
        tool(*id, "Bash", "'command':'npm install'",
             "'is_error':true,'content':'The user doesn`t want to proceed, the user said:\\nuse pnpm'");
    }
    assert_contains(daybook_ok("show", "s1"), "(denied)\n\nYou  refused\nuse pnpm\n");
    assert_contains(daybook_ok("show", "s1", "--json"), "\"user_answer\":\"use pnpm\"");
    assert_contains(daybook_ok("export", "s1"), "**You** refused\n");
    assert_contains(daybook_ok("export", "s1", "--format", "html"),
                    "refused</p>\n<div class=\"prompt\">use pnpm</div>");
    assert_contains(daybook_ok("export", "s1", "--format", "jsonl"), "\"answer\":\"use pnpm\"");
    assert_contains(succeed(run_daybook("app", NULL, ARGS("improve"))), "Use pnpm.");
}

static void a_shell_command_and_a_commit_give_inferred_files(void **state)
{
    (void)state;
    begin();
    write_file("app/kept.c", "2\n");
    write_file("app/lib/made.c", "2\n");
    remove_path("app/old.c");
    git_ok("app", "add", ".");
    const char *said = git_ok("app", "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Generate");
    prompt("s1", "Generate the tables");
    tool("s1", "Edit", "'file_path':'kept.c'", "'content':''");
    tool("s1", "Bash", "'command':'rm old.c && ./generate'", "'content':''");
    tool("s1", "Bash", "'command':'git commit -am Generate'",
         format("'content':'%.*s\\n[main 0123456] Of another repository'", (int)strcspn(said, "\n"), said));
    assert_log_grows_fresh(".claude/projects/-app/s1.jsonl");
    assert_sql(format("%s|Edit|1|0\n%s|git commit|1|1\n%s|Bash|1|1", home_path("app/kept.c"),
                      home_path("app/lib/made.c"), home_path("app/old.c")),
               "SELECT file_path, tool_name, edits, inferred FROM session_files ORDER BY 1");
    assert_contains(daybook_ok("show", "s1"), "M kept.c\n              M lib/made.c  (inferred)\n");
    assert_contains(daybook_ok("standup", "--offline"), "Key files: kept.c, lib/made.c (inferred), old.c (inferred)\n");
}

static void the_title_is_the_first_prompt_that_says_something(void **state)
{
    (void)state;
    line_number = 0;
    for (const char *const *text = ARGS("ls", "Hi there!", "run ls /tmp", "ok, thank you", "好的，继续", "[image]", "1",
                                        "Fix login", "Add a footer");
         *text; text++)
        prompt("s1", *text);
    prompt("s2", "hello");
    prompt("s2", "thanks");
    prompt("s3", "ls");
    prompt("s3", "修复登录");
    add("s3", "'type':'ai-title','aiTitle':'ls'");
    prompt("s4", "Fix login");
    add("s4", "'type':'custom-title','customTitle':'test'");
    assert_sql("Fix login\nhello\n修复登录\ntest", "SELECT title FROM sessions ORDER BY id");
}

static void a_sample_has_a_logs_shape_and_none_of_its_text(void **state)
{
    (void)state;
    line_number = 0;
    prompt("s1", "secret");
    tool("s1", "secret", "'command':'secret','rows':[{'type':'secret'}],'/home/secret':1,'secret_12345':2",
         "'content':'secret'");
    add("s1", "'type':'hologram','toolUseResult':{'answers':{'secret':{'secret':true}}}");
    add("s1", "'type':'a secret'");
    append_file(".claude/projects/-app/s1.jsonl", "{\"secret\n");
    const char *sample = daybook_ok("doctor", "--sample", "s1");
    assert_contains(sample, "  hologram (1)\n");
    assert_contains(sample, "    message.content[tool_use].input.command: string (1)\n");
    assert_contains(sample, "    toolUseResult.answers.*.*: boolean (1)\n");
    assert_contains(sample, "1 record could not be read");
    assert_lacks(sample, "secret");
    assert_lacks(sample, "app");
    assert_lacks(daybook_ok("doctor", "--sample", "s1", "--json"), "secret");
    assert_int_equal(daybook("doctor", "--sample", "none").status, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_reason_for_refusing_is_shown_as_the_users_and_teaches_a_rule),
        HOME_TEST(a_shell_command_and_a_commit_give_inferred_files),
        HOME_TEST(the_title_is_the_first_prompt_that_says_something),
        HOME_TEST(a_sample_has_a_logs_shape_and_none_of_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
