/* These walk the field tables, so a new field is tested by its row. */
#include "store/index/labels.h"
#include "store/index/rows.h"
#include "store/query/sessions.h"
#include "store/util/text.h"
#include "tests/support/support.h"

enum {
    KEY = 7
};

static int last_choice(const char *const names[])
{
    int last = 0;
    while (names[last + 1])
        last++;
    return last;
}

/* Neighbours get different values, so that two columns cannot change places unseen. */
static void fill(const struct field *fields, void *record)
{
    for (const struct field *field = fields; field->name; field++) {
        int place = (int)(field - fields) + 1;
        if (!(field->uses & FIELD_INSERTED))
            continue;
        if (field->type == FIELD_TEXT)
            *field_text(field, record) = format("\"its %s\"", field->name);
        else if (field->type == FIELD_DOUBLE)
            field_set_double(field, record, place + 0.5);
        else if (field->type == FIELD_NAME)
            field_set_int(field, record, last_choice(field->names));
        else if (field->type == FIELD_INT)
            field_set_int(field, record, place);
        else
            field_set_int(field, record, place + ((int64_t)1 << 40));
    }
}

static const char *describe(const struct field *fields, const void *record)
{
    struct buf text = {0};
    for (const struct field *field = fields; field->name; field++) {
        if (!(field->uses & FIELD_INSERTED))
            continue;
        if (field->type == FIELD_TEXT)
            buf_printf(&text, "%s=%s ", field->name, text_or(field_get_text(field, record), "NULL"));
        else if (field->type == FIELD_DOUBLE)
            buf_printf(&text, "%s=%g ", field->name, field_get_double(field, record));
        else
            buf_printf(&text, "%s=%lld ", field->name, (long long)field_get_int(field, record));
    }
    return arena_take(test_arena(), &text);
}

static void release_history(void *history)
{
    history_release(history);
}

static struct history *new_history(void)
{
    struct history *history = arena_alloc(test_arena(), sizeof *history);
    at_test_end(release_history, history);
    return history;
}

#define ADD_FILLED(list, fields, ...)                                                                                  \
    do {                                                                                                               \
        LIST_ADD(list, __VA_ARGS__);                                                                                   \
        fill(fields, LIST_LAST(list));                                                                                 \
    } while (0)

static struct history *one_of_each_record(void)
{
    struct history *history = new_history();
    fill(SESSION_FIELDS, &history->session);
    history->session.turn_count = 1;
    ADD_FILLED(history->turns, TURN_FIELDS, (struct turn){.prompt = "Why?", .reply = "Because"});
    ADD_FILLED(history->calls, CALL_FIELDS, (struct call){.number = 3});
    ADD_FILLED(history->thoughts, THOUGHT_FIELDS, (struct thought){.number = 4});
    ADD_FILLED(history->touches, TOUCH_FIELDS, (struct touch){.path = "a.c"});
    ADD_FILLED(history->refs, REF_FIELDS, (struct ref){0});
    ADD_FILLED(history->checkpoints, CHECKPOINT_FIELDS,
               (struct checkpoint){.number = 5, .sections[SECTION_NEXT_STEPS] = "Test it"});
    ADD_FILLED(history->usage, USAGE_FIELDS, (struct usage){.number = 6});
    ADD_FILLED(history->marks, MARK_FIELDS, (struct mark){0});
    history->marks.items[0].session_id = history->session.id;
    return history;
}

static const struct history *write_and_read(const struct history *batch, bool is_new)
{
    struct error err;
    struct index index = {.settings = test_settings()};
    require(index_open(&index, &err), &err);
    rows_write(&index, KEY, batch, is_new);
    marks_write(&index, KEY, batch, true);
    index_commit(&index);
    err = index.failure;
    index_close(&index);
    require(!err.kind, &err);

    struct history *stored = new_history();
    struct query *query = query_open(index.settings, &err);
    bool ok = query && query_history(query, batch->session.id, PART_ALL, stored, &err);
    query_close(query);
    require(ok, &err);
    return stored;
}

#define assert_same(fields, list, a, b)                                                                                \
    do {                                                                                                               \
        assert_int_equal((b)->list.count, 1);                                                                          \
        assert_string_equal(describe(fields, (a)->list.items), describe(fields, (b)->list.items));                     \
    } while (0)

static void every_stored_field_comes_back(void **state)
{
    (void)state;
    const struct history *given = one_of_each_record(), *stored = write_and_read(given, true);
    assert_string_equal(describe(SESSION_FIELDS, &given->session), describe(SESSION_FIELDS, &stored->session));
    assert_same(TURN_FIELDS, turns, given, stored);
    assert_same(CALL_FIELDS, calls, given, stored);
    assert_same(THOUGHT_FIELDS, thoughts, given, stored);
    assert_same(TOUCH_FIELDS, touches, given, stored);
    assert_same(REF_FIELDS, refs, given, stored);
    assert_same(CHECKPOINT_FIELDS, checkpoints, given, stored);
    assert_same(USAGE_FIELDS, usage, given, stored);
    assert_same(MARK_FIELDS, marks, given, stored);

    assert_int_equal(stored->session.key, KEY);
    assert_int_equal(stored->calls.items[0].number, 3);
    assert_int_equal(stored->thoughts.items[0].number, 4);
    assert_int_equal(stored->checkpoints.items[0].number, 5);
    assert_int_equal(stored->usage.items[0].number, 6);
    assert_string_equal(stored->touches.items[0].path, "a.c");
    assert_string_equal(stored->checkpoints.items[0].sections[SECTION_NEXT_STEPS], "Test it");
}

static void a_later_batch_updates_the_session_and_continues_its_turn(void **state)
{
    (void)state;
    struct history *later = one_of_each_record(), *earlier = new_history();
    earlier->session.id = later->session.id;
    LIST_ADD(earlier->turns, (struct turn){.prompt = "Why?", .reply = "Just. "});
    later->turns.items[0].prompt = NULL;
    write_and_read(earlier, true);
    const struct history *stored = write_and_read(later, false);
    assert_string_equal(describe(SESSION_FIELDS, &later->session), describe(SESSION_FIELDS, &stored->session));
    assert_same(TURN_FIELDS, turns, later, stored);
    assert_string_equal(stored->turns.items[0].prompt, "Why?");
    assert_string_equal(stored->turns.items[0].reply, "Just. Because");
}

static void what_is_unknown_stays_unknown(void **state)
{
    (void)state;
    struct history *given = new_history();
    given->session.id = "s";
    LIST_ADD(given->usage, (struct usage){.turn = NO_TURN, .requests = 0, .input = UNKNOWN, .output = UNKNOWN});
    LIST_ADD(given->calls, (struct call){.turn = NO_TURN, .exit_code = -9, .offset = UNKNOWN});
    const struct history *stored = write_and_read(given, true);
    assert_same(USAGE_FIELDS, usage, given, stored);
    assert_same(CALL_FIELDS, calls, given, stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOME_TEST(every_stored_field_comes_back),
        HOME_TEST(a_later_batch_updates_the_session_and_continues_its_turn),
        HOME_TEST(what_is_unknown_stays_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
