/* What is half remembered, what the screen shows, and the order of hits. */
#include "tests/support/support.h"

#include "store/query/search/spelling.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"
#include "tests/store/query/search/searching.h"
#include "tests/support/made_up.h"
#include "tests/support/random.h"

#include <string.h>

#define HASH "6b33b46f09a1c2d3e4f5a6b7c8d9e0f1a2b3c4d5"

static void write_history(void)
{
    struct log_writer *log = made_up_session(LOG_COPILOT, "coupon", "Add discount codes", "They take a share off.");
    log_prompt(log, "Commit it");
    log_shell(log, "git commit -m Add", "[main 6b33b46] Add", 0);
    made_up_flush(log);
    made_up_session(LOG_CLAUDE, "token", "Audit the login", "A token never expires. See lock_retry_count.");
    made_up_session(LOG_CODEX, "tax", "Fix cart tax rounding", "It rounded each line; now ETIMEDOUT is left.");
    made_up_session(LOG_COPILOT, "rate", "Change the tax rate", "Проверка прошла. 修改登录流程");
}

static void assert_near(const char *typed, const char *id, const char *changes)
{
    const struct search_result *result = search_for(typed);
    assert_int_equal(result->found, 0);
    assert_string_equal(result->near.count ? result->near.items[0]->id : "nothing", id);
    assert_string_equal(text_or(first_match(typed)->changes, ""), changes);
}

static void a_slip_another_form_or_half_a_word_is_near(void **state)
{
    (void)state;
    write_history();
    assert_near("discout", "coupon", "discout → discount");
    assert_near("dicsount", "coupon", "dicsount → discount");
    assert_near("провекра", "rate", "провекра → Проверка");
    assert_near("expiring tokens", "token", "expiring → expires, tokens → token");
    assert_near("disc code", "coupon", "disc → discount, code → codes");
    assert_string_equal(match_text(first_match("discout")), "turn/0: Add [discount] codes They take a share off.");
}

static void a_sentence_or_a_word_too_many_is_near(void **state)
{
    (void)state;
    write_history();
    assert_near("how did I fix the rounding bug in tax?", "tax", "without bug");
    assert_near("tax rounding fix approach", "tax", "without approach");
    assert_near("what was the cart's rounding?", "tax", "");
    assert_near("登录的流程", "rate", "");
}

static void the_middle_of_a_word_or_hash_is_near(void **state)
{
    (void)state;
    write_history();
    assert_near("TIMEDOUT", "tax", "TIMEDOUT → ETIMEDOUT");
    assert_near("b33b46", "coupon", "b33b46 → 6b33b46");
    assert_near(HASH, "coupon", HASH " → 6b33b46");
    assert_near("ock_retry_cou", "token", "ock_retry_cou → lock_retry_count");
}

static void nonsense_finds_nothing(void **state)
{
    (void)state;
    write_history();
    assert_hits("xqzzyv", "");
    assert_hits("purple elephants waltzing", "");
    assert_hits("wibble wobble tax", "");
    assert_hits("why would they", "");
    assert_hits("6b33b47", ""); /* another hash, and no slip */
}

static void quotes_minus_and_filters_hold_for_near_hits(void **state)
{
    (void)state;
    write_history();
    assert_hits("tax approach", "~ rate tax");
    assert_hits("tax approach -rate", "~ tax");
    assert_hits("tax approach agent:codex", "~ tax");
    assert_hits("tax approach \"each line\"", "~ tax");
    assert_hits("\"discout\"", "");
    assert_hits("tax \"line each\"", "");
}

static void near_hits_follow_only_a_few_exact_ones(void **state)
{
    (void)state;
    made_up_session(LOG_COPILOT, "form", "Wrap it", "It was deployed.");
    for (int i = 0; i < 4; i++)
        made_up_session(LOG_COPILOT, format("s%d", i), "Deploying", "Done");
    assert_hits("deploying", "s0 s1 s2 s3 ~ form");
    assert_string_equal(hits_of(search_with((struct search_request){.text = "deploying"})), "s0 s1 s2 s3");
    made_up_session(LOG_COPILOT, "s4", "Deploying", "Done");
    assert_hits("deploying", "s0 s1 s2 s3 s4");
}

static void a_month_lifts_the_sessions_of_that_time(void **state)
{
    (void)state;
    made_up_turn(made_up_begin(LOG_COPILOT, "december", "acme/shop", 24), "Rotate the keys", "Done");
    made_up_turn(made_up_begin(LOG_COPILOT, "october", "acme/shop", 24 * 70), "Rotate the keys", "Done");
    assert_hits("when did we rotate keys?", "~ december october");
    assert_hits("when did we rotate keys in October?", "~ october december");
    assert_null(first_match("when did we rotate keys in October?")->changes);
}

