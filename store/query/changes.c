#include "store/query/changes.h"

#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/schema/row_id.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

enum {
    SHORTEST_HASH = 7,
    DEEPEST_SUBAGENT = 16
};

static const char SESSION_AND_PARENT[] = "SELECT " SESSION_COLUMNS
                                         ", (SELECT p.key FROM session p WHERE p.id = s.parent_id)"
                                         " FROM session s"
                                         " WHERE s.key = ?1";

static const char CHANGES[] =
    "SELECT t.id, f.path, t.turn, t.time_ms, t.call, t.inferred"
    " FROM touch t CROSS JOIN file f ON f.id = t.file"
    " WHERE t.kind <> {TOUCH_READ} AND NOT (t.inferred AND t.tool IS '" COMMIT_TOOL
    "')"
    " ORDER BY t.id";

static const char LINKS[] =
    "SELECT {row_session(id)}, value, turn, time_ms, NULL, NULL"
    " FROM ref"
    " WHERE type = {REF_COMMIT} AND made"
    " UNION ALL"
    " SELECT s.key, m.value, NULL, m.time_ms, m.kind, m.detail"
    " FROM mark m JOIN session s ON s.id = m.session_id"
    " WHERE m.kind IN ({MARK_BOUND}, {MARK_UNBOUND})";

static const char TURN_AT[] =
    "SELECT id, time_ms, prompt"
    " FROM turn"
    " WHERE id BETWEEN :first AND :last AND (id = :first OR time_ms <= :time)"
    " ORDER BY id DESC LIMIT 1";

/* Sessions are kept in pairs: itself, then its top. */
static bool find_session(struct change_log *log, struct stmt *lookup, int64_t key, int depth, struct moment *at)
{
    int64_t place;
    if (!map_get(&log->session_by_key, (uint64_t)key, &place)) {
        stmt_bind_values(lookup, VALUES(key));
        if (!stmt_next(lookup))
            return false;
        struct session *session = arena_alloc(&log->arena, sizeof *session);
        *session = session_from_row(lookup, &log->arena);
        int64_t parent = stmt_int_or(lookup, SESSION_COLUMN_COUNT, UNKNOWN);
        bool nested = parent != UNKNOWN && depth < DEEPEST_SUBAGENT && find_session(log, lookup, parent, depth + 1, at);
        place = (int64_t)log->sessions.count;
        LIST_ADD(log->sessions, session);
        LIST_ADD(log->sessions, nested ? at->top : session);
        map_put(&log->session_by_key, (uint64_t)key, place);
    }
    at->session = log->sessions.items[place];
    at->top = log->sessions.items[place + 1];
    return true;
}

/* From a row whose third and fourth columns are a turn and a time. */
static bool read_moment(struct change_log *log, struct stmt *lookup, int64_t key, const struct stmt *row,
                        struct moment *at)
{
    if (!find_session(log, lookup, key, 0, at))
        return false;
    at->turn = (int)stmt_int_or(row, 2, NO_TURN);
    at->time_ms = stmt_int(row, 3) ? stmt_int(row, 3) : at->session->created_ms;
    return true;
}

static bool finish_both(struct stmt *rows, struct stmt *lookup, struct error *err)
{
    bool ok = stmt_finish(lookup, err);
    return stmt_finish(rows, err) && ok;
}

bool query_changes(struct query *query, const struct strings *paths, struct change_log *log, struct error *err)
{
    struct map names = {0};
    for (size_t i = 0; paths && i < paths->count; i++)
        map_add(&names, hash_text(path_name(paths->items[i])));
    struct stmt rows = query_prepare(query, CHANGES), lookup = query_prepare(query, SESSION_AND_PARENT);
    while (stmt_next(&rows)) {
        struct change change = {.call = (int)stmt_int_or(&rows, 4, NO_CALL), .inferred = stmt_int(&rows, 5)};
        uint64_t name = hash_text(path_name(stmt_text(&rows, 1)));
        if ((paths && !map_get(&names, name, NULL)) ||
            !read_moment(log, &lookup, row_session(stmt_int(&rows, 0)), &rows, &change.at))
            continue;
        change.path = stmt_copy(&rows, 1, &log->arena);
        change.namesake = *map_at(&log->last_by_name, name, UNKNOWN);
        map_put(&log->last_by_name, name, (int64_t)log->changes.count);
        LIST_ADD(log->changes, change);
    }
    map_release(&names);
    return finish_both(&rows, &lookup, err);
}

static int compare_links(const void *a, const void *b)
{
    return strcmp(((const struct commit_link *)a)->hash, ((const struct commit_link *)b)->hash);
}

