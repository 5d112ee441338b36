/* Finding sessions and reading one, a page at a time. */
#include "src/mcp/call.h"

#include "store/exchange/mask.h"
#include "store/ops/searching.h"
#include "store/ops/session_id.h"
#include "store/query/search/search_match.h"
#include "store/query/sessions.h"
#include "store/query/sql/sql_table.h"
#include "store/report/session_markdown.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <string.h>

enum {
    USUAL_HITS = 20,
    LONGEST_NAME = 120,
    PAGE_BYTES = SQL_TABLE_CHARACTERS - 500, /* the rest is for the line that leads to the next page */
    HIT_BYTES = 2000,
    TURNS_AT_ONCE = 16,
    PAGE_PARTS = PART_TURNS | PART_CALLS | PART_TOUCHES | PART_CHECKPOINTS,
};

static void add_detail(struct buf *out, const char *text)
{
    buf_puts(out, text ? " · " : "");
    text_add_line(out, text, LONGEST_NAME);
}

/* A snippet that starts inside a credential, or after what tells that it is one, would not be masked. */
static void mask_snippet(struct search_match *match, const struct pattern *pattern)
{
    struct buf masked = {0};
    if (mask_text(&masked, match->document))
        search_match_quote(match, pattern, buf_text(&masked));
    buf_release(&masked);
}

static bool add_hit(struct mcp_call *call, const struct search_result *result, const struct session_row *row,
                    bool has_heading, struct error *err)
{
    struct search_match match = {0};
    bool ok = query_search_match(call->query, result, row, false, &match, err);
    if (mask_is_on(call->server->settings))
        mask_snippet(&match, search_hit_pattern(result, row));
    struct buf *out = &call->text;
    buf_puts(out, "- ");
    text_add_line(out, row->title, LONGEST_NAME);
    buf_puts(out, "\n  id ");
    text_add_line(out, row->id, SIZE_MAX);
    add_detail(out, has_heading ? NULL : row->repository);
    add_detail(out, row->source);
    add_detail(out, row->branch);
    add_detail(out, row->device);
    add_detail(out, time_local(row->updated_ms, "%Y-%m-%d %H:%M").text);
    add_detail(out, number_of(row->turn_count, "turn").text);
    if (ok && match.snippet) {
        buf_printf(out, "\n  matched in %s", MATCH_PLACE_NAMES[match.place]);
        if (match.turn != NO_TURN)
            buf_printf(out, match.place == MATCH_TURN ? " %d" : ", turn %d", match.turn);
        buf_puts(out, match.subagent_id ? " of subagent " : "");
        text_add_line(out, match.subagent_id, SIZE_MAX);
        buf_printf(out, ": %s", match.snippet);
    }
    if (ok && match.changes)
        buf_printf(out, "\n  near: %s", match.changes);
    buf_putc(out, '\n');
    search_match_release(&match);
    return ok;
}

/* Every repository gets a hit before any gets a second, so that a busy one does not crowd out the others. */
static size_t *share_hits(const struct search_result *result, size_t wanted, struct arena *arena)
{
    size_t *shares = arena_alloc(arena, (result->groups.count + 1) * sizeof *shares);
    wanted = MIN(wanted, result->hits.count);
    for (size_t group = 0; wanted; group = (group + 1) % result->groups.count)
        if (shares[group] < result->groups.items[group].count) {
            shares[group]++;
            wanted--;
        }
    return shares;
}

static bool has_room(const struct mcp_call *call)
{
    return call->text.length < PAGE_BYTES - HIT_BYTES;
}

static bool add_groups(struct mcp_call *call, const struct search_result *result, size_t limit, size_t *shown,
                       struct error *err)
{
    size_t *shares = share_hits(result, limit, &call->arena);
    for (size_t at = 0; at < result->groups.count && shares[at] && has_room(call); at++) {
        const struct search_group *group = &result->groups.items[at];
        buf_puts(&call->text, "\n## ");
        text_add_line(&call->text, text_or(group->repository, "Other"), LONGEST_NAME);
        buf_printf(&call->text, " (%zu)\n\n", group->count);
        for (size_t i = 0; i < shares[at] && has_room(call); i++, ++*shown)
            if (!add_hit(call, result, result->hits.items[group->first + i], true, err))
                return false;
    }
    return true;
}

static bool add_list(struct mcp_call *call, const struct search_result *result, const struct session_rows *rows,
                     size_t limit, size_t *shown, struct error *err)
{
    buf_puts(&call->text, rows->count ? "\n" : "");
    for (size_t i = 0; i < rows->count && *shown < limit && has_room(call); i++, ++*shown)
        if (!add_hit(call, result, rows->items[i], false, err))
            return false;
    return true;
}

static bool add_hits(struct mcp_call *call, const struct search_result *result, struct error *err)
{
    struct buf *out = &call->text;
    size_t limit = (size_t)json_int(call->arguments, "limit", USUAL_HITS), shown = 0;
    buf_printf(out, "%s%s found.\n", result->at_least && result->found ? "At least " : "",
               number_of((int64_t)result->found, "session").text);
    if (result->flat ? !add_list(call, result, &result->hits, limit, &shown, err)
                     : !add_groups(call, result, limit, &shown, err))
        return false;
    if (shown < result->found) {
        buf_printf(out, "\n" ELLIPSIS "and %zu more. Add words or filters, or raise limit.\n", result->found - shown);
    } else if (shown < limit && result->near.count) {
        buf_puts(out,
                 "\n## Near matches\n\nThese are guesses, not in the count: each has only some of the words, or "
                 "words like them.\n");
        if (!add_list(call, result, &result->near, limit, &shown, err))
            return false;
    }
    if (shown) {
        buf_puts(out, "\nRead one with get_session, giving its id and the turn.\n");
    } else {
        search_add_what_was_tried(result, out);
        buf_puts(out, "\nFilters, quotes and -words always hold: try without them, or a wider time.\n");
    }
    return true;
}

