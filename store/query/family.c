#include "store/query/family.h"

#include "store/schema/row_id.h"
#include "store/util/map.h"
#include "store/util/text.h"

enum {
    DEEPEST_NESTING = 16 /* also ends a ring of sessions that name each other as parents */
};

static const char SESSION_BY_ID[] = "SELECT " SESSION_COLUMNS " FROM session s WHERE s.id = ?1";

static const char TURN_OUTLINE[] =
    "SELECT id, time_ms, end_ms, substr(prompt, 1, 200) FROM turn"
    " WHERE id BETWEEN ?1 AND ?2";

static const char LISTED_BEFORE[] = "SELECT " SESSION_COLUMNS
                                    " FROM session s INDEXED BY session_by_time"
                                    " WHERE s.created_ms < ?1 AND s.parent_id IS NULL AND NOT s.unlisted"
                                    " ORDER BY s.updated_ms DESC";

static const char LAST_TURN_BEFORE[] = "SELECT max(time_ms) FROM turn WHERE id BETWEEN ?1 AND ?2 AND time_ms < ?3";

struct ancestry {
    struct session_list *sessions; /* grows by the parents that were not active themselves */
    struct map place_by_id;
    struct stmt by_id;
};

static int64_t find_parent(struct ancestry *ancestry, const char *id)
{
    int64_t place = -1;
    if (!id || map_get(&ancestry->place_by_id, hash_text(id), &place))
        return place;
    stmt_bind_values(&ancestry->by_id, VALUES(id));
    if (stmt_next(&ancestry->by_id)) {
        place = (int64_t)ancestry->sessions->count;
        LIST_ADD(*ancestry->sessions, session_from_row(&ancestry->by_id, &ancestry->sessions->arena));
    }
    map_put(&ancestry->place_by_id, hash_text(id), place);
    return place;
}

/* Adds, for each session in the list, the place of its family's head. */
static bool find_heads(struct query *query, struct session_list *sessions, struct numbers *heads, struct error *err)
{
    struct ancestry ancestry = {.sessions = sessions, .by_id = query_prepare(query, SESSION_BY_ID)};
    int64_t active = (int64_t)sessions->count;
    for (int64_t place = 0; place < active; place++)
        map_put(&ancestry.place_by_id, hash_text(sessions->items[place].id), place);
    for (int64_t place = 0; place < active; place++) {
        int64_t head = place, parent;
        for (int depth = 0;
             depth < DEEPEST_NESTING && (parent = find_parent(&ancestry, sessions->items[head].parent_id)) >= 0;
             depth++)
            head = parent;
        LIST_ADD(*heads, head);
    }
    map_release(&ancestry.place_by_id);
    return stmt_finish(&ancestry.by_id, err);
}

static struct filter without_times(const struct filter *filter)
{
    struct filter timeless = *filter;
    timeless.since_ms = timeless.until_ms = 0;
    return timeless;
}

static void gather(struct family_list *list, const struct numbers *heads, const struct filter *filter)
{
    struct filter timeless = without_times(filter);
    size_t *sizes = xcalloc(list->sessions.count + 1, sizeof *sizes);
    const struct session ***next = xcalloc(list->sessions.count + 1, sizeof *next);
    LIST_EACH (const int64_t, head, *heads)
        sizes[*head]++;
    for (size_t i = 0; i < heads->count; i++) {
        int64_t head = heads->items[i];
        if (!next[head]) {
            next[head] = arena_alloc(&list->sessions.arena, sizes[head] * sizeof *next[head]);
            if (filter_accepts(&timeless, &list->sessions.items[head]))
                LIST_ADD(*list, (struct family){&list->sessions.items[head], next[head], sizes[head]});
        }
        *next[head]++ = &list->sessions.items[i];
    }
    free(next);
    free(sizes);
}

bool query_families(struct query *query, const struct filter *filter, struct family_list *out, struct error *err)
{
    *out = (struct family_list){0};
    struct filter window = {.since_ms = filter->since_ms, .until_ms = filter->until_ms, .all = true};
    struct numbers heads = {0};
    bool ok = query_sessions(query, &window, &out->sessions, err) && find_heads(query, &out->sessions, &heads, err);
    if (ok)
        gather(out, &heads, filter);
    LIST_RELEASE(heads);
    return ok;
}

void family_list_release(struct family_list *list)
{
    session_list_release(&list->sessions);
    LIST_RELEASE(*list);
}

bool query_descendants(struct query *query, const struct session *session, struct session_list *out, struct error *err)
{
    size_t next = out->count;
    bool ok = query_subagents(query, session->id, out, err);
    while (ok && next < out->count)
        if (text_equal(out->items[next].id, session->id)) /* a ring */
            out->items[next] = out->items[--out->count];
        else
            ok = query_subagents(query, out->items[next++].id, out, err);
    return ok;
}

bool query_turn_outline(struct query *query, const struct session *session, struct history *out, struct error *err)
{
    struct stmt rows = query_prepare(query, TURN_OUTLINE);
    stmt_bind_values(&rows, VALUES(row_first(session->key), row_last(session->key)));
    while (stmt_next(&rows))
        LIST_ADD(out->turns, (struct turn){.index = row_number(stmt_int(&rows, 0)),
                                           .time_ms = stmt_int(&rows, 1),
                                           .end_ms = stmt_int(&rows, 2),
                                           .prompt = stmt_copy(&rows, 3, &out->arena)});
    return stmt_finish(&rows, err);
}

int outline_turn_at(const struct history *outline, int64_t time_ms)
{
    size_t low = 0, high = outline->turns.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (outline->turns.items[middle].time_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low && time_ms ? outline->turns.items[low - 1].index : NO_TURN;
}

bool query_last_turn_before(struct query *query, const struct filter *filter, int64_t *out, struct error *err)
{
    struct filter timeless = without_times(filter);
    struct arena arena = {0};
    struct stmt sessions = query_prepare(query, LISTED_BEFORE), turns = query_prepare(query, LAST_TURN_BEFORE);
    stmt_bind_values(&sessions, VALUES(filter->since_ms));
    for (*out = 0; stmt_next(&sessions);) {
        struct session session = session_from_row(&sessions, &arena);
        if (session.updated_ms <= *out)
            break;
        stmt_bind_values(&turns, VALUES(row_first(session.key), row_last(session.key), filter->since_ms));
        if (filter_accepts(&timeless, &session) && stmt_next(&turns))
            *out = MAX(*out, stmt_int(&turns, 0));
    }
    arena_release(&arena);
    bool ok = stmt_finish(&turns, err);
    return stmt_finish(&sessions, err) && ok;
}
