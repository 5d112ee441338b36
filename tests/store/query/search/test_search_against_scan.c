/* Every way of answering a search gives what a naive scan of the text gives, which knows nothing of the tokenizer. */
#include "tests/support/support.h"

#include "store/query/search/search_match.h"
#include "store/util/text.h"
#include "tests/support/made_up.h"
#include "tests/support/random.h"

#include <string.h>

enum {
    SESSIONS = 60,
    MOST_TURNS = 4,
    QUERIES = 1200,
    REPOSITORIES = 4
};

/* No word here starts one that the log writer adds. */
static const char *const WORDS[] = {"k",    "ka",    "kap",    "kapo",  "kapok", "kapoks", "kiwi",
                                    "quay", "quays", "quince", "yak",   "yew",   "zinc",   "zincky",
                                    "zed",  "jo",    "jot",    "joust", "vex",   "wok"};

struct recorded {
    const char *id;
    size_t repository;
    struct strings turns; /* prompt and reply or error, with a space on either side */
};

static uint64_t seed = 7;
static struct recorded sessions[SESSIONS];

static const char *sentence(void)
{
    static const char *const GLUE[] = {" ", " ", " ", "/", "_", ", "};
    const char *text = RANDOM_ITEM(&seed, WORDS);
    for (size_t more = random_below(&seed, 4); more; more--)
        text = format("%s%s%s", text, RANDOM_ITEM(&seed, GLUE), RANDOM_ITEM(&seed, WORDS));
    return text;
}

static void write_sessions(void)
{
    struct log_writer *logs[SESSIONS];
    for (int turn = 0; turn < MOST_TURNS; turn++) {
        const char *errors[SESSIONS] = {0};
        for (int i = 0; i < SESSIONS; i++) {
            if (!turn) {
                sessions[i] = (struct recorded){format("s%02d", i), random_below(&seed, REPOSITORIES), {0}};
                logs[i] =
                    made_up_begin(LOG_COPILOT, sessions[i].id, format("acme/r%zu", sessions[i].repository), i + 1);
            }
            const char *prompt = sentence(), *reply = sentence();
            if (turn && random_below(&seed, 2))
                continue;
            if (random_below(&seed, 4)) {
                made_up_turn(logs[i], prompt, reply);
            } else {
                log_prompt(logs[i], prompt);
                made_up_flush(logs[i]);
                errors[i] = reply;
            }
            LIST_ADD(sessions[i].turns, format(" %s %s ", prompt, reply));
        }
        /* Every other round's errors come in a later read than their prompts. */
        if (turn % 2)
            refresh();
        for (int i = 0; i < SESSIONS; i++)
            if (errors[i]) {
                log_error(logs[i], errors[i]);
                made_up_flush(logs[i]);
            }
        refresh();
    }
}

/* With `joined`, a `/` or `_` becomes `+`, as in a typed path; else all that parts two words becomes one space. */
static const char *normalized(const char *text, bool joined)
{
    struct buf out = {0};
    for (; *text; text++)
        if (*text != ',')
            buf_putc(&out, (char)(*text != '/' && *text != '_' ? *text : joined ? '+' : ' '));
    return arena_take(test_arena(), &out);
}

struct typed_term {
    const char *words;
    bool joined, prefix, negated, or_previous;
    size_t repository; /* for a filter, which has no words */
};

static bool scan(const struct recorded *session, const struct typed_term *term)
{
    if (!term->words)
        return session->repository == term->repository;
    LIST_EACH (const char *const, turn, session->turns) {
        const char *text = normalized(*turn, term->joined);
        for (const char *at = text; (at = strstr(at, term->words)); at++)
            if (strchr(" +", at[-1]) && (term->prefix || strchr(" +", at[strlen(term->words)])))
                return true;
    }
    return false;
}

