#include "tests/support/checkout.h"

#include "store/journal/journal.h"
#include "store/report/origin/origin.h"

#define OLD "function total(items) {\n  return sum(items);\n}\n"
#define ADDED "function discount(code) {\n  return CODES[code];\n}\n"

static const char *blame(const char *target)
{
    return json_rows(in_shop("blame", target, "--json"), ARGS("line", "end_line", "session_id", "turn_index", "basis"));
}

static const char *behind(const char *revision)
{
    return json_rows(in_shop("commit", revision, "--json"), ARGS("session_id", "turn_index", "basis"));
}

static void follows_a_line_from_uncommitted_to_a_persons_commit(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", OLD ADDED "function mine() {\n  return byHand();\n}\n");
    assert_string_equal(blame("cart.js"), "4|6|agent|0|inferred");
    const char *hash = shop_commit("shop", 20);
    assert_string_equal(json_rows(in_shop("blame", "cart.js:5", "--json"), ARGS("prompt", "commit")),
                        format("Prompt of agent|%s", hash));
    assert_string_equal(blame("cart.js:3-4"), "4|4|agent|0|inferred");
    assert_string_equal(blame("cart.js:5:3"), "5|5|agent|0|inferred");
    assert_contains(succeed(in_shop("blame", "cart.js:9")), "No session is known to have written this line");
    assert_string_equal(behind("HEAD"), "agent|0|inferred");
    assert_string_equal(behind("HEAD~1"), "");
}

static void the_users_git_settings_do_not_change_the_answer(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", OLD ADDED);
    shop_commit("shop", 20);
    append_file("shop/.git/config",
                "[i18n]\nlogOutputEncoding = UTF-16\n[color]\nui = always\n[diff]\nnoprefix = true\ncontext = 0\n"
                "[log]\nfollow = true\nshowRoot = false\n");
    assert_string_equal(blame("cart.js"), "4|6|agent|0|inferred");
    assert_string_equal(behind("HEAD"), "agent|0|inferred");
}

static void finds_the_turn_in_every_client(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        int minute = 10 + 10 * (int)client;
        const char *id = format("00000000-0000-4000-8000-00000000000%d", client), *file = format("new%d.js", client);
        write_file(format("shop/%s", file), ADDED);
        const char *hash = shop_commit("shop", minute + 1);
        struct log_writer *log = shop_session(client, id, "shop", minute, "Look around");
        log_reply(log, "I did.");
        log_prompt(log, "Add discounts");
        struct log_writer *subagent = log_subagent_begin(log, "worker", "Write the file", NULL);
        log_create(subagent, file, ADDED);
        log_subagent_end(subagent, "Written.");
        log_reply(log, "Added.");
        log_prompt(log, "Commit");
        log_shell(log, "git commit -m x", format("[main %.7s] x", hash), 0);
        shop_session_end(log);
        assert_string_equal(blame(file), format("1|3|%s|1|recorded", id));
        assert_string_equal(behind(hash), format("%s|1|recorded %s|2|recorded", id, id));
        assert_string_equal(json_rows(daybook("commit", hash, "--json"), ARGS("session_id", "turn_index")),
                            format("%s|2", id));
    }
}

static void gives_a_recorded_commits_other_lines_to_nobody(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    write_file("shop/cart.js", "// A person wrote this.\n" OLD ADDED);
    write_file("shop/notes.txt", "And a person wrote this too.\n");
    const char *hash = shop_commit("shop", 11);
    struct log_writer *log = shop_session(LOG_COPILOT, "agent", "shop", 10, "Add discounts");
    log_edit(log, "cart.js", "// A person wrote this.\n" OLD, "// A person wrote this.\n" OLD ADDED);
    log_failed_edit(log, "notes.txt", "x\n", "And a person wrote this too.\n");
    log_shell(log, "git commit -am x", format("[main %.7s] x", hash), 0);
    shop_session_end(log);
    assert_string_equal(blame("cart.js"), "5|7|agent|0|recorded");
    assert_string_equal(blame("notes.txt"), "");
}

static void ignores_lines_kept_inside_a_replaced_block(void **state)
{
    (void)state;
    shop_begin("other.js", "");
    shop_edit("agent", 10, "cart.js", "let first = oldValue;\nconst keptByPerson = true;\nlet last = oldValue;\n",
              "let first = newValue;\nconst keptByPerson = true;\nlet last = newValue;\n");
    write_file("shop/cart.js", "let first = newValue;\nconst keptByPerson = true;\nlet last = newValue;\n");
    assert_string_equal(blame("cart.js"), "1|1|agent|0|inferred 3|3|agent|0|inferred");
}

static void needs_more_than_a_brace_or_a_copy(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("discarded", 5, "cart.js", OLD, OLD "function unwanted() {\n  return null;\n}\n");
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", OLD ADDED);
    shop_commit("shop", 20);
    write_file("shop/cart.js", OLD ADDED "function mine() {\n  return CODES[code];\n  return null;\n}\n");
    shop_commit("shop", 30);
    shop_edit("too-late", 40, "cart.js", "x\n", "function mine() {\n");
    assert_string_equal(blame("cart.js"), "4|6|agent|0|inferred");
    assert_string_equal(behind("HEAD"), "");
}