static struct log_writer *begin_on(const char *id, const char *branch, int hours_ago)
{
    return log_begin(home_path(""), &(struct log_start){.id = id,
                                                        .cwd = "/src/a",
                                                        .repository = "acme/ledger",
                                                        .branch = branch,
                                                        .time_ms = time_now() - hours_ago * HOUR_MS});
}

static void end_with(struct log_writer *log, const char *prompt)
{
    struct error err;
    log_prompt(log, prompt);
    log_reply(log, "Done");
    require(log_end(log, &err), &err);
}

static void a_name_alone_ranks_last_and_an_id_first(void **state)
{
    (void)state;
    end_with(begin_on("1654e000-c242", "fix/tax-rounding", 1), "Tidy up");
    end_with(begin_on("said", "main", 2), "Go on from 1654e000: tax, and its rounding");
    assert_hits("tax rounding", "said 1654e000-c242");
    assert_string_equal(match_text(first_match("fix/tax-rounding")), "branch/-1: [fix/tax-rounding]");
    assert_string_equal(match_text(first_match("ledger")), "repository/-1: acme/[ledger]");
    assert_hits("1654e000", "1654e000-c242 said");
    assert_string_equal(match_text(first_match("1654E000-c2")), "id/-1: [1654e000-c242]");
    assert_hits("rounding -fix", "said");
    for (const char *const *typed = ARGS("tax-rounding", "1654e000-c242"); *typed; typed++)
        assert_string_equal(hits_of(search_with((struct search_request){.text = *typed, .once = true})),
                            "1654e000-c242");
}

static void the_best_is_first_across_repositories(void **state)
{
    (void)state;
    made_up_turn(made_up_begin(LOG_COPILOT, "title", "acme/shop", 9), "Fix tax rounding", "Done");
    made_up_turn(made_up_begin(LOG_COPILOT, "together", "acme/infra", 5), "Look", "The tax has a rounding error.");
    struct log_writer *log = made_up_begin(LOG_COPILOT, "apart", "acme/shop", 1);
    made_up_turn(log, "Look", "The tax is here.");
    made_up_turn(log, "More", "A rounding error.");
    assert_hits("tax rounding", "title together apart");
    assert_string_equal(hits_of(search_with((struct search_request){.text = "tax rounding"})), "apart title together");
}

static void korean_is_found_composed_or_not(void **state)
{
    (void)state;
    const char *decomposed = "\u1112\u116c\u110b\u1174\u1105\u1169\u11a8";
    made_up_session(LOG_COPILOT, "nfd", format("Open %s.txt", decomposed), "Done");
    made_up_session(LOG_COPILOT, "nfc", "Open 회의록.txt", "Done");
    assert_hits("회의록", "nfc nfd");
    assert_hits(decomposed, "nfc nfd");
    assert_hits("의록.txt", "nfc nfd");
}

static void a_hidden_sessions_words_leave_the_list(void **state)
{
    (void)state;
    write_history();
    refresh();
    daybook_ok("hide", "coupon");
    assert_hits("discout", "");
    struct stmt words = query_prepare(test_query(), "SELECT text FROM word UNION ALL SELECT words FROM word_page");
    while (stmt_next(&words))
        assert_lacks(stmt_text(&words, 0), "discount");
    assert_true(stmt_finish(&words, NULL));
    assert_near("roundng", "tax", "roundng → rounding");
}

static void an_excluded_sessions_words_cannot_be_read(void **state)
{
    (void)state;
    made_up_turn(made_up_begin(LOG_COPILOT, "a", "acme/secret", 1), "Plan the takeover", "Done");
    assert_hits("takeovr", "~ a");
    write_file(".config/daybook/config.ini", "[history]\nexclude = acme/secret\n");
    assert_hits("takeovr", "");
    assert_contains(daybook("sql", "SELECT text FROM word").errors, "refused");
    assert_contains(daybook("sql", "SELECT * FROM main.WORD_PAGE").errors, "refused");
    assert_contains(daybook_ok("sql", "WITH word (w) AS (SELECT 'mine') SELECT w FROM word"), "mine");
}

