#include "store/query/originals.h"

#include "store/query/sessions.h"
#include "store/record/fields.h"
#include "store/source/kit/foreign_db.h"
#include "store/source/kit/reading.h"
#include "store/util/path.h"
#include "store/util/text.h"

/* What it takes to read a session as the index did. */
struct origin {
    struct arena arena;
    struct unit unit;
    struct map lost;
};

static bool find_origin(struct query *query, const struct session *session, struct origin *out, struct error *err)
{
    struct stmt row = query_prepare(query,
                                    "SELECT files, lost FROM unit JOIN unit_detail USING (key)"
                                    " LEFT JOIN contender ON contender.unit = key WHERE id = :id");
    stmt_bind_text(&row, ":id", session->id);
    bool found = stmt_next(&row) && unit_from_json(&out->unit, session->id, stmt_text(&row, 0), &out->arena);
    if (found) {
        const void *lost = stmt_blob(&row, 1);
        map_add_all(&out->lost, lost, stmt_length(&row, 1));
    }
    return stmt_finish(&row, err) &&
           (found || error_set(err, ERROR_MISSING, "session %s is no longer in the index", session->id));
}

static void origin_release(struct origin *origin)
{
    unit_release(&origin->unit);
    map_release(&origin->lost);
    arena_release(&origin->arena);
}

static void keep_history(void *context, struct batch *batch)
{
    struct history *out = context;
    history_release(out);
    *out = batch->history;
    batch->history = (struct history){0};
    batch_release(batch);
}

static bool read_origin(struct query *query, const struct origin *origin, struct read_request request,
                        struct history *out, struct error *err)
{
    request.unit = &origin->unit;
    request.foreign = &origin->lost;
    request.cancel = query_cancel_flag(query);
    request.in_one_batch = true;
    request.on_batch = keep_history;
    request.context = out;
    bool ok = source_read(&request, err);
    foreign_db_close();
    return ok;
}

bool query_original_history(struct query *query, const char *id, enum detail detail, struct history *out,
                            struct error *err)
{
    *out = (struct history){0};
    struct history indexed;
    struct origin origin = {0};
    bool ok = query_history(query, id, PART_MARKS, &indexed, err) &&
              find_origin(query, &indexed.session, &origin, err) &&
              read_origin(query, &origin, (struct read_request){.detail = detail}, out, err);
    if (ok) {
        out->session = indexed.session;
        out->rewound = false;
        fields_copy_text(SESSION_FIELDS, &out->session, &out->arena);
        out->marks.count = 0;
        LIST_EACH (struct mark, mark, indexed.marks) {
            fields_copy_text(MARK_FIELDS, mark, &out->arena);
            LIST_ADD(out->marks, *mark);
        }
        size_t kept = 0;
        LIST_EACH (const struct claim, claim, out->claims)
            if (!map_get(&origin.lost, claim->uid, NULL))
                out->claims.items[kept++] = *claim;
        out->claims.count = kept;
    }
    origin_release(&origin);
    history_release(&indexed);
    return ok;
}

bool query_history_without_earlier_part(struct query *query, const char *id, struct history *out, struct error *err)
{
    *out = (struct history){0};
    struct origin origin = {0};
    struct session session;
    bool ok = query_find_session(query, id, &origin.arena, &session, err) && find_origin(query, &session, &origin, err);
    const char *earlier_folder = query_settings(query)->earlier_folder;
    size_t kept = 0;
    LIST_EACH (const struct unit_file, file, origin.unit.files)
        if (!path_below(earlier_folder, file->path))
            origin.unit.files.items[kept++] = *file;
    origin.unit.files.count = kept;
    ok = ok && (!kept || read_origin(query, &origin, (struct read_request){.detail = DETAIL_EDITS}, out, err));
    out->session.title = ok ? arena_strdup(&out->arena, session.title) : NULL;
    origin_release(&origin);
    return ok;
}

/* Leaves only that call and its touches. In a read of part of the log, numbers start afresh and offsets tell. */
static bool single_out(struct history *history, const struct call *wanted, bool by_offset)
{
    struct call *found = NULL;
    LIST_EACH (struct call, call, history->calls)
        if (!found && text_equal(call->id, wanted->id) && text_equal(call->name, wanted->name) &&
            (by_offset ? call->offset == wanted->offset && call->status == wanted->status
                       : call->number == wanted->number))
            found = call;
    if (!found)
        return false;
    size_t kept = 0;
    LIST_EACH (struct touch, touch, history->touches)
        if (touch->call == found->number) {
            touch->call = wanted->number;
            touch->turn = wanted->turn;
            history->touches.items[kept++] = *touch;
        }
    history->touches.count = kept;
    found->number = wanted->number;
    found->turn = wanted->turn;
    found->reply_offset = wanted->reply_offset;
    history->calls.items[0] = *found;
    history->calls.count = 1;
    return true;
}

bool query_original_call(struct query *query, const struct session *session, const struct call *call,
                         struct history *out, struct error *err)
{
    *out = (struct history){0};
    struct origin origin = {0};
    struct read_request whole = {.detail = DETAIL_WHOLE}, part = whole;
    part.from_offset = call->offset;
    part.to_offset = MAX(call->end_offset, 1);
    part.cwd = session->cwd;
    bool ok = find_origin(query, session, &origin, err);
    bool found = ok && call->offset >= 0 && read_origin(query, &origin, part, out, NULL) && single_out(out, call, true);
    ok = ok && (found ||
                (read_origin(query, &origin, whole, out, err) &&
                 (single_out(out, call, false) || error_set(err, ERROR_MISSING, "the log no longer holds this call"))));
    origin_release(&origin);
    return ok;
}

static void drop_batch(void *context, struct batch *batch)
{
    (void)context;
    batch_release(batch);
}

bool query_original_bulk(struct query *query, const char *id, struct log_part part, struct bulk_listener listener,
                         struct error *err)
{
    struct origin origin = {0};
    struct read_request request = {.unit = &origin.unit,
                                   .foreign = &origin.lost,
                                   .from_offset = part.first,
                                   .to_offset = part.last,
                                   .cancel = query_cancel_flag(query),
                                   .bulk = listener,
                                   .on_batch = drop_batch};
    bool ok = find_origin(query, &(struct session){.id = id}, &origin, err) && source_read(&request, err);
    foreign_db_close();
    origin_release(&origin);
    return ok;
}

bool query_source_paths(struct query *query, const struct session *session, struct arena *arena, struct strings *out,
                        struct error *err)
{
    struct origin origin = {0};
    bool ok = find_origin(query, session, &origin, err);
    LIST_EACH (const struct unit_file, file, origin.unit.files)
        if (!session->archived && !session->device && file->role < ROLE_ARCHIVED_SUBAGENT &&
            !strings_contain(out, file->path))
            LIST_ADD(*out, arena_strdup(arena, file->path));
    origin_release(&origin);
    return ok;
}

bool query_session_unit(struct query *query, const char *id, struct arena *arena, struct unit *out, struct error *err)
{
    struct stmt row = query_prepare(query, "SELECT files FROM unit JOIN unit_detail USING (key) WHERE id = :id");
    stmt_bind_text(&row, ":id", id);
    *out = (struct unit){0};
    if (stmt_next(&row))
        unit_from_json(out, id, stmt_text(&row, 0), arena);
    return stmt_finish(&row, err);
}
