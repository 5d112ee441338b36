#include "store/util/text.h"
#include "tests/screen/histories.h"
#include "tests/support/support.h"

static const char *add_cart_session(enum log_client client)
{
    struct log_writer *log = begin_session(client, "acme/shop", 2);
    log_prompt(log, "Add a tax");
    log_create(log, "src/tax rate.js", "const rate = 1;\nexport rate;\n");
    log_edit(log, "cart.js", "export const total = 0;\n", "export const total = 1;\n");
    log_failed_edit(log, "never.js", "a\n", "b\n");
    log_reply(log, "Done.");
    log_prompt(log, "Make it\nhigher");
    log_edit(log, "src/tax rate.js", "const rate = 1;\n", "const rate = 2;\n");
    log_edit(log, "cart.js", "export const total = 1;\n", "export const total = 2;\n");
    log_shell(log, "sed -i s/a/b/ notes.txt", "", 0);
    log_reply(log, "Done.");
    return end_session(log);
}

static void edits_are_joined_and_name_their_prompts(void **state)
{
    (void)state;
    assert_string_equal(daybook_ok("diff", add_cart_session(LOG_CLAUDE)),
                        "# notes.txt: through the shell (inferred), lines not known\n"
                        "diff --git a/src/tax rate.js b/src/tax rate.js\n"
                        "new file mode 100644\n"
                        "--- /dev/null\n"
                        "+++ b/src/tax rate.js\t\n"
                        "@@ -0,0 +1,2 @@ turns 1, 2: Make it higher\n"
                        "+const rate = 2;\n"
                        "+export rate;\n"
                        "diff --git a/cart.js b/cart.js\n"
                        "--- a/cart.js\n"
                        "+++ b/cart.js\n"
                        "@@ -1,1 +1,1 @@ turns 1, 2: Make it higher\n"
                        "-export const total = 0;\n"
                        "+export const total = 2;\n");
}

static void every_client_gives_line_numbers_where_it_logs_them(void **state)
{
    (void)state;
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = begin_session(client, "acme/shop", 2);
        log_prompt(log, "Go");
        log_edit_at(log, "a.txt", 40, "late\n", "later\n");
        log_edit_at(log, "a.txt", 3, "early\n", "early\nbird\n");
        assert_contains(daybook_ok("diff", end_session(log)),
                        "+++ b/a.txt\n"
                        "@@ -3,1 +3,2 @@ turn 1: Go\n early\n+bird\n"
                        "@@ -40,1 +41,1 @@ turn 1: Go\n-late\n+later\n");
    }
}

static void git_applies_it_for_every_client(void **state)
{
    (void)state;
    add_shop_repository();
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        write_file("change.diff", daybook_ok("diff", add_cart_session(client)));
        git_ok("src/acme/shop", "apply", "--index", home_path("change.diff"));
        assert_string_equal(read_file("src/acme/shop/cart.js"), "export const total = 2;\n");
        assert_string_equal(read_file("src/acme/shop/src/tax rate.js"), "const rate = 2;\nexport rate;\n");
        git_ok("src/acme/shop", "reset", "--hard");
    }
}

static void stat_and_json_count_only_what_is_known(void **state)
{
    (void)state;
    add_cart_session(LOG_CODEX);
    assert_string_equal(daybook_ok("diff", "last", "--stat"),
                        "created   src/tax rate.js  +2 -0\n"
                        "modified  cart.js          +1 -1\n"
                        "modified  notes.txt         ?  ?  through the shell (inferred)\n"
                        "3 files changed, 3 lines added, 1 removed, and lines not known in 1 file\n");
    const cJSON *rows = daybook_json("diff", "last", "--json");
    const cJSON *cart = cJSON_GetArrayItem(rows, 1), *notes = cJSON_GetArrayItem(rows, 2);
    assert_string_equal(json_text(cart, "path"), home_path("src/acme/shop/cart.js"));
    assert_int_equal(json_int(cart, "edits", 0), 2);
    assert_int_equal(json_int(cart, "steps", 0), 1);
    assert_contains(json_text(cart, "diff"), "+export const total = 2;\n");
    assert_true(json_true(notes, "inferred") && !json_true(notes, "complete"));
    assert_int_equal(json_int(notes, "added", -1), -1);
}

