#include "tests/support/support.h"

#include "tests/support/random.h"

#include <string.h>

static const char *written(const cJSON *value)
{
    struct buf out = {0};
    if (value)
        json_put_value(&out, NULL, value, SIZE_MAX);
    return arena_take(test_arena(), &out);
}

/* From a block of its exact size, so that ASan sees a look past the end. "" if it is refused. */
static const char *by_us(const char *text, size_t length, const char *const unread[], struct error *err)
{
    struct arena arena = {0};
    char *exact = memcpy(xmalloc(length), text, length);
    const char *result = written(json_parse_record(&arena, exact, length, unread, err));
    free(exact);
    arena_release(&arena);
    return result;
}

static void assert_as_by_cjson(const char *text)
{
    cJSON *theirs = json_parse(text, NULL);
    assert_string_equal(by_us(text, strlen(text), NULL, NULL), written(theirs));
    cJSON_Delete(theirs);
}

static void any_mix_of_pieces_reads_as_cjson_reads_it(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"{",
                                         "}",
                                         "[",
                                         "]",
                                         ",",
                                         ":",
                                         "\"",
                                         "\"a\"",
                                         "{\"k\":",
                                         " ",
                                         "\t",
                                         "1",
                                         "-0",
                                         "1.5",
                                         "e3",
                                         "1e999",
                                         "true",
                                         "false",
                                         "null",
                                         "\\n",
                                         "\\\"",
                                         "\\\\",
                                         "\\/",
                                         "\\x",
                                         "é",
                                         "\xff",
                                         "007",
                                         "\\u00e9",
                                         "\\ud83d",
                                         "\\ude00",
                                         "\\u0000",
                                         "-",
                                         ".",
                                         "x\x1b",
                                         "日本",
                                         "tru",
                                         "sixteen letters.",
                                         "9007199254740993",
                                         "123456789012345"};
    uint64_t random = 1;
    for (int round = 0; round < 30000; round++) {
        struct buf text = {0};
        for (size_t count = 1 + random_below(&random, 6); count; count--)
            buf_puts(&text, RANDOM_ITEM(&random, PIECES));
        assert_as_by_cjson(text.data);
        assert_as_by_cjson(format("[%s]", text.data));
        assert_as_by_cjson(format("{\"text\":\"%s\",\"next\":[2]}", text.data));
        buf_release(&text);
    }
}

static void a_record_cut_anywhere_is_refused(void **state)
{
    (void)state;
    const char *text = quoted("{'a':[1.5,true,null,{'b':'a text of some length \\ud83d\\ude00\\n'}],'c':'d'}");
    for (size_t length = 1; length < strlen(text); length++) {
        struct error err = {0};
        assert_string_equal(by_us(text, length, NULL, NULL), "");
        assert_string_equal(by_us(text, length, ARGS("a"), &err), "");
        assert_int_equal(err.kind, ERROR_CORRUPT);
    }
}

static void unread_members_are_left_out_and_no_others(void **state)
{
    (void)state;
    const char *text =
        quoted("{'a':{'big':{'x':['y']},'bigger':1,'bi':2},'big':3,'list':[{'data':'z','n':4},5],'last':'e'}");
    assert_string_equal(by_us(text, strlen(text), ARGS("a.big", "list.data", "last"), NULL),
                        quoted("{'a':{'bigger':1,'bi':2},'big':3,'list':[{'n':4},5]}"));
}

static void nesting_has_a_limit(void **state)
{
    (void)state;
    for (int depth = CJSON_NESTING_LIMIT; depth <= CJSON_NESTING_LIMIT + 1; depth++) {
        struct buf text = {0};
        struct error err = {0};
        buf_repeat(&text, "[", depth);
        buf_repeat(&text, "]", depth);
        by_us(text.data, text.length, NULL, &err);
        assert_int_equal(err.kind, depth > CJSON_NESTING_LIMIT ? ERROR_LIMIT : ERROR_NONE);
        buf_release(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(any_mix_of_pieces_reads_as_cjson_reads_it),
        HOME_TEST(a_record_cut_anywhere_is_refused),
        HOME_TEST(unread_members_are_left_out_and_no_others),
        HOME_TEST(nesting_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
