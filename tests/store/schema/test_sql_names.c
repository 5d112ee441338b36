#include "store/record/history.h"
#include "store/schema/row_id.h"
#include "store/schema/sql_names.h"
#include "tests/support/support.h"

#include <inttypes.h>

static void close_database(void *db)
{
    sqlite3_close(db);
}

static struct stmt prepare(const char *text)
{
    sqlite3 *db = db_open(":memory:", SQLITE_OPEN_READWRITE, NULL);
    at_test_end(close_database, db);
    return stmt_prepare_named(db, text);
}

static const char *first_value(struct stmt row)
{
    const char *value = stmt_next(&row) ? stmt_copy(&row, 0, test_arena()) : NULL;
    return stmt_finish(&row, NULL) ? value : "refused";
}

static const char *evaluate(const char *expression)
{
    return first_value(prepare(format("SELECT %s", expression)));
}

#define assert_evaluates(expression, number)                                                                           \
    assert_string_equal(evaluate(expression), format("%" PRId64, (int64_t)(number)))

static void constants_have_the_values_of_c(void **state)
{
    (void)state;
    assert_evaluates("{MARK_UNBOUND}", MARK_UNBOUND);
    assert_evaluates("{CALL_SHELL}", CALL_SHELL);
    assert_evaluates("{CALL_FAILED}", CALL_FAILED);
    assert_evaluates("{SECTION_NEXT_STEPS}", SECTION_NEXT_STEPS);
    assert_evaluates("{USAGE_PREMIUM}", USAGE_PREMIUM);
    assert_evaluates("5 -{NO_TURN}", 5 - NO_TURN);
    assert_string_equal(evaluate("{REF_TYPE_NAMES({REF_PR})}"), "pr");
}

static void row_ids_are_laid_out_as_in_c(void **state)
{
    (void)state;
    int64_t id = row_id(70001, ROW_CALL, RECORD_NUMBER_LIMIT - 1);
    assert_evaluates(format("{row_id(70000 + 1, {ROW_CALL}, max(0, %d))}", RECORD_NUMBER_LIMIT - 1), id);
    assert_evaluates(format("{row_session(%" PRId64 ")}", id), 70001);
    assert_evaluates(format("{row_kind_of(%" PRId64 ")}", id), ROW_CALL);
    assert_evaluates(format("{row_number(%" PRId64 ")}", id), RECORD_NUMBER_LIMIT - 1);
    assert_evaluates("{row_first(3)}", row_first(3));
    assert_evaluates("{row_last(3)}", row_last(3));
    assert_evaluates("{row_is_of({row_last(3)}, 3)}", true);
    assert_evaluates("{row_is_of({row_last(3)} + 1, 3)}", false);
}

static void a_mistake_is_refused_and_other_braces_stay(void **state)
{
    (void)state;
    static const char *const MISTAKES[] = {
        "{MARK_TYPO}",           "{MARK_TAG", "{row_first}", "{row_id(1, 2)}", "{row_first(1}", "{columns(NO_FIELDS)}",
        "{colums(TURN_FIELDS)}", "{"};
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++)
        assert_string_equal(evaluate(MISTAKES[i]), "refused");
    assert_string_equal(evaluate("'{} {\"a\": {}}'"), "{} {\"a\": {}}");
}

static void values_are_bound_by_their_c_types(void **state)
{
    (void)state;
    struct stmt row = prepare("SELECT json_array(?, ?, ?, ?, ?, ?, ?, hex(?))");
    const char *none = NULL;
    bool yes = true;
    stmt_bind_values(&row, VALUES(-1, INT64_MAX, yes, 0.5, "text", none, db_int_or_null(UNKNOWN), db_blob("a\0b", 3)));
    assert_string_equal(first_value(row), "[-1,9223372036854775807,1,0.5,\"text\",null,null,\"610062\"]");

    row = prepare("SELECT ?");
    stmt_bind_values(&row, VALUES(1, 2));
    assert_string_equal(first_value(row), "refused");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(constants_have_the_values_of_c),
        HOME_TEST(row_ids_are_laid_out_as_in_c),
        HOME_TEST(a_mistake_is_refused_and_other_braces_stay),
        HOME_TEST(values_are_bound_by_their_c_types),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
