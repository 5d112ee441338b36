/* Copilot CLI's four records of one spend, and the store that holds the best of them. Every step of a test is also
 * compared with a read from nothing. */
#include "tests/store/source/copilot_cli/copilot_support.h"

#include "store/source/kit/discovery.h"
#include "store/source/kit/foreign_db.h"
#include "store/source/kit/reading.h"
#include "store/util/file.h"

#include <sqlite3.h>

#define STORE ".copilot/session-store.db"
#define USAGE "SELECT turn_index, input_tokens, output_tokens, credits FROM usage ORDER BY timestamp, model"

static void event(int second, const char *type, const char *data)
{
    copilot_event("s", second, type, data);
    assert_index_is_fresh();
}

static void launch(int second)
{
    copilot_event("s", second, second ? "session.resume" : "session.start", "'selectedModel':'gpt-5-mini'");
    event(second + 1, "user.message", "'content':'go'");
}

static void message(int second, int output)
{
    event(second, "assistant.message", format("'content':'ok','outputTokens':%d", output));
}

static void record(int second, int input, int output)
{
    event(second, "session.usage_record",
          format("'usage':{'model':'gpt-5-mini','inputTokens':%d,'outputTokens':%d}", input, output));
}

static void shut_down(int second, const char *fields, int input, int output, const char *model_fields)
{
    event(second, "session.shutdown",
          format("%s'modelMetrics':{'gpt-5-mini':{%s'usage':{'inputTokens':%d,'outputTokens':%d}}}", fields,
                 model_fields, input, output));
}

static void make_store(void)
{
    write_file(".copilot/config.json", "{}");
    run_sqlite(
        STORE,
        "CREATE TABLE IF NOT EXISTS sessions(id PRIMARY KEY, cwd, summary, newer_column);"
        "CREATE TABLE IF NOT EXISTS turns(session_id, turn_index, user_message, assistant_response);"
        "CREATE TABLE IF NOT EXISTS assistant_usage_events(id INTEGER PRIMARY KEY, session_id, model, created_at,"
        " input_tokens, output_tokens, total_nano_aiu, initiator, request_multiplier, cache_write_tokens, "
        "token_details_json)");
}

/* `values` are input, output and nano AIU. */
static void ledger_row(int second, const char *values)
{
    make_store();
    run_sqlite(STORE,
               format("INSERT INTO assistant_usage_events(session_id, model, created_at, input_tokens, output_tokens,"
                      " total_nano_aiu) VALUES ('s', 'gpt-5-mini', '%s', %s)",
                      copilot_time(second), values));
    assert_index_is_fresh();
}

static void totals_that_start_afresh_are_added(void **state)
{
    (void)state;
    launch(0);
    shut_down(5, "", 100, 10, "");
    launch(100);
    shut_down(105, "", 300, 30, "");
    assert_sql("0|100|10|NULL\n1|300|30|NULL", USAGE);
}

static void running_totals_are_booked_by_their_rise_on_their_own_day(void **state)
{
    (void)state;
    launch(0);
    shut_down(5, "'eventsFileSizeBytes':1,", 100, 10, "'totalNanoAiu':2e9,'requests':{'count':1,'cost':0.5},");
    launch(86400);
    shut_down(86405, "'eventsFileSizeBytes':2,", 300, 30, "'totalNanoAiu':5e9,'requests':{'count':4,'cost':2},");
    launch(2 * 86400);
    shut_down(2 * 86400 + 5, "'eventsFileSizeBytes':3,", 50, 40, "'totalNanoAiu':0,");
    assert_sql("2026-12-20|1|100|10|0.02|0.5\n2026-12-21|3|200|20|0.03|1.5\n2026-12-22|1|50|40|0.0|NULL",
               "SELECT date(timestamp), requests, input_tokens, output_tokens, cost_usd, premium_requests FROM usage"
               " WHERE cost_basis = 'billed'");
}

static void cached_tokens_are_inside_the_input(void **state)
{
    (void)state;
    launch(0);
    event(5, "session.shutdown",
          "'modelMetrics':{'m':{'usage':{'inputTokens':71282,'cacheReadTokens':35495,"
          "'cacheWriteTokens':35783,'outputTokens':90,'reasoningTokens':60}}}");
    assert_sql("4|90", "SELECT input_tokens - cache_read_tokens - cache_write_tokens, output_tokens FROM usage");
}

static void a_launch_without_totals_gives_a_floor(void **state)
{
    (void)state;
    launch(0);
    message(2, 7);
    message(3, 8);
    assert_sql("0|NULL|7|NULL\n0|NULL|8|NULL", USAGE);
    event(4, "session.usage_checkpoint", "'totalNanoAiu':3e9");
    assert_sql("0|NULL|7|0.0\n0|NULL|8|3.0", USAGE);
    assert_true(copilot_whole("s")->usage.items[0].flags & USAGE_PARTIAL);
    launch(100);
    message(102, 9);
    shut_down(105, "", 300, 9, "");
    assert_sql("0|NULL|7|0.0\n0|NULL|8|3.0\n1|300|9|NULL", USAGE);
}