bool query_commit_links(struct query *query, struct change_log *log, struct error *err)
{
    struct stmt rows = query_prepare(query, LINKS), lookup = query_prepare(query, SESSION_AND_PARENT);
    while (stmt_next(&rows)) {
        struct commit_link link = {.hash = stmt_copy(&rows, 1, &log->arena), .kind = LINK_RECORDED};
        if (strlen(link.hash) < SHORTEST_HASH || !read_moment(log, &lookup, stmt_int(&rows, 0), &rows, &link.at))
            continue;
        if (!stmt_is_null(&rows, 4)) {
            cJSON *detail = json_parse(text_or(stmt_text(&rows, 5), "{}"), NULL);
            int64_t committed_ms = json_time(detail, "committed_at");
            link.kind = stmt_int(&rows, 4) == MARK_BOUND ? LINK_BOUND : LINK_UNBOUND;
            link.manual = json_true(detail, "manual");
            link.at.time_ms = committed_ms ? committed_ms : link.at.time_ms;
            cJSON_Delete(detail);
        }
        LIST_ADD(log->links, link);
    }
    LIST_SORT(log->links, compare_links);
    return finish_both(&rows, &lookup, err);
}

bool query_change_diffs(struct query *query, struct change_log *log, size_t first, struct error *err)
{
    const struct session *session = log->changes.items[first].at.session;
    struct history history = {0};
    struct error failure = {0};
    bool read = query_original_history(query, session->id, DETAIL_EDITS, &history, &failure);
    size_t next = 0;
    for (size_t i = first; read && i < log->changes.count && log->changes.items[i].at.session == session; i++) {
        struct change *change = &log->changes.items[i];
        for (size_t at = next; at < history.touches.count; at++) {
            const struct touch *touch = &history.touches.items[at];
            if (touch->kind != TOUCH_READ && touch->call == change->call && text_equal(touch->path, change->path)) {
                change->diff = arena_strdup(&log->arena, text_or(touch->diff, NULL));
                next = at + 1;
                break;
            }
        }
    }
    history_release(&history);
    return failure.kind != ERROR_CANCELLED || error_set(err, failure.kind, "%s", failure.message);
}

void change_log_release(struct change_log *log)
{
    LIST_RELEASE(log->changes);
    LIST_RELEASE(log->links);
    LIST_RELEASE(log->sessions);
    map_release(&log->session_by_key);
    map_release(&log->last_by_name);
    arena_release(&log->arena);
}

const struct commit_link *change_log_next_link(const struct change_log *log, const char *hash,
                                               const struct commit_link *previous)
{
    size_t at = previous ? (size_t)(previous - log->links.items) + 1 : 0;
    for (size_t high = log->links.count; !previous && at < high;) {
        size_t middle = at + (high - at) / 2;
        if (strncmp(log->links.items[middle].hash, hash, SHORTEST_HASH) < 0)
            at = middle + 1;
        else
            high = middle;
    }
    for (; at < log->links.count && strncmp(log->links.items[at].hash, hash, SHORTEST_HASH) == 0; at++)
        if (text_starts_with(hash, log->links.items[at].hash) || text_starts_with(log->links.items[at].hash, hash))
            return &log->links.items[at];
    return NULL;
}

enum link_kind change_log_link(const struct change_log *log, const struct session *top, const char *hash)
{
    enum link_kind strongest = LINK_NONE;
    for (const struct commit_link *link = NULL; hash && (link = change_log_next_link(log, hash, link));)
        if (link->at.top == top)
            strongest = MAX(strongest, link->kind);
    return strongest;
}

bool query_turn_at(struct query *query, const struct moment *at, struct arena *arena, struct turn *out,
                   struct error *err)
{
    bool known = at->session == at->top && at->turn != NO_TURN;
    struct stmt row = query_prepare(query, TURN_AT);
    stmt_bind_int(&row, ":first", row_id(at->top->key, ROW_TURN, known ? at->turn : 0));
    stmt_bind_int(&row, ":last", row_id(at->top->key, ROW_TURN, known ? at->turn : RECORD_NUMBER_LIMIT - 1));
    stmt_bind_int(&row, ":time", at->time_ms);
    *out = (struct turn){.index = NO_TURN, .time_ms = at->time_ms};
    if (stmt_next(&row))
        *out = (struct turn){
            .index = row_number(stmt_int(&row, 0)), .time_ms = stmt_int(&row, 1), .prompt = stmt_copy(&row, 2, arena)};
    return stmt_finish(&row, err);
}
