#include "store/schema/history_rows.h"

#include "store/schema/columns.h"
#include "store/schema/row_id.h"
#include "store/schema/sql_names.h"

/* ?1 is the session's key. The page is its turns from ?2 up to ?3. */
#define OF_PAGE                                                                                                        \
    " WHERE id BETWEEN {row_first(?1)} AND {row_last(?1)}"                                                             \
    " AND coalesce(turn, {NO_TURN}) >= ?2 AND coalesce(turn, {NO_TURN}) < ?3"                                          \
    " ORDER BY id"

static const char TURNS_OF_PAGE[] =
    "SELECT {columns(TURN_FIELDS)} FROM turn"
    " WHERE id >= {row_id(?1, {ROW_TURN}, 0)} + max(?2, 0)"
    " AND id <= min({row_id(?1, {ROW_TURN}, 0)} + ?3 - 1, {row_last(?1)})";

/* Defines a function that adds the row's record to one of the history's lists. */
#define DEFINE_TAKE(record, list, fields)                                                                              \
    static void take_##record(const struct stmt *row, struct history *out)                                             \
    {                                                                                                                  \
        LIST_ADD(out->list, (struct record){0});                                                                       \
        columns_read(row, fields, LIST_LAST(out->list), &out->arena);                                                  \
    }

DEFINE_TAKE(turn, turns, TURN_FIELDS)
DEFINE_TAKE(call, calls, CALL_FIELDS)
DEFINE_TAKE(thought, thoughts, THOUGHT_FIELDS)
DEFINE_TAKE(touch, touches, TOUCH_FIELDS)
DEFINE_TAKE(ref, refs, REF_FIELDS)
DEFINE_TAKE(usage, usage, USAGE_FIELDS)

/* The row with the title comes first. A section's row has its text in the title's place. */
static void take_checkpoint_row(const struct stmt *row, struct history *out)
{
    struct checkpoint checkpoint = {0};
    columns_read(row, CHECKPOINT_FIELDS, &checkpoint, &out->arena);
    int64_t section = stmt_int(row, columns_count(CHECKPOINT_FIELDS));
    if (section == TITLE_SECTION)
        LIST_ADD(out->checkpoints, checkpoint);
    else if (out->checkpoints.count && section >= 0 && section < SECTION_COUNT) /* the index may be damaged */
        LIST_LAST(out->checkpoints)->sections[section] = checkpoint.title;
}

static const struct part_query {
    enum history_part part;
    const char *sql;
    void (*take)(const struct stmt *row, struct history *out);
} PART_QUERIES[] = {
    {PART_TURNS, TURNS_OF_PAGE, take_turn},
    {PART_CALLS, "SELECT {columns(CALL_FIELDS)} FROM call" OF_PAGE, take_call},
    {PART_THOUGHTS, "SELECT {columns(THOUGHT_FIELDS)} FROM thought" OF_PAGE, take_thought},
    {PART_TOUCHES, "SELECT {columns(TOUCH_FIELDS)} FROM touch" OF_PAGE, take_touch},
    {PART_REFS, "SELECT {columns(REF_FIELDS)} FROM ref" OF_PAGE, take_ref},
    {PART_CHECKPOINTS, "SELECT {columns(CHECKPOINT_FIELDS)}, section FROM checkpoint" OF_PAGE, take_checkpoint_row},
    {PART_USAGE, "SELECT {columns(USAGE_FIELDS)} FROM spend" OF_PAGE, take_usage},
};

static bool read_part(sqlite3 *db, const struct part_query *part, int first, int end, struct history *out,
                      struct error *err)
{
    struct stmt rows = stmt_prepare_named(db, part->sql);
    stmt_bind_values(&rows, VALUES(out->session.key, first > 0 ? first : NO_TURN, end));
    while (stmt_next(&rows))
        part->take(&rows, out);
    return stmt_finish(&rows, err);
}

bool history_rows_read(sqlite3 *db, unsigned parts, int first, int end, struct history *out, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(PART_QUERIES); i++)
        if (parts & PART_QUERIES[i].part && !read_part(db, &PART_QUERIES[i], first, end, out, err))
            return false;
    return true;
}
