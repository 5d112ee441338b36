#include "store/query/event_answers.h"

enum {
    MOST_BYTES = 24 * 1024 * 1024, /* in one answer, and added between two clearings */
    BYTES_PER_VALUE = 80           /* roughly, besides its text */
};

struct event_answer *event_answer_new(uint64_t question)
{
    struct event_answer *answer = xcalloc(1, sizeof *answer);
    answer->question = question;
    return answer;
}

static void drop_values(struct event_answer *answer)
{
    LIST_EACH (sqlite3_value *, value, answer->values)
        sqlite3_value_free(*value);
    LIST_RELEASE(answer->values);
    answer->bytes = 0;
}

/* False if there is no room for it. */
static bool copy_value(struct event_answer *answer, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    answer->bytes += sizeof(sqlite3_value *);
    if (type != SQLITE_NULL)
        answer->bytes += BYTES_PER_VALUE;
    if (type == SQLITE_TEXT)
        answer->bytes += (size_t)sqlite3_value_bytes(value);
    if (answer->bytes > MOST_BYTES)
        return false;
    sqlite3_value *copy = type == SQLITE_NULL ? NULL : sqlite3_value_dup(value);
    LIST_ADD(answer->values, copy);
    return copy || type == SQLITE_NULL;
}

void event_answer_add_row(struct event_answer *answer, int64_t id, sqlite3_stmt *row, size_t columns)
{
    LIST_ADD(answer->ids, id);
    for (size_t column = 0; column < columns && !answer->is_too_large; column++)
        answer->is_too_large = !copy_value(answer, sqlite3_column_value(row, (int)column));
    if (answer->is_too_large)
        drop_values(answer);
}

void event_answer_free(struct event_answer *answer)
{
    drop_values(answer);
    LIST_RELEASE(answer->ids);
    value_index_release(&answer->index);
    free(answer);
}

struct event_answer *event_answers_find(struct event_answers *answers, uint64_t question)
{
    int64_t place;
    if (!map_get(&answers->place_by_question, question, &place))
        return NULL;
    answers->kept.items[place]->is_recent = true;
    return answers->kept.items[place];
}

bool event_answers_was_asked(struct event_answers *answers, uint64_t question)
{
    return !map_add(&answers->asked, question);
}

/* An answer stays for as long as it is asked for again between two clearings. */
static void drop_idle_answers(struct event_answers *answers)
{
    map_release(&answers->place_by_question);
    size_t count = 0;
    for (size_t i = 0; i < answers->kept.count; i++) {
        struct event_answer *answer = answers->kept.items[i];
        if (!answer->is_recent && !answer->readers) {
            event_answer_free(answer);
            continue;
        }
        answer->is_recent = false;
        map_put(&answers->place_by_question, answer->question, (int64_t)count);
        answers->kept.items[count++] = answer;
    }
    answers->kept.count = count;
    answers->new_bytes = 0;
}

static size_t size_of_answer(const struct event_answer *answer)
{
    return sizeof *answer + answer->bytes + answer->ids.count * (sizeof(int64_t) + sizeof(struct indexed_row));
}

/* Where all answers are asked for in turn, none is ever idle, so their sum is bounded as well. */
static void make_room(struct event_answers *answers)
{
    drop_idle_answers(answers);
    size_t bytes = 0;
    for (size_t i = 0; i < answers->kept.count; i++)
        bytes += answers->kept.items[i]->bytes;
    if (bytes > 2 * (size_t)MOST_BYTES)
        drop_idle_answers(answers);
}

void event_answers_keep(struct event_answers *answers, struct event_answer *answer)
{
    if (answers->new_bytes > MOST_BYTES)
        make_room(answers);
    answers->new_bytes += size_of_answer(answer);
    answer->is_recent = true;
    map_put(&answers->place_by_question, answer->question, (int64_t)answers->kept.count);
    LIST_ADD(answers->kept, answer);
}

void event_answers_release(struct event_answers *answers)
{
    for (size_t i = 0; i < answers->kept.count; i++)
        event_answer_free(answers->kept.items[i]);
    LIST_RELEASE(answers->kept);
    map_release(&answers->place_by_question);
    map_release(&answers->asked);
    *answers = (struct event_answers){0};
}
