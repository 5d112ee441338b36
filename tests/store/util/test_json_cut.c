#include "tests/support/support.h"

#include "store/util/json_cut.h"
#include "store/util/jsonl.h"

#include <string.h>

#define PATHS ARGS("a.big", "list.data", "last")
#define RECORD                                                                                                         \
    "{'a':{'big':{'x':['y]\\'','\\\\']},'bigger':1,'bi':2},'big':3, 'list':[{'data': 'z','n':4},5,[]],'last':'e'}"

/* From a block of its exact size, so that ASan sees a look past the end. */
static const char *after_cut(const char *text, size_t length)
{
    struct buf out = {0};
    char *exact = memcpy(xmalloc(length), text, length);
    bool was_cut = json_cut(exact, length, PATHS, &out);
    free(exact);
    const char *result = arena_take(test_arena(), &out);
    return was_cut ? result : arena_strndup(test_arena(), text, length);
}

static void the_named_members_go_and_no_others(void **state)
{
    (void)state;
    assert_string_equal(
        after_cut(quoted(RECORD), strlen(RECORD)),
        quoted("{'a':{'big':null,'bigger':1,'bi':2},'big':3, 'list':[{'data':null,'n':4},5,[]],'last':null}"));
}

static void a_record_torn_anywhere_stays_invalid(void **state)
{
    (void)state;
    const char *whole = quoted(RECORD);
    for (int length = 1; length < (int)strlen(whole); length++) {
        const char *with_next = format("%.*s%s", length, whole, whole);
        assert_null(json_parse(after_cut(whole, (size_t)length), NULL));
        assert_null(json_parse(after_cut(with_next, strlen(with_next)), NULL));
    }
}

static void a_long_line_is_parsed_without_its_bulk(void **state)
{
    (void)state;
    write_file("log.jsonl", quoted(format("{'last':'%9000s','kept':1}\n{'last':'%9000s{'last':2,'kept':3}\n", "", "")));
    struct jsonl *file = jsonl_open(home_path("log.jsonl"), (struct jsonl_place){0}, NULL);
    jsonl_leave_unread(file, PATHS);
    struct jsonl_record record;
    assert_true(jsonl_next(file, &record));
    assert_true(cJSON_IsNull(json_get(record.value, "last")));
    assert_int_equal(json_int(record.value, "kept", 0), 1);
    assert_true(jsonl_next(file, &record));
    assert_contains(record.fault, "cut off");
    assert_int_equal(json_int(record.value, "kept", 0), 3);
    jsonl_close(file, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(the_named_members_go_and_no_others),
        HOME_TEST(a_record_torn_anywhere_stays_invalid),
        HOME_TEST(a_long_line_is_parsed_without_its_bulk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
