#include "tests/support/support.h"

#include "store/util/jsonl.h"

#include <inttypes.h>

/* "LINE=v" for each record's member v, and "LINE!" for each fault. */
static const char *read_from(const char *path, struct jsonl_place *place)
{
    struct error err;
    struct jsonl *file = jsonl_open(home_path(path), *place, &err);
    require(file != NULL, &err);
    struct buf seen = {0};
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        if (record.fault)
            buf_printf(&seen, "%" PRId64 "! ", record.line);
        if (record.value)
            buf_printf(&seen, "%" PRId64 "=%s ", record.line, json_text(record.value, "v"));
    }
    *place = jsonl_place(file);
    require(jsonl_close(file, &err), &err);
    return arena_take(test_arena(), &seen);
}

static const char *records_of(const char *text)
{
    write_file("log.jsonl", quoted(text));
    return read_from("log.jsonl", &(struct jsonl_place){0});
}

static void a_file_as_people_save_it_reads_clean(void **state)
{
    (void)state;
    assert_string_equal(records_of("\xef\xbb\xbf{'v':'a'}\r\n\r\n  {'v':'b'}  \r\n{'v':'c'}"), "1=a 3=b 4=c ");
}

static void padding_after_a_crash_costs_nothing(void **state)
{
    (void)state;
    static const char LOG[] = "{\"v\":\"a\"}\n\0\0\0\0{\"v\":\"b\"}\n\0\0\0";
    write_bytes("log.jsonl", LOG, sizeof LOG - 1);
    assert_string_equal(read_from("log.jsonl", &(struct jsonl_place){0}), "1=a 2=b ");
}

static void zeros_across_two_records_make_no_third(void **state)
{
    (void)state;
    static const char LOG[] = "{\"v\":\"a\0\0\0\0b\"}\n{\"v\":\"c\"}\n";
    write_bytes("log.jsonl", LOG, sizeof LOG - 1);
    assert_string_equal(read_from("log.jsonl", &(struct jsonl_place){0}), "1! 2=c ");
}

static void a_bad_line_costs_only_itself(void **state)
{
    (void)state;
    assert_string_equal(records_of("{'v':'a'}\n{'v':'raw\nline\nend'}\n[1]\n{'v':'b'}\n"), "1=a 2! 3! 4! 5! 6=b ");
    assert_string_equal(records_of("{'t':'x','v':'cut of{'t':'x','v':'whole'}\n"), "1! 1=whole ");
}

static void strings_come_out_valid(void **state)
{
    (void)state;
    assert_string_equal(records_of("{'v':'a\xe2\x80\xa8z'}\n"), "1=a\xe2\x80\xa8z ");
    assert_string_equal(records_of("{'v':'\\ud83d|\\ude00|\\u0000|\xff'}\n"), "1=\uFFFD|\uFFFD|\uFFFD|\uFFFD ");
    assert_string_equal(records_of("{'v':'\\ud83d\\ud83d\\ude00 \\\\ud83d'}\n"), "1=\uFFFD😀 \\ud83d ");
}

static void a_torn_last_line_is_read_once_it_is_whole(void **state)
{
    (void)state;
    struct jsonl_place place = {0};
    write_file("log.jsonl", quoted("{'v':'a'}\n{'v':'b"));
    assert_string_equal(read_from("log.jsonl", &place), "1=a 2! ");
    append_file("log.jsonl", quoted("c'}"));
    assert_string_equal(read_from("log.jsonl", &place), "2=bc ");
    append_file("log.jsonl", quoted("\n{'v':'d'}\n"));
    assert_string_equal(read_from("log.jsonl", &place), "3=d ");
}

static void nesting_stops_at_the_limit(void **state)
{
    (void)state;
    for (int depth = 1000; depth <= 1001; depth++) {
        struct buf text = {0};
        struct error err = {0};
        buf_repeat(&text, "[", depth);
        buf_repeat(&text, "]", depth);
        cJSON *value = json_parse(text.data, &err);
        assert_int_equal(value != NULL, depth == 1000);
        assert_int_equal(err.kind, depth == 1000 ? ERROR_NONE : ERROR_LIMIT);
        cJSON_Delete(value);
        buf_release(&text);
    }
}

static void written_json_is_exact_and_safe_for_a_terminal(void **state)
{
    (void)state;
    struct buf out = {0};
    json_begin_object(&out, NULL);
    json_put_int(&out, "big", INT64_C(9007199254740993));
    json_put_text(&out, "text", "\033\xc2\x9b\"\\\n\xff");
    json_put_value(&out, "cut", parse_json("[\"登录失败\", 0.1]"), 7);
    json_end_object(&out);
    assert_string_equal(
        arena_take(test_arena(), &out),
        "{\"big\":9007199254740993,\"text\":\"\\u001b\\u009b\\\"\\\\\\n\uFFFD\",\"cut\":[\"登录…\",0.1]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(a_file_as_people_save_it_reads_clean),
        HOME_TEST(padding_after_a_crash_costs_nothing),
        HOME_TEST(zeros_across_two_records_make_no_third),
        HOME_TEST(a_bad_line_costs_only_itself),
        HOME_TEST(strings_come_out_valid),
        HOME_TEST(a_torn_last_line_is_read_once_it_is_whole),
        HOME_TEST(nesting_stops_at_the_limit),
        HOME_TEST(written_json_is_exact_and_safe_for_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
