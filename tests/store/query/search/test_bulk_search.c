/* What calls printed and the code that they wrote, which the index knows only by filters. */
#include "tests/support/support.h"

#include "store/index/gathering.h"
#include "store/schema/bulk_filter.h"
#include "store/schema/path_list.h"
#include "store/util/text.h"
#include "tests/store/query/search/searching.h"
#include "tests/support/made_up.h"

#include <string.h>

#define NPM_ERROR "npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type at port 8080 for withRetryPolicy"

static struct log_writer *session_that_printed(enum log_client client, const char *id, const char *output)
{
    struct log_writer *log = made_up_session(client, id, "Hello", "Yes");
    log_prompt(log, "Run the suite");
    log_shell(log, "ls", "README", 0);
    log_shell(log, "npm test 2>&1 | tail -5", output, 0);
    log_reply(log, "Done");
    made_up_flush(log);
    return log;
}

static int64_t count_of(const char *statement)
{
    struct stmt row = query_prepare(test_query(), statement);
    int64_t count = stmt_next(&row) ? stmt_int(&row, 0) : -1;
    assert_true(stmt_finish(&row, NULL));
    return count;
}

static void output_and_written_code_are_found_for_each_client(void **state)
{
    (void)state;
    write_file(".config/daybook/config.ini", "[history]\narchive = none\n");
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        const char *id = format("s%d", client);
        struct log_writer *log = session_that_printed(client, id, format("error code EWRONG%d", client));
        log_prompt(log, "Write it");
        log_create(log, "a.js", format("const a = 1;\nexports.percentOff%d = 2;\n", client));
        log_edit(log, "a.js", "const a = 1;\n", format("const changed_name%d = 1;\n", client));
        made_up_flush(log);
        assert_hits(format("ewrong%d", client), id);
        assert_hits(format("percentOff%d", client), id);
        assert_hits(format("changed_name%d", client), id);
        const struct search_match *match = first_match(format("EWRONG%d", client));
        assert_contains(match_text(match), format("output/1: error code [EWRONG%d]", client));
        assert_int_equal(match->call, 1);
        assert_int_equal(first_match(format("percentOff%d", client))->place, MATCH_CODE);
    }
    assert_string_equal(hits_of(search_with((struct search_request){"ewrong1", .reads_logs = true, .once = true})),
                        "s1");
}

static void a_keystroke_reads_no_log(void **state)
{
    (void)state;
    session_that_printed(LOG_COPILOT, "a", NPM_ERROR);
    const struct search_result *result = search_with((struct search_request){.text = "EUNSUPPORTEDPROTOCOL"});
    assert_true(!result->found && result->awaits_logs && result->at_least);
    result = search_for("EUNSUPPORTEDPROTOCOL");
    assert_true(result->found == 1 && !result->awaits_logs && !result->at_least);
}

static void words_count_where_they_stand_together(void **state)
{
    (void)state;
    struct buf output = {0};
    buf_puts(&output, "alpha\n");
    buf_repeat(&output, "filler text\n", 30);
    buf_puts(&output, "omega\n" NPM_ERROR);
    session_that_printed(LOG_COPILOT, "a", arena_take(test_arena(), &output));
    assert_hits("alpha omega", "");
    assert_hits("type unsupported", "a");
    assert_hits("\"type unsupported\"", "");
    assert_hits("code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported UR", "a");
    assert_hits("RetryPolicy", "a");
    assert_hits("omega suite", "a"); /* a rare word there, and the other in a prompt */
    assert_hits("omega -alpha", "");
    assert_hits("omega agent:codex", "");
    assert_hits("nowhere OR omega", "a");
}

static void a_message_with_other_numbers_is_near(void **state)
{
    (void)state;
    session_that_printed(LOG_COPILOT, "a", NPM_ERROR);
    assert_hits("Unsupported URL Type at port 9191 for", "~ a");
    assert_string_equal(first_match("Unsupported URL Type at port 9191 for")->changes, "without 9191");
}

static void text_ranks_before_output_unless_a_line_was_pasted(void **state)
{
    (void)state;
    session_that_printed(LOG_COPILOT, "printed", NPM_ERROR);
    made_up_session(LOG_COPILOT, "scattered", "Which type of URL is unsupported?", "An error of npm tells.");
    assert_hits("unsupported", "scattered printed");
    assert_hits("npm error Unsupported URL Type", "printed scattered");
    made_up_session(LOG_COPILOT, "quoted", "Why this?", "It said: npm error Unsupported URL Type");
    assert_hits("npm error Unsupported URL Type", "quoted printed scattered");
}

static void what_cannot_be_confirmed_is_not_shown_and_the_count_says_so(void **state)
{
    (void)state;
    session_that_printed(LOG_COPILOT, "kept", NPM_ERROR);
    struct log_writer *gone = session_that_printed(LOG_COPILOT, "gone", NPM_ERROR);
    assert_contains(daybook_ok("search", "EUNSUPPORTEDPROTOCOL"), "\n2 sessions found");
    remove_path(log_path(gone));
    assert_contains(daybook_ok("search", "--no-refresh", "EUNSUPPORTEDPROTOCOL"), "\nAt least 1 session found");
}

static void past_the_most_that_are_read_the_count_says_at_least(void **state)
{
    (void)state;
    for (int i = 0; i < 103; i++)
        session_that_printed(LOG_COPILOT, format("s%d", i), NPM_ERROR);
    const struct search_result *result = search_for("EUNSUPPORTEDPROTOCOL");
    assert_true(result->found == 100 && result->at_least);
}