/* A word that the list lacked would not be found at all. */
static void the_word_list_has_every_word_of_every_document(void **state)
{
    (void)state;
    home_add_sample("claude-code");
    daybook_ok("note", "last", "ask the platypus");
    struct query *query = test_query();
    struct stmt documents = query_prepare(query, "SELECT content FROM document");
    struct stmt listed = query_prepare(query, "SELECT 1 FROM word WHERE text = ?1");
    int words = 0;
    while (stmt_next(&documents)) {
        char *text = arena_strdup(test_arena(), stmt_text(&documents, 0)), *rest;
        for (char *word = strtok_r(text, " \n/", &rest); word; word = strtok_r(NULL, " \n/", &rest)) {
            if (strlen(word) < 3 || strlen(word) > 60 || word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789")])
                continue;
            stmt_bind_values(&listed, VALUES((const char *)word));
            if (!stmt_next(&listed))
                fail_msg("%s is not listed", word);
            words++;
        }
    }
    assert_true(stmt_finish(&listed, NULL) && stmt_finish(&documents, NULL));
    assert_true(words > 200);
}

static const char *with_a_slip(uint64_t *seed, const char *word)
{
    int at = (int)random_below(seed, strlen(word) - 1);
    switch (random_below(seed, 4)) {
    case 0:
        return format("%.*s%s", at, word, word + at + 1);
    case 1:
        return format("%.*sz%s", at, word, word + at);
    case 2:
        return format("%.*sz%s", at, word, word + at + 1);
    default:
        return format("%.*s%c%c%s", at, word, word[at + 1], word[at], word + at + 2);
    }
}

static void every_misspelling_keeps_a_piece_of_its_word(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 2000; i++) {
        const char *word = format("%.*s", 6 + (int)random_below(&seed, 9), "abcdefghijklmn");
        const char *typed = with_a_slip(&seed, word);
        assert_int_equal(spelling_slips(typed, strlen(typed), word, strlen(word)), 1);
        if (strlen(word) > 10)
            typed = with_a_slip(&seed, typed);
        if (spelling_slips(typed, strlen(typed), word, strlen(word)) < 0)
            continue;
        struct strings pieces = {0};
        bool kept = false;
        spelling_add_pieces(typed, test_arena(), &pieces);
        LIST_EACH (const char *const, piece, pieces)
            kept |= strstr(format("\n%s\n", word), *piece) != NULL;
        LIST_RELEASE(pieces);
        if (!kept)
            fail_msg("%s has no piece of %s", word, typed);
    }
    assert_int_equal(spelling_slips("tset", 4, "test", 4), 1);
    assert_int_equal(spelling_slips("best", 4, "test", 4), -1);
    assert_int_equal(spelling_slips("chekcot", 7, "checkout", 8), -1);
    assert_int_equal(spelling_slips("authetnicaton", 13, "authentication", 14), 2);
}

static void scripts_get_no_guesses_unless_they_ask(void **state)
{
    (void)state;
    write_history();
    assert_string_equal(daybook_ok("search", "--json", "discout"), "[]\n");
    assert_lacks(daybook_ok("search", "--csv", "discout"), "coupon");
    assert_contains(daybook_ok("search", "discout"), "Nothing found");
    assert_null(json_get(daybook_json("search", "--json", "tax")->child, "match"));
    const cJSON *rows = daybook_json("search", "--json", "--near", "tax", "rounding");
    assert_string_equal(json_text(rows->child, "match"), "exact");
    assert_string_equal(json_text(rows->child->next, "match"), "near");
    assert_string_equal(json_text(rows->child->next, "changes"), "without rounding");
    const char *text = daybook_ok("search", "--near", "tax", "rounding");
    assert_contains(text, "Near matches");
    assert_contains(text, "1 session found");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_slip_another_form_or_half_a_word_is_near),
        HOME_TEST(a_sentence_or_a_word_too_many_is_near),
        HOME_TEST(the_middle_of_a_word_or_hash_is_near),
        HOME_TEST(nonsense_finds_nothing),
        HOME_TEST(quotes_minus_and_filters_hold_for_near_hits),
        HOME_TEST(near_hits_follow_only_a_few_exact_ones),
        HOME_TEST(a_month_lifts_the_sessions_of_that_time),
        HOME_TEST(a_name_alone_ranks_last_and_an_id_first),
        HOME_TEST(the_best_is_first_across_repositories),
        HOME_TEST(korean_is_found_composed_or_not),
        HOME_TEST(a_hidden_sessions_words_leave_the_list),
        HOME_TEST(an_excluded_sessions_words_cannot_be_read),
        HOME_TEST(the_word_list_has_every_word_of_every_document),
        HOME_TEST(every_misspelling_keeps_a_piece_of_its_word),
        HOME_TEST(scripts_get_no_guesses_unless_they_ask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
