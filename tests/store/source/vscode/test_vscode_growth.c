/* A chat's log of changes is read from where it grew, unless the growth changes what was recorded. */
#include "tests/support/agent_logs.h"

#include <inttypes.h>

#define STORAGE ".config/Code/User/workspaceStorage/"
#define CHAT STORAGE "w/chatSessions/s.jsonl"
#define INDEX ".cache/daybook/index.db"
#define FIRST_YEAR "SELECT substr(timestamp, 1, 4) FROM turns WHERE turn_index = 0"

static void change(const char *line)
{
    append_file(CHAT, quoted(format("%s\n", line)));
}

static void add_request(int number)
{
    change(format("{'kind':2,'k':['requests'],'v':[{'requestId':'r%d','timestamp':%" PRId64
                  ",'modelId':'gpt-5','message':{'text':'Ask %d'}}]}",
                  number, INT64_C(1797845400000) + number * INT64_C(60000), number));
    change(format("{'kind':2,'k':['requests',%d,'response'],'v':[{'value':'Reply %d'}]}", number, number));
    change(format("{'kind':1,'k':['requests',%d,'completionTokens'],'v':7}", number));
}

/* The row is changed behind the index's back, so only a read from the start would put it right. */
static void begin_chat(void)
{
    write_file(CHAT, quoted("{'kind':0,'v':{'version':3,'requests':[]}}\n"));
    add_request(0);
    refresh();
    run_sqlite(INDEX, "UPDATE turn SET time_ms = 1000");
}

static void new_requests_drafts_votes_and_titles_are_read_alone(void **state)
{
    (void)state;
    begin_chat();
    change("{'kind':1,'k':['inputState','inputText'],'v':'a draft'}");
    change("{'kind':1,'k':['requests',0,'vote'],'v':1}");
    refresh();
    for (int number = 1; number <= 2; number++) {
        add_request(number);
        refresh();
    }
    change("{'kind':1,'k':['customTitle'],'v':'Named'}");
    assert_sql("Ask 0|Reply 0\nAsk 1|Reply 1\nAsk 2|Reply 2", "SELECT user_message, assistant_response FROM turns");
    assert_sql("Named|21", "SELECT title, (SELECT sum(output_tokens) FROM usage) FROM sessions");
    assert_sql("1970", FIRST_YEAR);
    assert_string_equal(describe_problems(), "");
}

static void a_change_to_a_recorded_request_is_not_missed(void **state)
{
    (void)state;
    begin_chat();
    change("{'kind':2,'k':['requests',0,'response'],'i':0,'v':[{'value':'Better'}]}");
    assert_sql("Better", "SELECT assistant_response FROM turns");
    add_request(1);
    refresh();
    change("{'kind':2,'k':['requests'],'i':1,'v':[]}");
    assert_sql("Ask 0", "SELECT user_message FROM turns");
    add_request(1);
    assert_index_is_fresh();
}

static void a_request_that_the_debug_log_told_first_counts_once(void **state)
{
    (void)state;
    begin_chat();
    write_file(STORAGE "w/GitHub.copilot-chat/debug-logs/s/main.jsonl",
               quoted("{'type':'user_message','ts':1797845459000,'attrs':{'content':'Ask 1'}}\n"));
    refresh();
    add_request(1);
    assert_sql("Ask 0\nAsk 1", "SELECT user_message FROM turns");
}

static void the_samples_chats_grow_fresh(void **state)
{
    (void)state;
    home_add_sample("vscode");
    const char *workspace = STORAGE "c529802a4f8a8cc6c7ac95ac3b721b9f";
    const char *chat = format("%s/chatSessions/1c42ddc0-285b-4c25-a35b-e3bf345e6a04.jsonl", workspace);
    assert_log_grows_fresh(chat);
    remove_path(format("%s/GitHub.copilot-chat", workspace));
    remove_path(".config/Code/User/globalStorage/github.copilot-chat");
    assert_log_grows_fresh(chat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(new_requests_drafts_votes_and_titles_are_read_alone),
        HOME_TEST(a_change_to_a_recorded_request_is_not_missed),
        HOME_TEST(a_request_that_the_debug_log_told_first_counts_once),
        HOME_TEST(the_samples_chats_grow_fresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