bool mcp_search_sessions(struct mcp_call *call, struct error *err)
{
    struct search_request request = {
        .text = mcp_argument(call, "query"),
        .filter = call->filter,
        .order = json_is(call->arguments, "order", "newest") ? ORDER_NEWEST : ORDER_BEST,
        .near = true,
        .reads_logs = true,
        .once = true,
    };
    struct search_result result = {0};
    bool ok = search_with_states(call->query, &request, &result, err) && add_hits(call, &result, err);
    search_result_release(&result);
    return ok;
}

/* Where a page starts. The session's head counts as the start of turn 0. */
struct cursor {
    int64_t turn, offset; /* bytes into the turn's Markdown */
};

static bool read_cursor(struct mcp_call *call, const struct session *session, struct cursor *out, struct error *err)
{
    *out = (struct cursor){.turn = json_int(call->arguments, "turn", 0)};
    char *text = arena_strdup(&call->arena, mcp_argument(call, "cursor")), *colon = text ? strchr(text, ':') : NULL;
    if (colon)
        *colon = '\0';
    if (text && !(colon && text_to_int(text, &out->turn) && text_to_int(colon + 1, &out->offset) && out->turn >= 0 &&
                  out->offset >= 0))
        return error_set(err, ERROR_USAGE, "cursor must be one that get_session gave");
    return out->turn < MAX(session->turn_count, 1) || error_set(err, ERROR_USAGE, "the session has %s, numbered from 0",
                                                                number_of(session->turn_count, "turn").text);
}

static bool load(struct mcp_call *call, const char *id, unsigned parts, int first, int end, struct history *out,
                 struct error *err)
{
    bool ok = query_history_page(call->query, id, parts, first, end, out, err);
    if (ok && mask_is_on(call->server->settings))
        mask_history(out);
    return ok;
}

static bool add_head(struct mcp_call *call, const struct session *session, struct buf *out, struct error *err)
{
    struct history history = {0};
    struct session_list subagents = {0};
    bool ok = load(call, session->id, PART_REFS | PART_MARKS, 0, RECORD_NUMBER_LIMIT, &history, err) &&
              query_subagents(call->query, session->id, &subagents, err);
    if (ok)
        session_markdown_head(&history, 0, out);
    LIST_EACH (const struct session, subagent, subagents) {
        buf_puts(out, "- Subagent: ");
        text_add_line(out, subagent->id, SIZE_MAX);
        buf_putc(out, '\n');
    }
    session_list_release(&subagents);
    history_release(&history);
    return ok;
}

/* Adds the rest of a turn and moves the cursor past what it added. False when the page is full. */
static bool add_to_page(struct buf *page, const struct buf *turn, struct cursor *cursor)
{
    size_t from = text_floor(buf_text(turn), MIN((size_t)cursor->offset, turn->length)), left = turn->length - from;
    if (page->length + left <= PAGE_BYTES) {
        buf_add(page, buf_text(turn) + from, left);
        *cursor = (struct cursor){.turn = cursor->turn + 1};
        return true;
    }
    if (!page->length) {
        cursor->offset = (int64_t)text_floor(turn->data, from + PAGE_BYTES);
        buf_add(page, turn->data + from, (size_t)cursor->offset - from);
    }
    return false;
}

static bool fill_page(struct mcp_call *call, const struct session *session, struct cursor *cursor, struct error *err)
{
    int end = MAX(session->turn_count, 1);
    bool ok = true, room = true;
    while (ok && room && cursor->turn < end) {
        struct history history = {0};
        int last = MIN((int)cursor->turn + TURNS_AT_ONCE, end);
        ok = load(call, session->id, PAGE_PARTS, (int)cursor->turn, last, &history, err);
        while (ok && room && cursor->turn < last) {
            struct buf turn = {0};
            ok = cursor->turn > 0 || add_head(call, session, &turn, err);
            session_markdown_turns(&history, (int)cursor->turn, (int)cursor->turn + 1, 0, &turn);
            room = add_to_page(&call->text, &turn, cursor);
            buf_release(&turn);
        }
        history_release(&history);
    }
    return ok;
}

bool mcp_get_session(struct mcp_call *call, struct error *err)
{
    struct session session;
    struct cursor cursor;
    query_hold(call->query);
    bool ok = session_find(call->query, json_text(call->arguments, "session_id"), &call->arena, &session, err) &&
              read_cursor(call, &session, &cursor, err) && fill_page(call, &session, &cursor, err);
    query_let_go(call->query);
    call->masked = true;
    if (ok && cursor.turn < MAX(session.turn_count, 1))
        buf_printf(&call->text,
                   "\n---\nThe session has %s. For the next page, call get_session with cursor \"%lld:%lld\".\n",
                   number_of(session.turn_count, "turn").text, (long long)cursor.turn, (long long)cursor.offset);
    else
        buf_puts(&call->text, "\n---\nEnd of the session.\n");
    return ok;
}
