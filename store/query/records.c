/* A session's records, back from their rows. */
#include "store/query/sessions.h"

#include "store/schema/row_id.h"

#include <limits.h>

#define OF_PAGE " id BETWEEN ?1 AND ?2 AND coalesce(turn, -1) >= ?3 AND coalesce(turn, -1) < ?4 ORDER BY 1"

/* The index may be damaged, and these become subscripts. */
static int enumerated(const struct stmt *row, int column, int last)
{
    int64_t value = stmt_int(row, column);
    return value >= 0 && value <= last ? (int)value : 0;
}

static int turn_of(const struct stmt *row)
{
    return (int)stmt_int_or(row, 1, NO_TURN);
}

static void take_turn(const struct stmt *row, struct history *out)
{
    LIST_ADD(out->turns, (struct turn){row_number(stmt_int(row, 0)), stmt_int(row, 1), stmt_int(row, 2),
                                       stmt_copy(row, 3, &out->arena), stmt_copy(row, 4, &out->arena),
                                       enumerated(row, 5, TURN_ABORTED), stmt_copy(row, 6, &out->arena)});
}

static void take_call(const struct stmt *row, struct history *out)
{
    struct arena *arena = &out->arena;
    LIST_ADD(out->calls, (struct call){.number = row_number(stmt_int(row, 0)),
                                       .turn = turn_of(row),
                                       .kind = enumerated(row, 2, CALL_SKILL),
                                       .status = enumerated(row, 3, CALL_DENIED),
                                       .time_ms = stmt_int(row, 4),
                                       .end_ms = stmt_int(row, 5),
                                       .exit_code = (int)stmt_int(row, 6),
                                       .by_user = stmt_int(row, 7),
                                       .output_size = stmt_int(row, 8),
                                       .reply_offset = stmt_int(row, 9),
                                       .offset = stmt_int_or(row, 10, UNKNOWN),
                                       .end_offset = stmt_int_or(row, 11, UNKNOWN),
                                       .name = stmt_copy(row, 12, arena),
                                       .agent = stmt_copy(row, 13, arena),
                                       .subject = stmt_copy(row, 14, arena),
                                       .output = stmt_copy(row, 15, arena),
                                       .id = stmt_copy(row, 16, arena),
                                       .arguments = stmt_copy(row, 17, arena)});
}

static void take_thought(const struct stmt *row, struct history *out)
{
    LIST_ADD(out->thoughts, (struct thought){row_number(stmt_int(row, 0)), turn_of(row), (int)stmt_int(row, 2),
                                             stmt_int(row, 3), stmt_copy(row, 4, &out->arena)});
}

static void take_touch(const struct stmt *row, struct history *out)
{
    LIST_ADD(out->touches, (struct touch){turn_of(row), (int)stmt_int_or(row, 2, NO_CALL), stmt_int(row, 3),
                                          stmt_copy(row, 4, &out->arena), stmt_copy(row, 5, &out->arena),
                                          enumerated(row, 6, TOUCH_DELETE), NULL});
}

static void take_ref(const struct stmt *row, struct history *out)
{
    LIST_ADD(out->refs, (struct ref){enumerated(row, 2, REF_ISSUE), stmt_copy(row, 3, &out->arena),
                                     stmt_copy(row, 4, &out->arena), turn_of(row), stmt_int(row, 5), stmt_int(row, 6)});
}

static void take_checkpoint_row(const struct stmt *row, struct history *out)
{
    const char *text = stmt_copy(row, 4, &out->arena);
    if (stmt_int(row, 2) < 0)
        LIST_ADD(out->checkpoints,
                 (struct checkpoint){
                     row_number(stmt_int(row, 0)) / ROWS_PER_CHECKPOINT, turn_of(row), stmt_int(row, 3), text, {0}});
    else if (out->checkpoints.count)
        LIST_LAST(out->checkpoints)->sections[enumerated(row, 2, SECTION_COUNT - 1)] = text;
}

