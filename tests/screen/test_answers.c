/* What the user said to a call, and a file that a command changed, in the turns and Files panes. */
#include "tests/screen/screen.h"

static void an_answer_stands_outside_the_fold_of_its_calls(void **state)
{
    (void)state;
    static const char LOG[] = ".claude/projects/-app/s1.jsonl";
    write_file(LOG, quoted("{'type':'user','cwd':'/app','message':{'content':'Clean up the schema'}}\n"));
    for (int i = 0; i < 6; i++) {
        const char *result =
            i < 5 ? "'content':''" : "'is_error':true,'content':'The user doesn`t want to, the user said: keep zebras'";
        append_file(LOG, quoted(format(
                             "{'type':'assistant','message':{'content':[{'type':'tool_use','id':'t%d','name':'Bash',"
                             "'input':{'command':'sed -i 1d a.sql'}}]}}\n"
                             "{'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'t%d',%s}]}}\n",
                             i, i, result)));
    }
    screen_start(160, 48);
    screen_wait("6 tool calls");
    screen_wait("You refused");
    screen_wait("keep zebras");
    assert_contains(screen_row("~ a.sql"), "inferred");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(an_answer_stands_outside_the_fold_of_its_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
