/* What the table `events` remembers while one statement runs.
 *
 * A join asks the table again for each outer row, often the same question, and the view behind it is slow to answer.
 * So the rows of an answer are copied. Memory stays bounded: too large an answer keeps only its rows' ids, and answers
 * that are no longer asked for are dropped. */
#pragma once

#include "store/query/value_index.h"
#include "store/util/map.h"

struct event_answer {
    uint64_t question;
    struct numbers ids;           /* of its rows */
    LIST(sqlite3_value *) values; /* row after row; NULL for SQL's NULL. Empty if it is too large */
    bool is_too_large;
    struct value_index index; /* places in `ids`, where a join looks for a value */
    size_t bytes;             /* of the values */
    int readers;              /* it is not dropped while it has any */
    bool is_recent;
};

/* Zeroed is empty. */
struct event_answers {
    LIST(struct event_answer *) kept;
    struct map place_by_question;
    struct map asked;
    size_t new_bytes; /* since answers were last dropped */
};

/* NULL if none is kept. */
struct event_answer *event_answers_find(struct event_answers *answers, uint64_t question);
/* Takes note of the question, too. */
bool event_answers_was_asked(struct event_answers *answers, uint64_t question);
/* Takes over an answer that has all its rows. */
void event_answers_keep(struct event_answers *answers, struct event_answer *answer);
/* Only while no statement reads `events`. */
void event_answers_release(struct event_answers *answers);

NEVER_NULL struct event_answer *event_answer_new(uint64_t question);
/* Copies the first `columns` of the statement's current row. */
void event_answer_add_row(struct event_answer *answer, int64_t id, sqlite3_stmt *row, size_t columns);
void event_answer_free(struct event_answer *answer);
