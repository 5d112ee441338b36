#include "ui/views/session/session_facts.h"

#include "store/query/last_copy.h"
#include "store/record/worktrees.h"
#include "store/util/json.h"
#include "store/util/number.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "ui/widgets/badges.h"

#include <string.h>

enum {
    SHORT_HASH = 7,
    SHORTEST_BRANCH = 6
};

/* Only from what gh said earlier: browsing asks nobody. */
static void add_pr_states(struct query *query, struct session_facts *facts)
{
    struct pr_cache *cache = NULL;
    LIST_EACH (struct shown_ref, shown, facts->refs) {
        struct pr_question question = {0};
        if (shown->ref.type != REF_PR || !text_to_int(shown->ref.value, &question.number))
            continue;
        question.repository = shown->ref.url ? pr_repository_of_url(shown->ref.url, &facts->history.arena)
                                             : facts->history.session.repository;
        cache = cache ? cache : pr_cache_open(query_settings(query));
        const struct pull_request *known = question.repository ? pr_cache_find(cache, &question) : NULL;
        shown->state = known ? known->state : PR_UNKNOWN;
        /* It may have been renamed since. */
        if (known && known->title)
            shown->ref.title = arena_strdup(&facts->history.arena, known->title);
    }
    if (cache)
        pr_cache_close(cache);
}

static void add_binding(struct session_facts *facts, const struct mark *mark)
{
    struct ref ref = {.type = REF_COMMIT, .value = mark->value, .turn = NO_TURN};
    struct shown_ref *same = NULL;
    LIST_EACH (struct shown_ref, shown, facts->refs)
        same = ref_is_same(&shown->ref, &ref) ? shown : same;
    if (!same) {
        LIST_ADD(facts->refs, (struct shown_ref){.ref = ref});
        same = LIST_LAST(facts->refs);
    }
    if (!text_equal(same->remark, "unbound"))
        same->remark = mark->kind == MARK_BOUND ? "bound" : "unbound";
    cJSON *detail = mark->detail ? json_parse(mark->detail, NULL) : NULL;
    const char *message = json_text(detail, "message");
    if (message)
        same->ref.title = arena_strndup(&facts->history.arena, message, strcspn(message, "\n"));
    cJSON_Delete(detail);
}

bool session_facts_read(struct query *query, const char *session_id, struct session_facts *out, struct error *err)
{
    if (!query_history(query, session_id, PART_REFS | PART_MARKS, &out->history, err) ||
        !query_files(query, &out->history.session, &out->files, err) ||
        !query_is_last_copy(query, &out->history.session, &out->is_last_copy, err))
        return false;
    static const enum ref_type ORDER[] = {REF_PR, REF_COMMIT, REF_ISSUE};
    for (size_t i = 0; i < COUNT_OF(ORDER); i++)
        LIST_EACH (const struct ref, ref, out->history.refs)
            if (ref->type == (int)ORDER[i])
                LIST_ADD(out->refs, (struct shown_ref){.ref = *ref});
    LIST_EACH (const struct mark, mark, out->history.marks)
        if (mark->kind == MARK_BOUND || mark->kind == MARK_UNBOUND)
            add_binding(out, mark);
    add_pr_states(query, out);
    return session_cost_build(query, session_id, &out->cost, err);
}

void session_facts_release(struct session_facts *facts)
{
    history_release(&facts->history);
    file_list_release(&facts->files);
    session_cost_release(&facts->cost);
    LIST_RELEASE(facts->refs);
    *facts = (struct session_facts){0};
}

