#include "store/exchange/export.h"

#include "store/exchange/html.h"
#include "store/exchange/mask.h"
#include "store/query/originals.h"
#include "store/record/fields.h"
#include "store/record/history_jsonl.h"
#include "store/report/session_markdown.h"
#include "store/util/map.h"

static bool add_with_subagents(struct query *query, const struct session *session, struct map *added,
                               struct session_list *out, struct error *err)
{
    if (!map_add(added, hash_text(session->id)))
        return true;
    LIST_ADD(*out, *session);
    fields_copy_text(SESSION_FIELDS, LIST_LAST(*out), &out->arena);
    struct session_list subagents = {0};
    bool ok = query_subagents(query, session->id, &subagents, err);
    for (size_t i = subagents.count; ok && i-- > 0;)
        ok = add_with_subagents(query, &subagents.items[i], added, out, err);
    session_list_release(&subagents);
    return ok;
}

bool export_select(struct query *query, const struct strings *ids, const struct filter *filter,
                   struct session_list *out, struct error *err)
{
    struct session_list chosen = {0};
    bool ok = ids->count || query_sessions(query, filter, &chosen, err);
    for (size_t i = 0; ok && i < ids->count; i++) {
        struct session session;
        ok = query_find_session(query, ids->items[i], &chosen.arena, &session, err);
        if (ok && filter_accepts(filter, &session))
            LIST_ADD(chosen, session);
    }
    struct map added = {0};
    /* Subagents last, so that those whose parents are here come after them. */
    for (int subagents = 0; subagents < 2; subagents++)
        LIST_EACH (const struct session, session, chosen)
            if ((session->parent_id != NULL) == subagents)
                ok = ok && add_with_subagents(query, session, &added, out, err);
    map_release(&added);
    session_list_release(&chosen);
    return ok;
}

bool export_load(struct query *query, const char *id, struct history *out, struct error *shortfall, struct error *err)
{
    *out = (struct history){0};
    bool whole = query_original_history(query, id, DETAIL_EDITS, out, shortfall);
    if (whole) {
        shortfall->kind = ERROR_NONE;
        return true;
    }
    history_release(out);
    if (shortfall->kind == ERROR_INDEX_CORRUPT) /* the caller can build it again */
        return error_set(err, ERROR_INDEX_CORRUPT, "%s", shortfall->message);
    return query_history(query, id, PART_ALL, out, err);
}

static bool add_session(struct query *query, const struct session_list *sessions, size_t place, struct export_job *job,
                        struct buf *text, struct error *err)
{
    struct history history;
    struct error shortfall;
    bool ok = export_load(query, sessions->items[place].id, &history, &shortfall, err);
    if (ok && shortfall.kind)
        notices_add(&job->notices, "session %s is exported without its diffs: %s", history.session.id,
                    shortfall.message);
    if (ok && job->mask)
        job->masked += mask_history(&history);
    if (ok && job->format == EXPORT_JSONL) {
        history_write_whole_jsonl(&history, text);
    } else if (ok && job->format == EXPORT_HTML) {
        html_add_session(text, &history, place);
    } else if (ok) {
        buf_puts(text, place ? "\n---\n\n" : "");
        session_markdown(&history, MARKDOWN_INERT | MARKDOWN_DETAILS | MARKDOWN_COUNT_FROM_ONE, text);
    }
    history_release(&history);
    return ok;
}

static void begin_page(const struct session_list *sessions, bool mask, struct buf *text)
{
    struct session_list shown = {0};
    LIST_EACH (const struct session, session, *sessions) {
        LIST_ADD(shown, *session);
        if (mask)
            mask_session(LIST_LAST(shown), &shown.arena);
    }
    html_begin_page(text, shown.items, shown.count);
    session_list_release(&shown);
}

bool export_write(struct query *query, const struct session_list *sessions, struct export_job *job, struct error *err)
{
    struct buf text = {0};
    bool ok = true, wanted = true;
    if (job->format == EXPORT_HTML)
        begin_page(sessions, job->mask, &text);
    for (size_t place = 0; ok && wanted && place < sessions->count; place++) {
        ok = add_session(query, sessions, place, job, &text, err);
        wanted = ok && job->write(job->context, &text);
        buf_truncate(&text, 0);
    }
    if (job->format == EXPORT_HTML)
        html_end_page(&text);
    if (wanted)
        job->write(job->context, &text);
    buf_release(&text);
    return ok;
}
