/* How the index numbers its rows, for the layer that writes it and the one that reads it: a session's key in the high
 * bits, then the row's kind, then its number. sql_names.h gives SQL the same. */
#pragma once

#include <stdint.h>

/* In the order in which a search looks for a snippet. */
enum row_kind {
    ROW_LABEL,
    ROW_TURN,
    ROW_CHECKPOINT,
    ROW_FILE,
    ROW_REF,
    ROW_CALL,
    ROW_UNSEARCHED, /* thoughts, touches, spend */
};

enum {
    ROW_SESSION_SHIFT = 28,
    ROW_KIND_SHIFT = 24,
    ROW_KIND_MASK = (1 << (ROW_SESSION_SHIFT - ROW_KIND_SHIFT)) - 1,
    ROW_NUMBER_MASK = (1 << ROW_KIND_SHIFT) - 1,
    ROWS_PER_SESSION = 1 << ROW_SESSION_SHIFT
};

/* A checkpoint is a row with its title, and one for each of its sections after that. */
enum {
    ROWS_PER_CHECKPOINT = 8,
    TITLE_SECTION = -1
};

static inline int64_t row_id(int64_t session_key, enum row_kind kind, int number)
{
    return session_key << ROW_SESSION_SHIFT | (int64_t)kind << ROW_KIND_SHIFT | number;
}

/* A session's rows, in any table, are BETWEEN row_first(key) AND row_last(key). */
static inline int64_t row_first(int64_t session_key)
{
    return session_key << ROW_SESSION_SHIFT;
}

static inline int64_t row_last(int64_t session_key)
{
    return row_first(session_key + 1) - 1;
}

static inline int64_t row_session(int64_t id)
{
    return id >> ROW_SESSION_SHIFT;
}

static inline enum row_kind row_kind_of(int64_t id)
{
    return (enum row_kind)(id >> ROW_KIND_SHIFT & ROW_KIND_MASK);
}

static inline int row_number(int64_t id)
{
    return (int)(id & ROW_NUMBER_MASK);
}