static void a_subagents_output_counts_for_its_session(void **state)
{
    (void)state;
    struct log_writer *log = made_up_begin(LOG_CLAUDE, "a", "acme/shop", 1);
    log_prompt(log, "Look");
    struct log_writer *subagent = log_subagent_begin(log, "Explore", "Look closer", NULL);
    log_shell(subagent, "npm test | tail", NPM_ERROR, 0);
    log_subagent_end(subagent, "Nothing");
    made_up_flush(log);
    assert_hits("EUNSUPPORTEDPROTOCOL", "a");
    assert_non_null(first_match("EUNSUPPORTEDPROTOCOL")->subagent_id);
}

static void a_long_log_is_found_in_each_stretch_as_it_grows(void **state)
{
    (void)state;
    for (enum log_client client = LOG_COPILOT; client <= LOG_CODEX; client++) {
        struct log_writer *log = made_up_begin(client, format("s%d", client), "acme/shop", 1);
        for (int turn = 0; turn < 12; turn++) {
            struct buf output = {0};
            buf_repeat(&output, "nothing of note here\n", 12000);
            buf_printf(&output, "needle%dx%d\n", client, turn);
            log_prompt(log, "Again");
            log_shell(log, "make", arena_take(test_arena(), &output), 0);
            made_up_flush(log);
            if (turn > 8)
                refresh();
        }
        for (int turn = 0; turn < 12; turn++) {
            const struct search_match *match = first_match(format("needle%dx%d", client, turn));
            assert_true(match->turn == turn && match->call == turn);
        }
    }
}

static void a_hidden_session_leaves_no_filter(void **state)
{
    (void)state;
    session_that_printed(LOG_COPILOT, "a", NPM_ERROR);
    session_that_printed(LOG_COPILOT, "b", "ENOSPC");
    session_that_printed(LOG_COPILOT, "c", "EACCES");
    int64_t before = count_of("SELECT sum(length(slices)) FROM bulk_shelf");
    daybook_ok("hide", "b");
    assert_false(search_with((struct search_request){.text = "ENOSPC"})->awaits_logs);
    assert_true(count_of("SELECT sum(length(slices)) FROM bulk_shelf") < before);
    assert_hits("EUNSUPPORTEDPROTOCOL OR EACCES OR ENOSPC", "a c");
    daybook_ok("hide", "a");
    daybook_ok("hide", "c");
    assert_int_equal(count_of("SELECT count(*) FROM bulk_shelf"), 0);
    daybook_ok("unhide", "b");
    assert_hits("ENOSPC", "b");
}

static bool filter_has(const struct buf *filter, const char *word)
{
    uint32_t hash = bulk_hash(word, strlen(word));
    struct bulk_slices rest = {(const unsigned char *)filter->data, filter->length}, slice;
    for (int number = 0; bulk_next_slice(&rest, &slice); number++)
        if (number == bulk_slice_number(hash))
            return bulk_slice_has(slice, hash);
    return false;
}

static void a_filter_misses_no_word_and_seldom_errs(void **state)
{
    (void)state;
    for (int count = 1; count < 2 * MOST_STRETCH_WORDS; count *= 40) {
        struct buf text = {0};
        struct gathered gathered = {0};
        for (int i = 0; i < count; i++)
            buf_printf(&text, "word%d ", i);
        gather_bulk(&gathered, 0, text.data);
        gather_batch(&gathered, &(struct history){0});
        assert_int_equal(gathered.stretches.count, 1 + count / MOST_STRETCH_WORDS);
        int errors = 0;
        for (int i = 0; i < count; i += 1 + count / 500)
            assert_true(filter_has(&gathered.stretches.items[i / MOST_STRETCH_WORDS].filter, format("word%d", i)));
        for (int i = 0; i < 2000; i++)
            errors += filter_has(&gathered.stretches.items[0].filter, format("other%d", i));
        assert_in_range(errors, 0, 2);
        gathered_release(&gathered);
        buf_release(&text);
    }
}

static void a_list_of_paths_has_each_part_of_each_and_no_other(void **state)
{
    (void)state;
    const char *paths[] = {"/src/shop/cart/total.c", "/src/shop/card.c", "/src/shop/cart"};
    struct buf list = {0};
    path_list_pack(&list, &(struct strings){paths, COUNT_OF(paths), 0});
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (size_t start = 0; paths[i][start]; start++)
            for (int length = 1; paths[i][start + (size_t)length - 1]; length++)
                assert_true(path_list_has(list.data, list.length, format("%.*s", length, paths[i] + start)));
    for (const char *const *part = ARGS("shop/total", "card/", "car/", ".cd"); *part; part++)
        assert_false(path_list_has(list.data, list.length, *part));
    buf_release(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(output_and_written_code_are_found_for_each_client),
        HOME_TEST(a_keystroke_reads_no_log),
        HOME_TEST(words_count_where_they_stand_together),
        HOME_TEST(a_message_with_other_numbers_is_near),
        HOME_TEST(text_ranks_before_output_unless_a_line_was_pasted),
        HOME_TEST(what_cannot_be_confirmed_is_not_shown_and_the_count_says_so),
        HOME_TEST(past_the_most_that_are_read_the_count_says_at_least),
        HOME_TEST(a_subagents_output_counts_for_its_session),
        HOME_TEST(a_long_log_is_found_in_each_stretch_as_it_grows),
        HOME_TEST(a_hidden_session_leaves_no_filter),
        HOME_TEST(a_filter_misses_no_word_and_seldom_errs),
        HOME_TEST(a_list_of_paths_has_each_part_of_each_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