static void take_usage(const struct stmt *row, struct history *out)
{
    LIST_ADD(out->usage, (struct usage){.number = row_number(stmt_int(row, 0)),
                                        .turn = turn_of(row),
                                        .time_ms = stmt_int(row, 2),
                                        .model = stmt_copy(row, 3, &out->arena),
                                        .flags = (int)stmt_int(row, 4),
                                        .requests = stmt_int_or(row, 5, UNKNOWN),
                                        .input = stmt_int_or(row, 6, UNKNOWN),
                                        .cache_read = stmt_int_or(row, 7, UNKNOWN),
                                        .cache_write = stmt_int_or(row, 8, UNKNOWN),
                                        .cache_write_1h = stmt_int(row, 9),
                                        .output = stmt_int_or(row, 10, UNKNOWN),
                                        .web_searches = stmt_int(row, 11),
                                        .nano_aiu = stmt_int(row, 12),
                                        .premium_requests = stmt_double(row, 13)});
}

static bool read_marks(struct query *query, struct history *out, struct error *err)
{
    struct stmt rows = query_prepare(query,
                                     "SELECT kind, value, detail, min(time_ms) FROM mark WHERE session_id = :id"
                                     " GROUP BY kind, value ORDER BY 4, min(rowid)");
    stmt_bind_text(&rows, ":id", out->session.id);
    while (stmt_next(&rows))
        LIST_ADD(out->marks,
                 (struct mark){out->session.id, enumerated(&rows, 0, MARK_UNBOUND), stmt_copy(&rows, 1, &out->arena),
                               stmt_copy(&rows, 2, &out->arena), stmt_int(&rows, 3)});
    return stmt_finish(&rows, err);
}

static const struct part_reader {
    enum history_part part;
    const char *sql;
    void (*take)(const struct stmt *row, struct history *out);
} PART_READERS[] = {
    {PART_TURNS,
     "SELECT id, time_ms, end_ms, prompt, reply, outcome, error FROM turn"
     " WHERE id >= ?1 + 16777216 + max(?3, 0) AND id <= min(?2, ?1 + 16777215 + ?4)",
     take_turn},
    {PART_CALLS,
     "SELECT id, turn, kind, status, time_ms, end_ms, exit_code, by_user, output_size, reply_offset, start_offset,"
     " end_offset, name, agent, subject, output, call_id, arguments FROM call WHERE" OF_PAGE,
     take_call},
    {PART_THOUGHTS, "SELECT id, turn, next_call, reply_offset, text FROM thought WHERE" OF_PAGE, take_thought},
    {PART_TOUCHES,
     "SELECT id, turn, call, time_ms, (SELECT path FROM file WHERE id = touch.file), tool, kind FROM touch "
     "WHERE" OF_PAGE,
     take_touch},
    {PART_REFS, "SELECT id, turn, type, value, url, time_ms, made FROM ref WHERE" OF_PAGE, take_ref},
    {PART_CHECKPOINTS, "SELECT id, turn, section, time_ms, text FROM checkpoint WHERE" OF_PAGE, take_checkpoint_row},
    {PART_USAGE,
     "SELECT id, turn, time_ms, model, flags, requests, input, cache_read, cache_write, cache_write_1h, output,"
     " web_searches, nano_aiu, premium_requests FROM spend WHERE" OF_PAGE,
     take_usage},
};

bool query_history_page(struct query *query, const char *id, unsigned parts, int first, int end, struct history *out,
                        struct error *err)
{
    *out = (struct history){0};
    query_hold(query);
    bool ok = query_find_session(query, id, &out->arena, &out->session, err);
    for (const struct part_reader *reader = PART_READERS; ok && reader < PART_READERS + COUNT_OF(PART_READERS);
         reader++) {
        if (!(parts & reader->part))
            continue;
        struct stmt rows = query_prepare(query, reader->sql);
        stmt_bind_all(&rows, "llii", row_first(out->session.key), row_last(out->session.key),
                      first > 0 ? first : NO_TURN, end);
        while (stmt_next(&rows))
            reader->take(&rows, out);
        ok = stmt_finish(&rows, err);
    }
    ok = ok && (!(parts & PART_MARKS) || read_marks(query, out, err));
    query_let_go(query);
    return ok;
}

bool query_history(struct query *query, const char *id, unsigned parts, struct history *out, struct error *err)
{
    return query_history_page(query, id, parts, 0, INT_MAX, out, err);
}
