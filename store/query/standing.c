#include "store/query/standing.h"

#include "store/record/namesake.h"

#define OWN_TURNS " FROM turn WHERE id BETWEEN {row_first(:key)} AND {row_last(:key)}"

bool query_standing(struct query *query, const char *source, const char *id, struct arena *arena, struct session *out,
                    enum standing *standing, struct error *err)
{
    static const char INDEXED[] = "SELECT " SESSION_COLUMNS " FROM session s WHERE id IN (?, ?) AND +source = ?";
    static const char WITHHELD[] =
        "SELECT 1 FROM unit WHERE id IN (?, ?) AND withheld IN ({WITHHELD_HIDDEN}, {WITHHELD_EXCLUDED})";
    const char *namesake = namesake_id(source, id, arena);
    struct stmt *row = query_kept_statement(query, INDEXED);
    stmt_bind_values(row, VALUES(id, namesake, source));
    if (stmt_next(row)) {
        *standing = STANDING_INDEXED;
        *out = session_from_row(row, arena);
    } else if (!row->failure) {
        stmt_reset(row);
        row = query_kept_statement(query, WITHHELD);
        stmt_bind_values(row, VALUES(id, namesake));
        *standing = stmt_next(row) ? STANDING_WITHHELD : STANDING_UNKNOWN;
    }
    stmt_reset(row);
    return stmt_check(row, err);
}

struct turn query_last_turn(struct query *query, const struct session *session, struct arena *arena)
{
    static const char LAST_TURN[] = "SELECT time_ms, reply, prompt" OWN_TURNS " ORDER BY id DESC LIMIT 1";
    struct stmt row = query_prepare(query, LAST_TURN);
    stmt_bind_int(&row, ":key", session->key);
    struct turn turn = {0};
    if (stmt_next(&row))
        turn = (struct turn){
            .time_ms = stmt_int(&row, 0), .reply = stmt_copy(&row, 1, arena), .prompt = stmt_copy(&row, 2, arena)};
    stmt_finish(&row, NULL);
    return turn;
}
