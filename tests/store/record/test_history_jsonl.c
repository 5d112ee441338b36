#include "store/record/history_jsonl.h"
#include "store/record/history_reader.h"
#include "store/util/text.h"
#include "tests/support/support.h"

#define OPENING "{'type':'session','daybook':1,'id':'s','source':'codex'}\n"
#define END "{'type':'end'}\n"

static void write_back(struct history_reader *reader, struct buf *out)
{
    history_reader_finish(reader);
    if (reader->history.session.id)
        history_write_whole_jsonl(&reader->history, out);
    history_release(&reader->history);
    *reader = (struct history_reader){0};
}

/* The text as it is written after being read, with a line for each refusal. */
static const char *read_and_write(const char *text)
{
    struct history_reader reader = {0};
    struct buf out = {0};
    size_t length;
    for (const char *line; text_next_line(&text, &line, &length);) {
        const cJSON *value = parse_json(arena_strndup(test_arena(), line, length));
        struct error err;
        if (history_reader_is_done(&reader, value))
            write_back(&reader, &out);
        if (!history_read_line(&reader, value, &err))
            buf_printf(&out, "refused: %s\n", err.message);
    }
    write_back(&reader, &out);
    return arena_take(test_arena(), &out);
}

static void assert_reads_as(const char *lines, const char *refusals, const char *records)
{
    assert_string_equal(read_and_write(quoted(lines)),
                        quoted(format("%s{'type':'session','daybook':1,'id':'s','source':'codex','whole':true}\n%s" END,
                                      refusals, records)));
}

static const char *take_line(const char **rest)
{
    const char *line;
    size_t length;
    assert_true(text_next_line(rest, &line, &length));
    return arena_strndup(test_arena(), line, length);
}

static void every_field_of_the_first_release_survives(void **state)
{
    (void)state;
    const char *file = read_file(source_path("tests/fixtures/export-v1.jsonl"));
    const char *written = read_and_write(file);
    /* The order of an object's keys is no part of the format. */
    while (*file || *written) {
        const char *expected = take_line(&file), *actual = take_line(&written);
        if (!cJSON_Compare(parse_json(expected), parse_json(actual), true))
            assert_string_equal(actual, expected);
    }
}

static void later_batches_continue_and_replace(void **state)
{
    (void)state;
    assert_reads_as(
        OPENING
        "{'type':'turn','turn':0,'prompt':'p','reply':'a'}\n"
        "{'type':'call','number':0,'turn':0}\n{'type':'call','number':1,'turn':0}\n" END OPENING
        "{'type':'turn','turn':0,'reply':'b'}\n{'type':'call','number':0,'turn':0,'status':'ok'}\n" END OPENING
        "{'type':'turn','turn':0,'reply':'c','outcome':'done'}\n"
        "{'type':'turn','turn':1,'prompt':'q'}\n" END,
        "",
        "{'type':'turn','turn':0,'prompt':'p','reply':'abc','outcome':'done'}\n"
        "{'type':'turn','turn':1,'prompt':'q','outcome':'open'}\n"
        "{'type':'call','number':0,'turn':0,'kind':'other','status':'ok'}\n"
        "{'type':'call','number':1,'turn':0,'kind':'other','status':'pending'}\n");
}

static void a_rewind_drops_turns_but_not_what_they_spent(void **state)
{
    (void)state;
    assert_reads_as(OPENING
                    "{'type':'turn','turn':0,'prompt':'old'}\n{'type':'turn','turn':0,'reply':'r'}\n"
                    "{'type':'file','turn':0,'path':'/a'}\n{'type':'usage','number':0,'turn':0}\n" END
                    "{'type':'session','daybook':1,'id':'s','source':'codex','kept_turns':0}\n"
                    "{'type':'turn','turn':0,'prompt':'new'}\n" END,
                    "", "{'type':'turn','turn':0,'prompt':'new','outcome':'open'}\n{'type':'usage','number':0}\n");
}

static void absurd_records_are_repaired_or_refused(void **state)
{
    (void)state;
    assert_reads_as(
        "{'type':'session','daybook':1,'id':'s','source':'codex','parent_id':'s','cwd':7}\n"
        "{'type':'turn','turn':16000000,'prompt':'far','colour':'new'}\n{'type':'hologram'}\n"
        "{'type':'call','number':0,'turn':16000000,'arguments':'{oops','reply_offset':-5}\n"
        "{'type':'usage','number':0,'turn':3,'input_tokens':9e15,'output_tokens':-7}\n"
        "{'type':'mark','session_id':'other','kind':'hidden'}\n"
        "{'type':'mark','session_id':'s','kind':'bound','value':'--output=x'}\n"
        "{'type':'mark','session_id':'s','kind':'bound','value':'abc1234','detail':'{oops'}\n"
        "{'type':'mark','session_id':'s','kind':'bound','value':'def5678','detail':''}\n" END,
        "refused: a mark that is incomplete, absurd or out of order\n",
        "{'type':'turn','turn':0,'prompt':'far','outcome':'open'}\n"
        "{'type':'call','number':0,'turn':0,'kind':'other','arguments':'\\'{oops\\'','status':'pending'}\n"
        "{'type':'usage','number':0}\n{'type':'mark','session_id':'s','kind':'bound','value':'abc1234'}\n"
        "{'type':'mark','session_id':'s','kind':'bound','value':'def5678'}\n");
}

static void records_never_join_the_wrong_session(void **state)
{
    (void)state;
    assert_reads_as(OPENING END "{'type':'turn','turn':0,'prompt':'its session line was lost'}\n" END,
                    "refused: no session line comes before this, so it is skipped up to the next\n", "");
    assert_reads_as(
        "{'type':'session','daybook':2,'id':'t','source':'codex'}\n"
        "{'type':'turn','turn':0,'prompt':'of the future'}\n" END OPENING END,
        "refused: written by a newer daybook (format 2)\n", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_field_of_the_first_release_survives),    HOME_TEST(later_batches_continue_and_replace),
        HOME_TEST(a_rewind_drops_turns_but_not_what_they_spent), HOME_TEST(absurd_records_are_repaired_or_refused),
        HOME_TEST(records_never_join_the_wrong_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
