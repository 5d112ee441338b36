#include "store/exchange/mask.h"
#include "store/report/markdown.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#include <string.h>

/* Made up, and put together here so that no scanner takes this file for a leak. */
#define RANDOM "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
#define TOKEN "ghp_" RANDOM
#define KEY_LINE RANDOM "+/" RANDOM
#define BEGIN                                                                                                          \
    "-----BEGIN OPENSSH "                                                                                              \
    "PRIVATE KEY-----"
#define END                                                                                                            \
    "-----END OPENSSH "                                                                                                \
    "PRIVATE KEY-----"

static const char *masked_by(size_t (*mask)(struct buf *, const char *), const char *text)
{
    struct buf once = {0}, twice = {0};
    mask(&once, text);
    assert_int_equal(mask(&twice, buf_text(&once)), 0);
    buf_release(&twice);
    return arena_take(test_arena(), &once);
}

#define assert_masked(text, expected) assert_string_equal(masked_by(mask_text, text), expected)

static void vendors_tokens_are_masked(void **state)
{
    (void)state;
    static const char *const PREFIXES[] = {
        "ghp_",     "gho_", "github_pat_11_", "glpat-",   "sk-ant-api03-",
        "sk-proj-", "sk-",  "sk_live_",       "AIza",     "xoxb-1-",
        "npm_",     "hf_",  "ya29.",          "pypi-AgE", "hooks.slack.com/services/T0/B0/"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        assert_masked(format("use '%s" RANDOM "' here", PREFIXES[i]), "use '[masked]' here");
    assert_masked(
        "id AKIA"
        "IOSFODNN7EXAMPLE.",
        "id [masked].");
    assert_masked(
        "eyJ"
        "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." RANDOM " ok",
        "[masked] ok");
    assert_masked("\x1b[32m" TOKEN "\\nsk-" RANDOM, "\x1b[32m[masked]\\n[masked]");
}

static void passwords_and_headers_are_masked(void **state)
{
    (void)state;
    assert_masked("postgres://app:hunter2@db:5432/shop", "postgres://app:[masked]@db:5432/shop");
    assert_masked("redis://:p@ss:w0rd@cache and a@b.example", "redis://:[masked]@cache and a@b.example");
    assert_masked("https://" TOKEN "@github.com/a/b", "https://[masked]@github.com/a/b");
    assert_masked("https://" TOKEN ":x-oauth-basic@github.com/a/b", "https://[masked]@github.com/a/b");
    assert_masked("-H 'Authorization: Basic ZGV2OnB3ZA=='", "-H 'Authorization: Basic [masked]'");
    assert_masked("Bearer " RANDOM "\n", "Bearer [masked]\n");
    assert_masked("aws_secret_access_key = " RANDOM "/x+y\n", "aws_secret_access_key = [masked]\n");
    assert_masked("{\"password\": \"tr0ub4dor!\"}", "{\"password\": \"[masked]\"}");
}

static void private_keys_are_masked_however_they_are_quoted(void **state)
{
    (void)state;
    assert_masked("a\n" BEGIN "\r\n" KEY_LINE "\r\nAB==\r\n" END "\nb", "a\n[masked]\nb");
    assert_masked("+" BEGIN "\n+" KEY_LINE "\n+" KEY_LINE "\n+" END "\n x\n", "+[masked]\n x\n");
    assert_masked("\"" BEGIN "\\n" KEY_LINE "\\n" END "\\n\"", "\"[masked]\\n\"");
    assert_masked(BEGIN "\n" KEY_LINE "\nwhy is it refused?", "[masked]\nwhy is it refused?");
    assert_masked("head\n" ELLIPSIS "\nq7R8\n" KEY_LINE "\nAB==\n" END, "head\n" ELLIPSIS "\n[masked]");
}

static void the_start_of_a_secret_that_was_cut_is_masked(void **state)
{
    (void)state;
    assert_masked("Use ghp_a1B2c3" ELLIPSIS, "Use [masked]" ELLIPSIS);
    assert_masked("Use ghp_a1B2... or ghp_a1B2", "Use [masked]... or [masked]");
    assert_masked("Bearer a1B2c3" ELLIPSIS, "Bearer [masked]" ELLIPSIS);
    assert_masked("Open mysql://root:hunt" ELLIPSIS, "Open mysql://root:[masked]" ELLIPSIS);
    assert_masked(BEGIN " a1B2c3" ELLIPSIS, "[masked]" ELLIPSIS);
}

static void no_cut_of_a_title_shows_the_start_of_a_password(void **state)
{
    (void)state;
    static const struct {
        const char *before, *secret;
    } CASES[] = {
        {"Log in with password=", "CorrectHorseBattery9"},
        {"Why does \"api_key\": \"", RANDOM},
        {"Open postgres://app:", "9lives-of-a-cat"},
        {"Send Authorization: Basic ", "ZGV2OnB3ZA=="},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (int shown = 2; shown <= (int)strlen(CASES[i].secret); shown++)
            assert_masked(format("%s%.*s" ELLIPSIS, CASES[i].before, shown, CASES[i].secret),
                          format("%s[masked]" ELLIPSIS, CASES[i].before));
    assert_masked("Open http://localhost:80" ELLIPSIS, "Open http://localhost:80" ELLIPSIS);
}

static void escapes_of_markdown_do_not_hide_a_secret(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"password=tr0*b4dor~a~ now", "password=[masked] now"},
        {"mysql://root:a*b&c_@db", "mysql://root:[masked]@db"},
        {"AIza"
         "Sy_-" RANDOM,
         "[masked]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct buf markdown = {0};
        markdown_add_text(&markdown, CASES[i][0], SIZE_MAX);
        assert_masked(arena_take(test_arena(), &markdown), CASES[i][1]);
    }
}

static void ordinary_text_and_code_stay(void **state)
{
    (void)state;
    static const char *const TEXTS[] = {
        "",
        "task-1234567890abcdefghijklmnop risk-assessment-for-the-2026-release",
        "sk-learn-compatible-estimator-interface npm_config_registry",
        "http://localhost:8080/a@b ssh://git@github.com:22/a git@github.com:a/b",
        "postgres://app:${PASSWORD}@db",
        "token = next_token2(lexer); password: string; max_token = 100000000; secret=$SECRET_2026",
        ("if (pem.startsWith(\"" BEGIN "\")) return parse(pem);"),
        "commit 6b33b464d14b744c03fc451e56c150c1608aedb4, the bearer of bad news, 登录",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        assert_masked(TEXTS[i], TEXTS[i]);
    assert_masked(NULL, "");
}

static void what_narrower_masking_left_of_a_password_is_masked(void **state)
{
    (void)state;
    assert_masked("DB_PASSWORD='[masked]&" RANDOM "'", "DB_PASSWORD='[masked]'");
    assert_masked("(curl -u me]]:[masked]", "(curl -u me]]:[masked]");
}

static void json_stays_valid(void **state)
{
    (void)state;
    const char *json = quoted("{'a':['x\\n" TOKEN "',1],'API_KEY':'" RANDOM "','url':'https:\\/\\/u:p\\u0077@h'}");
    assert_string_equal(masked_by(mask_json, json),
                        quoted("{'a':['x\\n[masked]',1],'API_KEY':'[masked]','url':'https://u:[masked]@h'}"));
    assert_string_equal(masked_by(mask_json, quoted("{'Authorization':'Basic ZGV2OnB3ZA==','password':'a&b(1?c'}")),
                        quoted("{'Authorization':'Basic [masked]','password':'[masked]'}"));
    assert_string_equal(masked_by(mask_json, "[ 9007199254740993 ]"), "[ 9007199254740993 ]");
    assert_string_equal(masked_by(mask_json, "{\"cut\":\"" TOKEN), "{\"cut\":\"[masked]");
}

static void calls_keep_their_place_in_a_masked_reply(void **state)
{
    (void)state;
    struct history history = {.session = {.id = "s", .title = TOKEN}};
    LIST_ADD(history.turns, (struct turn){.prompt = TOKEN, .reply = "Got " TOKEN ".\n\nDone " TOKEN});
    LIST_ADD(history.calls, (struct call){.subject = TOKEN, .reply_offset = strlen("Got " TOKEN ".")});
    LIST_ADD(history.calls, (struct call){.number = 1, .turn = 1, .reply_offset = 30});
    LIST_ADD(history.thoughts, (struct thought){.text = TOKEN, .reply_offset = strlen("Got ghp")});
    LIST_ADD(history.touches, (struct touch){.path = "/.env", .diff = "+" TOKEN});
    LIST_ADD(history.checkpoints, (struct checkpoint){.sections[SECTION_NEXT_STEPS] = (TOKEN)});
    LIST_ADD(history.marks, (struct mark){.session_id = "s", .kind = MARK_NOTE, .value = TOKEN});
    assert_int_equal(mask_history(&history), 9);
    assert_string_equal(history.turns.items[0].reply, "Got [masked].\n\nDone [masked]");
    assert_int_equal(history.calls.items[0].reply_offset, strlen("Got [masked]."));
    assert_int_equal(history.calls.items[1].reply_offset, 30);
    assert_int_equal(history.thoughts.items[0].reply_offset, strlen("Got [masked]"));
    assert_string_equal(history.touches.items[0].diff, "+[masked]");
    history_release(&history);
}

static void colour_codes_hide_nothing(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"\033[01;31m\033[KAPI_KEY\033[m\033[K=q7R8s9T0u1V2w3X4 on",
         "\033[01;31m\033[KAPI_KEY\033[m\033[K=[masked] on"},
        {"a \033[1mghp_\033[mz9Y8x7W6v5U4t3S2r1Q0p9O8n7M6l5K4j3I2\033[m b", "a \033[1m[masked]\033[m b"},
        {"\033[34m\"password\"\033[0m: \033[32m\"q7R8s9T0u1V2\"\033[0m",
         "\033[34m\"password\"\033[0m: \033[32m\"[masked]\"\033[0m"},
        {"\033[31mnothing\033[m \033[", "\033[31mnothing\033[m \033["},
        {"\033[m", "\033[m"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct buf out = {0};
        mask_text(&out, CASES[i][0]);
        assert_string_equal(arena_take(test_arena(), &out), CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(vendors_tokens_are_masked),
        HOME_TEST(passwords_and_headers_are_masked),
        HOME_TEST(private_keys_are_masked_however_they_are_quoted),
        HOME_TEST(the_start_of_a_secret_that_was_cut_is_masked),
        HOME_TEST(no_cut_of_a_title_shows_the_start_of_a_password),
        HOME_TEST(escapes_of_markdown_do_not_hide_a_secret),
        HOME_TEST(ordinary_text_and_code_stay),
        HOME_TEST(what_narrower_masking_left_of_a_password_is_masked),
        HOME_TEST(json_stays_valid),
        HOME_TEST(calls_keep_their_place_in_a_masked_reply),
        HOME_TEST(colour_codes_hide_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