void session_facts_add_summary(const struct session_facts *facts, const char *home, int width, struct line *line)
{
    const struct session *session = &facts->history.session;
    const struct cost_sum *total = &facts->cost.total;
    struct line rest = {0};
    line_add(&rest, ROLE_MUTED, " · ");
    line_add(&rest, ROLE_TEXT, number_of(session->turn_count, "turn").text);
    if (total->billed || total->estimated)
        line_add_fact(&rest, ROLE_COST, cost_sum_text(total).text);
    else if (total->unpriced)
        line_add_fact(&rest, ROLE_MUTED, "cost unknown");
    session_add_badges(line, session->source, session->device, session->archived);
    int room = width - line->cells - rest.cells - 3;
    if (session->branch && room >= MIN(text_width(session->branch, strlen(session->branch)), SHORTEST_BRANCH)) {
        line_add(line, ROLE_MUTED, " · ");
        line_add_clipped(line, ROLE_BRANCH, session->branch, room);
    }
    line_append(line, &rest);
    line_release(&rest);
    line_add_path(&rest, ROLE_MUTED, session->cwd, home);
    if (line->cells + rest.cells + 3 <= width)
        line_add_fact(line, ROLE_MUTED, buf_text(&rest.text));
    line_release(&rest);
}

/* A path gives way at its start, since its name is at its end. */
static void add_path(struct line *line, const char *path, unsigned style, int cells)
{
    struct line whole = {0};
    const char *name = path_name(path);
    line_add_bytes(&whole, ROLE_MUTED, path, (size_t)(name - path));
    int folder_cells = whole.cells;
    line_add(&whole, style, name);
    int skip = whole.cells > cells ? MIN(whole.cells - cells + 1, folder_cells) : 0;
    line_add(line, ROLE_MUTED, skip && skip < folder_cells ? ELLIPSIS : "");
    line_add_window(line, &whole, skip, whole.cells);
    line_release(&whole);
}

void session_facts_format_file(void *context, size_t index, int width, struct row *out)
{
    const struct session_facts *facts = context;
    const struct session_file *file = &facts->files.items[index];
    const struct session *session = &facts->history.session;
    out->target = (struct target){.turn = file->turn, .item = (int)index, .text = file->path};
    struct line count = {0};
    int times = file->edits ? file->edits : file->reads;
    if (file->inferred && width >= 30)
        line_add(&count, ROLE_MUTED, "inferred");
    else if (times > 1 && width >= 30)
        line_printf(&count, ROLE_MUTED, "×%d", times);
    if (file->inferred)
        line_add(&out->line, ROLE_WARNING, "~ ");
    else
        line_add(&out->line, file->edits ? ROLE_WARNING | STYLE_BOLD : ROLE_MUTED, file->edits ? "M " : "R ");
    add_path(&out->line, path_shown_in_repository(session, file->path), ROLE_TEXT,
             width - 2 - count.cells - (count.cells > 0));
    line_justify(&out->line, &count, width);
}

void session_facts_format_ref(void *context, size_t index, int width, struct row *out)
{
    static const enum role STATE_ROLES[] = {
        [PR_OPEN] = ROLE_GOOD, [PR_DRAFT] = ROLE_MUTED, [PR_MERGED] = ROLE_BRANCH, [PR_CLOSED] = ROLE_ERROR};
    const struct shown_ref *shown = &((const struct session_facts *)context)->refs.items[index];
    const struct ref *ref = &shown->ref;
    out->target = (struct target){.turn = ref->turn, .item = (int)index, .text = text_or(ref->url, ref->value)};
    if (ref->type == REF_COMMIT) {
        line_add(&out->line, ROLE_MUTED, width >= 14 && !shown->remark && !ref->title ? "commit " : "");
        line_add_bytes(&out->line, ROLE_WARNING, ref->value, text_prefix_bytes(ref->value, SHORT_HASH));
    } else {
        line_add(&out->line, ROLE_MUTED, ref->type == REF_PR ? "PR " : "issue ");
        line_printf(&out->line, ROLE_ACCENT, "#%s", ref->value);
    }
    if (shown->state != PR_UNKNOWN)
        line_printf(&out->line, STATE_ROLES[shown->state], " %s", PR_STATE_NAMES[shown->state]);
    if (shown->remark)
        line_printf(&out->line, ROLE_MUTED, " %s", shown->remark);
    line_add(&out->line, ROLE_TEXT, ref->title ? " " : "");
    line_add_clipped(&out->line, ROLE_TEXT, ref->title, width - out->line.cells);
}