static void a_file_is_named_in_any_way(void **state)
{
    (void)state;
    const char *id = add_cart_session(LOG_COPILOT);
    const char *const names[] = {"src/tax rate.js", "tax rate.js", "./src/", "src/acme/shop/src/tax rate.js",
                                 home_path("src/acme/shop/src")};
    write_file("elsewhere/file", "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = succeed(run_daybook(i == 3 ? NULL : "elsewhere", NULL, ARGS("diff", id, names[i])));
        assert_contains(text, "+const rate = 2;");
        assert_lacks(text, "cart.js");
    }
    struct run run = daybook("diff", id, "art.js");
    assert_int_equal(run.status, 1);
    assert_contains(run.errors, "changed no file called art.js");
}

static void a_shell_command_between_edits_keeps_them_apart(void **state)
{
    (void)state;
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 2);
    log_prompt(log, "Go");
    log_create(log, "a.txt", "one\n");
    log_shell(log, "echo two >> a.txt", "", 0);
    log_edit(log, "a.txt", "one\n", "three\n");
    assert_contains(daybook_ok("diff", end_session(log), "--stat"),
                    "a.txt  +2 -1  in 2 steps; also through the shell (inferred)\n");
}

static void a_subagents_edit_belongs_to_the_turn_that_sent_it(void **state)
{
    (void)state;
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = begin_session(client, "acme/shop", 2);
        log_prompt(log, "Start");
        log_create(log, "a.txt", "one\n");
        log_reply(log, "Done.");
        log_prompt(log, "Delegate");
        struct log_writer *subagent = log_subagent_begin(log, "worker", "Change it", NULL);
        log_edit(subagent, "a.txt", "one\n", "two\n");
        log_subagent_end(subagent, "Changed.");
        log_reply(log, "Done.");
        assert_contains(daybook_ok("diff", end_session(log)), "@@ -0,0 +1,1 @@ turn 2: Delegate\n+two\n");
    }
}

static void history_cannot_pass_for_a_line_of_the_diff(void **state)
{
    (void)state;
    struct log_writer *log = begin_session(LOG_CLAUDE, "acme/shop", 2);
    log_prompt(log, "Go");
    log_create(log, "a\n+++ b", "x\r-y \033[2J\n");
    const char *text = daybook_ok("diff", end_session(log));
    assert_contains(text, "\n+++ \"b/a\\012+++ b\"\t\n");
    assert_contains(text, "\n+x␤-y ␛[2J\n");
}

static void a_session_that_changed_nothing_says_so(void **state)
{
    (void)state;
    struct run run = daybook("diff", add_session(LOG_CODEX, "acme/shop", 1, "Hello", "Hi"));
    assert_string_equal(succeed(run), "");
    assert_contains(run.errors, "changed no file");
}

static void a_file_that_one_patch_deletes_and_adds_is_not_gone(void **state)
{
    (void)state;
    write_file(
        ".codex/sessions/2026/12/25/rollout-2026-12-25T09-00-00-0199aaaa-0000-7000-8000-000000000001.jsonl",
        quoted("{'timestamp':'2026-12-25T09:00:00Z','type':'session_meta','payload':"
               "{'id':'0199aaaa-0000-7000-8000-000000000001','cwd':'/src/shop'}}\n"
               "{'type':'event_msg','payload':{'type':'user_message','message':'Write it anew'}}\n"
               "{'type':'response_item','payload':{'type':'custom_tool_call','call_id':'c','name':'apply_patch',"
               "'input':'*** Begin Patch\\n*** Delete File: a.txt\\n*** Add File: a.txt\\n+anew\\n*** End Patch'}}\n"
               "{'type':'response_item','payload':{'type':'custom_tool_call_output','call_id':'c',"
               "'output':'Success. Updated the following files:\\nA a.txt\\nD a.txt'}}\n"));
    assert_contains(daybook_ok("diff", "last"), "+++ b/a.txt\n@@ -0,0 +1,1 @@ turn 1: Write it anew\n+anew\n");
    assert_lacks(daybook_ok("handoff", "last"), "deleted");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(edits_are_joined_and_name_their_prompts),
        HOME_TEST(every_client_gives_line_numbers_where_it_logs_them),
        HOME_TEST(git_applies_it_for_every_client),
        HOME_TEST(stat_and_json_count_only_what_is_known),
        HOME_TEST(a_file_is_named_in_any_way),
        HOME_TEST(a_shell_command_between_edits_keeps_them_apart),
        HOME_TEST(a_subagents_edit_belongs_to_the_turn_that_sent_it),
        HOME_TEST(history_cannot_pass_for_a_line_of_the_diff),
        HOME_TEST(a_session_that_changed_nothing_says_so),
        HOME_TEST(a_file_that_one_patch_deletes_and_adds_is_not_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