static void compaction_is_added_to_the_totals_once(void **state)
{
    (void)state;
    launch(0);
    event(3, "session.compaction_complete",
          "'summaryContent':'No tags','compactionTokensUsed':{'inputTokens':900,'outputTokens':90,'cacheWriteTokens':0,"
          "'copilotUsage':{'totalNanoAiu':2e9,'tokenDetails':[{'tokenType':'cache_write','tokenCount':800}]}}");
    shut_down(5, "'totalNanoAiu':7e9,", 100, 10, "");
    assert_sql("0|900|90|2.0\n0|100|10|5.0", USAGE);
    assert_sql("800|No tags", "SELECT max(cache_write_tokens), overview FROM usage, checkpoints");
    launch(100);
    event(103, "session.compaction_complete",
          "'compactionTokensUsed':{'inputTokens':9,'copilotUsage':{'totalNanoAiu':1e9}}");
    shut_down(105, "'totalNanoAiu':8e9,", 100, 10, "'totalNanoAiu':8e9,");
    assert_sql("1.0\n7.0", "SELECT credits FROM usage WHERE turn_index = 1");
}

static void messages_that_a_rewind_took_from_the_totals_still_count(void **state)
{
    (void)state;
    launch(0);
    message(2, 75);
    copilot_event("s", 4, "assistant.message", "'outputTokens':110");
    event(4, "session.usage_checkpoint", "'totalNanoAiu':1e9");
    shut_down(5, "", 1000, 110, "");
    assert_sql("0|NULL|75|NULL\n0|1000|110|NULL", USAGE);
}

static void only_a_real_charge_is_billed(void **state)
{
    (void)state;
    launch(0);
    shut_down(5, "", 100, 10, "'totalNanoAiu':0,'aiCreditsStatus':'unavailable',");
    copilot_event("spring", -300 * 86400, "session.shutdown",
                  "'modelMetrics':{'gpt-5-mini':{'totalNanoAiu':5,'requests':{'cost':1},'usage':{'inputTokens':9,'"
                  "outputTokens':1}}}");
    assert_sql("s|estimated|NULL\nspring|estimated|1.0",
               "SELECT session_id, cost_basis, premium_requests FROM usage ORDER BY 1");
}

static void the_ledger_replaces_the_log_whichever_is_written_first(void **state)
{
    (void)state;
    launch(0);
    record(2, 100, 10);
    ledger_row(2, "100, 10, 1e9");
    ledger_row(40, "200, 20, 2e9");
    event(30, "user.message", "'content':'again'");
    record(40, 200, 20);
    record(80, 300, 30); /* which the ledger missed */
    ledger_row(120, "400, 40, 0");
    shut_down(130, "'accountingSnapshot':{},", 1000, 100, "'totalNanoAiu':9e9,");
    assert_sql("0|100|10|1.0\n1|200|20|2.0\n1|300|30|NULL\n1|400|40|0.0", USAGE);
    run_sqlite(STORE, "DELETE FROM assistant_usage_events WHERE id = 1");
    assert_sql("0|100|10|NULL\n1|200|20|2.0\n1|300|30|NULL\n1|400|40|0.0", USAGE);
}

static void the_ledger_replaces_only_the_launches_that_it_covers(void **state)
{
    (void)state;
    launch(0);
    shut_down(5, "", 100, 10, "");
    launch(6);
    message(8, 20);
    ledger_row(8, "200, 20, NULL");
    shut_down(9, "", 200, 20, "");
    launch(10);
    shut_down(15, "", 300, 30, "");
    assert_sql("0|100|10|NULL\n1|200|20|NULL\n2|300|30|NULL", USAGE);
}

static void the_ledger_gives_premium_requests_and_a_compactions_cache_writes(void **state)
{
    (void)state;
    launch(0);
    for (int second = 2; second < 5; second++)
        ledger_row(second, "100, 10, NULL");
    run_sqlite(STORE,
               "UPDATE assistant_usage_events SET request_multiplier = 3, cache_write_tokens = 0,"
               " initiator = CASE id WHEN 1 THEN 'user' WHEN 2 THEN 'agent' ELSE 'compaction' END,"
               " token_details_json = iif(id = 3, '[{\"tokenType\":\"cache_write\",\"tokenCount\":60}]', NULL)");
    assert_sql("3.0|0\n0.0|0\n0.0|60", "SELECT premium_requests, cache_write_tokens FROM usage");
}

static void keep_batch(void *context, struct batch *batch)
{
    *(struct batch *)context = *batch;
}

static struct batch read_on_from(const struct batch *before)
{
    struct batch batch = {0};
    struct discovery discovery = {.settings = test_settings()};
    discovery_run(&discovery);
    assert_true(source_read(&(struct read_request){discovery_find(&discovery, "s"), .state = before->state,
                                                   .seen = &(struct buf){0}, .on_batch = keep_batch, .context = &batch},
                            NULL));
    discovery_release(&discovery);
    foreign_db_close();
    return batch;
}