static void gives_a_rewritten_line_to_the_later_session(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_edit("first", 10, "codes.js", NULL, ADDED);
    shop_edit("second", 20, "codes.js", "  return CODES[code];\n", "  return lookUp(code);\n");
    write_file("shop/codes.js", "function discount(code) {\r\n\treturn lookUp(code);\r\n}\r\n");
    assert_contains(blame("codes.js"), "1|1|first|0|inferred 2|2|second|0|inferred");
    shop_commit("shop", 30);
    assert_string_equal(behind("HEAD"), "first|0|inferred second|0|inferred");
}

static void follows_renames(void **state)
{
    (void)state;
    shop_begin("旧 \"cart\".js", OLD OLD OLD);
    shop_edit("agent", 10, "旧 \"cart\".js", OLD, OLD ADDED);
    write_file("shop/旧 \"cart\".js", OLD OLD OLD ADDED);
    git_ok(home_path("shop"), "mv", "旧 \"cart\".js", "basket.js");
    assert_string_equal(blame("basket.js"), "10|12|agent|0|inferred");
    shop_commit("shop", 20);
    assert_string_equal(behind("HEAD"), "agent|0|inferred");
    git_ok(home_path("shop"), "mv", "basket.js", "trolley.js");
    shop_commit("shop", 30);
    assert_string_equal(blame("trolley.js"), "10|12|agent|0|inferred");
    assert_string_equal(behind("HEAD"), "");
}

static void finds_work_done_in_a_worktree_but_not_in_another_repository(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    git_ok(home_path("shop"), "worktree", "add", "--quiet", "-b", "codes", home_path("elsewhere"));
    struct log_writer *log = shop_session(LOG_COPILOT, "agent", "elsewhere", 10, "Add discounts");
    log_edit(log, "cart.js", OLD, OLD ADDED);
    shop_session_end(log);
    log = shop_session(LOG_COPILOT, "stranger", "shop", 15, "The same, in other folders");
    log_edit(log, home_path("blog/cart.js"), OLD, OLD ADDED);
    log_edit(log, "vendor/cart.js", OLD, OLD ADDED);
    shop_session_end(log);
    write_file("elsewhere/cart.js", OLD ADDED);
    shop_commit("elsewhere", 20);
    git_ok(home_path("shop"), "merge", "--quiet", "--no-ff", "--message", "Merge", "codes");
    assert_string_equal(blame("cart.js"), "4|6|agent|0|inferred");
    git_ok(home_path("shop"), "worktree", "remove", home_path("elsewhere"));
    assert_string_equal(blame("cart.js"), "4|6|agent|0|inferred");
    assert_string_equal(behind("HEAD"), "agent|0|inferred");
}

static void finds_a_removal(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD ADDED);
    shop_edit("agent", 10, "cart.js", OLD ADDED, OLD);
    write_file("shop/cart.js", OLD);
    shop_commit("shop", 20);
    assert_string_equal(behind("HEAD"), "agent|0|inferred");
    assert_string_equal(blame("cart.js"), "");
}