static const char *make_query(struct typed_term *terms, size_t count)
{
    const char *typed = "";
    struct typed_term *last_word = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *first = RANDOM_ITEM(&seed, WORDS), *second = RANDOM_ITEM(&seed, WORDS), *shown = first;
        struct typed_term *term = &terms[i];
        size_t kind = random_below(&seed, 8);
        *term =
            (struct typed_term){first, .negated = !random_below(&seed, 5), .or_previous = i && !random_below(&seed, 4)};
        if (kind == 0) {
            term->words = NULL;
            term->repository = random_below(&seed, REPOSITORIES);
            shown = format("repo:r%zu", term->repository);
        } else if (kind == 1) {
            term->words = format("%s %s", first, second);
            shown = format("\"%s\"", term->words);
        } else if (kind == 2) {
            term->joined = true;
            term->words = format("%s+%s", first, second);
            shown = format("%s/%s", first, second);
        }
        last_word = !kind || term->negated ? last_word : kind == 1 ? NULL : term;
        typed = format("%s %s%s%s", typed, term->or_previous ? "OR " : "", term->negated ? "-" : "", shown);
    }
    if (last_word)
        last_word->prefix = true;
    return typed;
}

static bool is_hit(const struct recorded *session, const struct typed_term *terms, size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        any = (terms[i].or_previous && any) || scan(session, &terms[i]) != terms[i].negated;
        if (!any && (i + 1 == count || !terms[i + 1].or_previous))
            return false;
    }
    return true;
}

/* Sessions are numbered newest first, and a repository stands where its newest hit does. */
static const char *expected_list(const struct typed_term *terms, size_t count)
{
    bool hits[SESSIONS];
    struct buf ids = {0};
    for (int i = 0; i < SESSIONS; i++)
        hits[i] = is_hit(&sessions[i], terms, count);
    for (int newest = 0; newest < SESSIONS; newest++)
        for (int i = newest, wanted = hits[newest]; wanted && i < SESSIONS; i++)
            if (hits[i] && sessions[i].repository == sessions[newest].repository) {
                buf_join(&ids, " ", sessions[i].id);
                hits[i] = false;
            }
    return arena_take(test_arena(), &ids);
}

static const char *listed(struct query *query, struct search_request request)
{
    struct search_result result;
    struct error err;
    struct buf ids = {0};
    require(query_search(query, &request, &result, &err), &err);
    assert_int_equal(result.listed, SESSIONS);
    assert_int_equal(result.found, result.partial ? SESSIONS : result.hits.count);
    LIST_EACH (const struct session_row *const, hit, result.hits)
        buf_join(&ids, " ", (*hit)->id);
    if (result.hits.count && result.pattern.terms.count == 1 && pattern_has_text(&result.pattern)) {
        struct search_match match;
        require(query_search_match(query, &result, *LIST_LAST(result.hits), false, &match, &err), &err);
        assert_true(match.highlights.count > 0);
        search_match_release(&match);
    }
    search_result_release(&result);
    return arena_take(test_arena(), &ids);
}

static void searches_equal_a_naive_scan(void **state)
{
    (void)state;
    write_sessions();
    struct query *kept = test_query(), *cold = test_query();
    assert_string_equal(listed(cold, (struct search_request){.enough = 25}),
                        format("%.*s", 25 * 4 - 1, expected_list(NULL, 0)));
    int with_hits = 0;
    for (int i = 0; i < QUERIES; i++) {
        struct typed_term terms[3];
        size_t count = 1 + random_below(&seed, COUNT_OF(terms));
        const char *typed = make_query(terms, count), *ids = expected_list(terms, count);
        const char *expected = format("%s: %s", typed, ids);
        assert_string_equal(format("%s: %s", typed, listed(kept, (struct search_request){.text = typed})), expected);
        if (i % 10 == 0) {
            struct query *fresh = query_open(query_settings(kept), NULL);
            const char *once = listed(fresh, (struct search_request){.text = typed, .once = true});
            query_close(fresh);
            assert_string_equal(format("%s: %s", typed, once), expected);
        }
        with_hits += *ids != '\0';
    }
    assert_true(with_hits > QUERIES / 2);
    for (int i = 0; i < SESSIONS; i++)
        LIST_RELEASE(sessions[i].turns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(searches_equal_a_naive_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