static void a_live_session_gives_only_what_is_new(void **state)
{
    (void)state;
    launch(0);
    ledger_row(2, "100, 10, 1e9");
    record(2, 100, 10);
    struct batch first = read_on_from(&(struct batch){0});
    event(3, "user.message", "'content':'again'");
    record(4, 200, 20);
    ledger_row(4, "200, 20, 2e9");
    write_file(".copilot/session-state/s/workspace.yaml", "name: Renamed\nuser_named: true\n");
    struct batch second = read_on_from(&first);
    assert_false(second.from_start);
    assert_int_equal(second.history.turns.count, 1);
    assert_int_equal(second.history.usage.count, 1);
    assert_int_equal(second.history.usage.items[0].input, 200);
    assert_string_equal(second.history.session.name, "Renamed");
    batch_release(&first);
    batch_release(&second);
}

static void a_row_whose_folder_was_deleted_is_left_out(void **state)
{
    (void)state;
    make_store();
    run_sqlite(STORE,
               "INSERT INTO sessions VALUES ('gone', 'd:\\code', 'A made title', 1);"
               "INSERT INTO turns VALUES ('gone', 0, 'hello', NULL)");
    assert_sql("gone|D:\\code|A made title|NULL",
               "SELECT session_id, cwd, title, assistant_response FROM sessions, turns");
    run_sqlite(STORE, "UPDATE turns SET assistant_response = 'hi'");
    assert_sql("hi", "SELECT assistant_response FROM turns");
    launch(0);
    assert_sql("s", "SELECT id FROM sessions");
    assert_contains(describe_problems(), "left out 1 session whose folder");
}

static void a_locked_store_keeps_what_it_gave(void **state)
{
    (void)state;
    launch(0);
    ledger_row(2, "100, 10, 1e9");
    sqlite3 *writer;
    assert_int_equal(sqlite3_open(home_path(STORE), &writer), SQLITE_OK);
    assert_int_equal(sqlite3_exec(writer, "BEGIN EXCLUSIVE; INSERT INTO sessions(id) VALUES ('s')", NULL, NULL, NULL),
                     SQLITE_OK);
    copilot_event("s", 30, "user.message", "'content':'while locked'");
    copilot_event("s", 31, "session.usage_record", "'usage':{'inputTokens':200,'outputTokens':20}");
    const char *both = "SELECT count(*) AS turns, (SELECT sum(credits) FROM usage) AS credits FROM turns";
    for (int refreshes = 0; refreshes < 2; refreshes++)
        assert_contains(daybook_ok("sql", "--csv", both), "2,1");
    assert_contains(daybook("doctor").out, "locked");
    assert_int_equal(sqlite3_exec(writer, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(writer);
    assert_sql("0|100|10|1.0\n1|200|20|NULL", USAGE);
    assert_string_equal(describe_problems(), "");
}

static void a_corrupt_store_is_reported_and_left_alone(void **state)
{
    (void)state;
    make_store();
    run_sqlite(STORE, "INSERT INTO sessions(id) VALUES ('only'); INSERT INTO turns VALUES ('only', 0, 'hello', 'hi')");
    refresh();
    const char *garbage =
        "This is no database, though it is long enough to have the header of one, were it one at all.";
    write_file(STORE, garbage);
    assert_sql("hello", "SELECT user_message FROM turns");
    assert_contains(describe_problems(), "not a database");
    assert_string_equal(read_file(STORE), garbage);
    assert_false(file_exists(home_path(STORE "-shm")));
}

static void a_store_of_an_unknown_shape_costs_no_log(void **state)
{
    (void)state;
    launch(0);
    record(2, 100, 10);
    run_sqlite(STORE, "CREATE TABLE conversations(uuid)");
    assert_sql("0|100|10|NULL", USAGE);
    assert_contains(describe_problems(), "its format may have changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(totals_that_start_afresh_are_added),
        HOME_TEST(running_totals_are_booked_by_their_rise_on_their_own_day),
        HOME_TEST(cached_tokens_are_inside_the_input),
        HOME_TEST(a_launch_without_totals_gives_a_floor),
        HOME_TEST(compaction_is_added_to_the_totals_once),
        HOME_TEST(messages_that_a_rewind_took_from_the_totals_still_count),
        HOME_TEST(only_a_real_charge_is_billed),
        HOME_TEST(the_ledger_replaces_the_log_whichever_is_written_first),
        HOME_TEST(the_ledger_replaces_only_the_launches_that_it_covers),
        HOME_TEST(the_ledger_gives_premium_requests_and_a_compactions_cache_writes),
        HOME_TEST(a_live_session_gives_only_what_is_new),
        HOME_TEST(a_row_whose_folder_was_deleted_is_left_out),
        HOME_TEST(a_locked_store_keeps_what_it_gave),
        HOME_TEST(a_corrupt_store_is_reported_and_left_alone),
        HOME_TEST(a_store_of_an_unknown_shape_costs_no_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