static void bind_and_unbind_correct_it(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_session_end(shop_session(LOG_COPILOT, "talker", "shop", 5, "Show me the code"));
    shop_edit("agent", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", "// mine\n" OLD ADDED);
    const char *hash = shop_commit("shop", 20);

    daybook_ok("bind", "agent", "HEAD");
    assert_string_equal(blame("cart.js"), "5|7|agent|0|bound");
    assert_sql(format("%s|agent|Work of minute 20|2026-12-25T09:20:00.000Z|dev|dev@example.com|[\"cart.js\"]", hash),
               "SELECT commit_hash, session_id, message, committed_at, author_name, author_email, changed_files FROM "
               "commit_bindings");
    succeed(in_shop("unbind", "agent"));
    assert_string_equal(blame("cart.js"), "");
    assert_string_equal(behind("HEAD"), "");
    assert_sql("0", "SELECT count(*) FROM commit_bindings");

    succeed(in_shop("bind", "talker"));
    assert_string_equal(behind("HEAD"), "talker|0|bound");
    assert_string_equal(blame("cart.js"), "1|1|talker|0|bound 5|7|talker|0|bound");
    assert_int_equal(in_shop("bind", "talker", "no-such-branch").status, 1);
}

static void trusts_a_session_without_diffs_only_once_bound(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    struct journal *journal = journal_open(test_settings(), NULL);
    const char *entry = format(
        "{'tool':'log_intent','time':'2026-12-25T09:10:00Z','cwd':'%s','arguments':"
        "{'task':'Add discounts','affected_files':['cart.js']}}",
        home_path("shop"));
    assert_true(journal_log(journal, "logged", quoted(entry), NULL));
    journal_close(journal);
    write_file("shop/cart.js", OLD ADDED);
    write_file("shop/notes.txt", "By a person.\n");
    shop_commit("shop", 20);
    assert_string_equal(blame("cart.js"), "");
    assert_contains(succeed(in_shop("hook", "run")), "Bound 1 session");
    assert_string_equal(blame("cart.js"), "4|6|logged|0|bound");
    assert_string_equal(blame("notes.txt"), "");
}

static void lists_work_that_reached_no_commit(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    shop_session_end(shop_session(LOG_COPILOT, "talker", "shop", 2, "Only a question"));
    shop_edit("discarded", 5, "cart.js", OLD, OLD "const unwanted = require('unwanted');\n");
    shop_edit("committed", 10, "cart.js", OLD, OLD ADDED);
    write_file("shop/cart.js", OLD ADDED);
    shop_commit("shop", 20);
    shop_edit("waiting", 30, "codes.js", NULL, ADDED);
    assert_string_equal(json_rows(daybook("sessions", "--unbound", "--json"), ARGS("id")), "waiting discarded");
    daybook_ok("bind", "discarded", "HEAD");
    daybook_ok("unbind", "committed", "HEAD");
    assert_string_equal(json_rows(daybook("sessions", "--unbound", "--json"), ARGS("id")), "waiting committed");
}

static void reads_the_real_clients_edits(void **state)
{
    (void)state;
    home_add_sample("copilot-cli");
    const cJSON *session = sample_session("copilot-cli", "rounding");
    assert_string_equal(json_rows(daybook("blame", "src/acme/shop-rounding/src/tax.js", "--json"),
                                  ARGS("line", "end_line", "session_id", "prompt", "basis")),
                        format("2|2|%s|%s|recorded", json_text(session, "id"),
                               json_array(session, "prompts")->child->next->valuestring));
}

static void renders_markdown_in_which_history_stays_text(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    struct log_writer *log = shop_session(LOG_COPILOT, "agent", "shop", 10, "Add <b>discounts</b>");
    log_edit(log, "cart.js", OLD, OLD ADDED);
    shop_session_end(log);
    write_file("shop/cart.js", OLD ADDED);
    const char *hash = shop_commit("shop", 20);
    struct blame_report lines;
    struct commit_report commit;
    struct buf out = {0};
    assert_true(blame_build(test_query(), "shop/cart.js", 0, 0, &lines, NULL));
    assert_true(commit_build(test_query(), "shop", "HEAD", &commit, NULL));
    blame_add_markdown(&out, &lines);
    commit_add_markdown(&out, &commit);
    blame_report_release(&lines);
    commit_report_release(&commit);
    const char *markdown = arena_take(test_arena(), &out);
    assert_contains(markdown, format("- Lines: 4-6 (%.7s)", hash));
    assert_contains(markdown, "No session is known for lines: 1-3");
    assert_contains(markdown, "- Changed `cart.js`");
    assert_lacks(markdown, " <b>");
}

static void explains_bad_input(void **state)
{
    (void)state;
    shop_begin("cart.js", OLD);
    write_bytes("shop/logo.png", "a\0b", 3);
    static const struct {
        const char *command, *operand, *message;
        int status;
    } CASES[] = {
        {"blame", "cart.js:4", "has only 3 lines", 2},   {"blame", "cart.js:0", "not a line", 2},
        {"blame", "cart.js:3-1", "not a line", 2},       {"blame", "missing.js:1", "missing.js", 1},
        {"blame", "logo.png", "not a text file", 1},     {"commit", "nowhere", "has no commit nowhere", 1},
        {"commit", "abcdef012", "has no commit abc", 1}, {"commit", "HEAD:cart.js", "has no commit", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct run run = in_shop(CASES[i].command, CASES[i].operand);
        assert_int_equal(run.status, CASES[i].status);
        assert_contains(run.errors, CASES[i].message);
    }
    assert_contains(daybook("commit", "HEAD").errors, "not in a git repository");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(follows_a_line_from_uncommitted_to_a_persons_commit),
        HOME_TEST(the_users_git_settings_do_not_change_the_answer),
        HOME_TEST(finds_the_turn_in_every_client),
        HOME_TEST(gives_a_recorded_commits_other_lines_to_nobody),
        HOME_TEST(ignores_lines_kept_inside_a_replaced_block),
        HOME_TEST(needs_more_than_a_brace_or_a_copy),
        HOME_TEST(gives_a_rewritten_line_to_the_later_session),
        HOME_TEST(follows_renames),
        HOME_TEST(finds_work_done_in_a_worktree_but_not_in_another_repository),
        HOME_TEST(finds_a_removal),
        HOME_TEST(bind_and_unbind_correct_it),
        HOME_TEST(trusts_a_session_without_diffs_only_once_bound),
        HOME_TEST(lists_work_that_reached_no_commit),
        HOME_TEST(reads_the_real_clients_edits),
        HOME_TEST(renders_markdown_in_which_history_stays_text),
        HOME_TEST(explains_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
