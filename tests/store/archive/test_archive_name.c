#include "tests/support/support.h"

#include "store/archive/archive_name.h"
#include "store/util/path.h"

#include <unistd.h>

static const char *name_of(const char *id)
{
    return path_name(arena_adopt(test_arena(), archive_path(home_path("archive"), id)));
}

static const char *id_in(const char *name)
{
    return arena_adopt(test_arena(), archive_id(name));
}

static void a_name_holds_its_id_and_nothing_that_is_a_path(void **state)
{
    (void)state;
    assert_string_equal(name_of("ses_Ab"), "ses_Ab.jsonl");
    assert_string_equal(name_of("../é"), "%2E.%2F%C3%A9.jsonl");
    assert_string_equal(id_in("%2E.%2F%C3%A9.jsonl"), "../é");
    assert_null(id_in("one (conflicted copy).jsonl"));
}

static void ids_that_differ_in_case_get_a_file_each_on_a_case_blind_disk(void **state)
{
    (void)state;
    write_file("archive/demo.jsonl", "");
    /* On such a disk this fails, and is so already. */
    int ignored = symlink("demo.jsonl", home_path("archive/deMo.jsonl"));
    (void)ignored;
    assert_string_equal(name_of("demo"), "demo.jsonl");
    assert_string_equal(name_of("deMo"), "%64e%4Do.jsonl");
    assert_string_equal(id_in("%64e%4Do.jsonl"), "deMo");
    write_file("archive/%64e%4Do.jsonl", "");
    remove_path("archive/demo.jsonl");
    assert_string_equal(name_of("deMo"), "%64e%4Do.jsonl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_name_holds_its_id_and_nothing_that_is_a_path),
        HOME_TEST(ids_that_differ_in_case_get_a_file_each_on_a_case_blind_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
