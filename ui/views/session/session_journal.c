/* The journal from the browser: stars, tags, notes, names, bindings and hiding. */
#include "store/index/refresh.h"
#include "store/ops/marks.h"
#include "store/query/last_copy.h"
#include "store/query/originals.h"
#include "store/report/origin/origin.h"
#include "store/util/text.h"
#include "ui/views/session/session_panes.h"

#include <string.h>

struct journal_job {
    bool (*write)(struct journal_job *job, struct error *err);
    struct arena arena;
    const char *session_id, *text, *old_note, *folder;
    bool warned;    /* that hiding deletes the only copy */
    bool refreshes; /* since nothing else will */

    struct query *query;
    struct history marked; /* the session with its marks, before the change */
    struct mark_changes changes;
    struct buf report;
};

static bool add(struct journal_job *job, enum mark_kind kind, const char *typed, struct error *err)
{
    return marks_add(&job->changes, job->marked.session.id, kind, typed, err);
}

static bool take_off(struct journal_job *job, enum mark_kind kind, const char *typed, struct error *err)
{
    return marks_remove(&job->changes, job->marked.session.id, kind, typed, err);
}

static bool write_star(struct journal_job *job, struct error *err)
{
    bool starred;
    bool ok = marks_toggle_star(&job->changes, query_settings(job->query), job->marked.session.id, &starred, err);
    buf_puts(&job->report, starred ? "Starred" : "Took the star away");
    return ok;
}

static bool has_tag(const struct journal_job *job, const char *tag)
{
    LIST_EACH (const struct mark, mark, job->marked.marks)
        if (mark->kind == MARK_TAG && text_equal(mark->value, tag))
            return true;
    return false;
}

static bool write_tag(struct journal_job *job, const char *typed, struct error *err)
{
    typed = text_skip_space(typed);
    bool removing = *typed == '-';
    const char *tag = mark_value(MARK_TAG, typed + removing, &job->arena);
    if (!*tag)
        return true;
    if (!removing) {
        buf_join(&job->report, ", ", arena_printf(&job->arena, "Tagged #%s", tag));
        return add(job, MARK_TAG, tag, err);
    }
    /* It is taken off all the same, since the index may not have caught up with the last tagging. */
    buf_join(&job->report, ", ", arena_printf(&job->arena, has_tag(job, tag) ? "Took off #%s" : "It has no #%s", tag));
    return take_off(job, MARK_TAG, tag, err);
}

static bool write_tags(struct journal_job *job, struct error *err)
{
    char *rest = NULL, *words = arena_strdup(&job->arena, job->text);
    /* Commas, where there are some, let a tag hold spaces. */
    const char *separators = strchr(words, ',') ? "," : " ";
    for (char *word = strtok_r(words, separators, &rest); word; word = strtok_r(NULL, separators, &rest))
        if (!write_tag(job, word, err))
            return false;
    return true;
}

static bool write_note(struct journal_job *job, struct error *err)
{
    if (job->old_note && !take_off(job, MARK_NOTE, job->old_note, err))
        return false;
    if (text_is_blank(job->text)) {
        buf_puts(&job->report, job->old_note ? "Removed the note" : "");
        return true;
    }
    buf_puts(&job->report, "Saved the note");
    return add(job, MARK_NOTE, job->text, err);
}

static bool write_name(struct journal_job *job, struct error *err)
{
    if (!*mark_value(MARK_NAME, job->text, &job->arena)) {
        buf_puts(&job->report, "It has its agent's title again");
        return take_off(job, MARK_NAME, NULL, err);
    }
    buf_puts(&job->report, "Named it");
    return add(job, MARK_NAME, job->text, err);
}

static bool write_binding(struct journal_job *job, enum mark_kind kind, struct error *err)
{
    struct mark mark;
    const char *revision = text_or(arena_adopt(&job->arena, text_line(job->text, SIZE_MAX)), "HEAD");
    /* HEAD is the session's own, wherever the browser was started. */
    if (!binding_make(&job->marked.session, NULL, revision, kind, &job->arena, &mark, NULL) &&
        !binding_make(&job->marked.session, job->folder, revision, kind, &job->arena, &mark, err))
        return false;
    buf_printf(&job->report, kind == MARK_BOUND ? "Bound to %.7s" : "Unbound from %.7s", mark.value);
    LIST_ADD(job->changes.added, mark);
    return true;
}

static bool write_bound(struct journal_job *job, struct error *err)
{
    return write_binding(job, MARK_BOUND, err);
}

static bool write_unbound(struct journal_job *job, struct error *err)
{
    return write_binding(job, MARK_UNBOUND, err);
}

static bool write_hidden(struct journal_job *job, struct error *err)
{
    const struct session *session = &job->marked.session;
    bool is_last_copy;
    if (!query_is_last_copy(job->query, session, &is_last_copy, err))
        return false;
    if (is_last_copy && !job->warned)
        return error_set(err, ERROR_FAILED, "Not hidden: daybook's archive holds the only copy of this session");
    struct strings paths = {0};
    bool ok = query_source_paths(job->query, session, &job->arena, &paths, err);
    buf_puts(&job->report, "Hidden.");
    if (!is_last_copy)
        buf_printf(&job->report, " `daybook unhide %s` undoes that.", session_short_id(session->id, &job->arena));
    if (paths.count)
        buf_printf(&job->report, " The agent's own files stay: %s%s", paths.items[0],
                   paths.count > 1 ? " and more" : "");
    LIST_RELEASE(paths);
    return ok && add(job, MARK_HIDDEN, "", err);
}

static bool run_write(void *data, struct query *query, struct error *err)
{
    struct journal_job *job = data;
    job->query = query;
    bool ok = query_history(query, job->session_id, PART_MARKS, &job->marked, err) && job->write(job, err) &&
              marks_apply(&job->changes, query_settings(query), query, err);
    return ok && (!job->refreshes ||
                  index_refresh(query_settings(query), &(struct refresh_options){.journal_only = true}, NULL, err));
}

static void report_write(struct view *view, void *data, const struct error *err)
{
    const struct journal_job *job = data;
    if (err)
        view_complain(view, err);
    else
        view_say(view, "%s", buf_text(&job->report));
    view_notice_change(view);
}

static void release_write(void *data)
{
    struct journal_job *job = data;
    arena_release(&job->arena);
    history_release(&job->marked);
    mark_changes_release(&job->changes);
    buf_release(&job->report);
}

static void start(struct view *view, bool (*write)(struct journal_job *, struct error *), const char *text)
{
    static const struct job_ops WRITE = {LANE_WRITE, sizeof(struct journal_job), run_write, report_write,
                                         release_write};
    const struct session_panes *panes = view->state;
    struct journal_job job = {write, .folder = view_folder(view), .warned = panes->asked.only_copy,
                              .refreshes = !view_index_state(view).followed};
    job.session_id = arena_strdup(&job.arena, panes->asked.session_id);
    job.old_note = arena_strdup(&job.arena, panes->asked.note);
    job.text = arena_strdup(&job.arena, text);
    view_start_job(view, &WRITE, &job);
}

static void save_tags(struct view *view, const char *text)
{
    start(view, write_tags, text);
}

static void save_note(struct view *view, const char *text)
{
    start(view, write_note, text);
}

static void save_name(struct view *view, const char *text)
{
    start(view, write_name, text);
}

static void save_bound(struct view *view, const char *text)
{
    start(view, write_bound, text);
}

static void save_unbound(struct view *view, const char *text)
{
    start(view, write_unbound, text);
}

static void save_hidden(struct view *view)
{
    start(view, write_hidden, NULL);
}

/* The one under the cursor, else the session's last. */
static const char *likely_commit(const struct session_panes *panes)
{
    const char *hash = NULL;
    for (size_t i = 0; i < panes->facts.refs.count; i++) {
        const struct ref *ref = &panes->facts.refs.items[i].ref;
        hash = ref->type == REF_COMMIT ? ref->value : hash;
        if (ref->type == REF_COMMIT && panes->view->focus == &panes->refs && i == panes->refs.cursor)
            break;
    }
    return hash;
}

static void ask_to_hide(struct session_panes *panes)
{
    const struct session *shown = &panes->facts.history.session;
    panes->asked.only_copy = text_equal(shown->id, panes->session_id) && panes->facts.is_last_copy;
    char *title = text_line(text_or(panes->title, panes->session_id), 40);
    char *question =
        xformat("Hide \"%s\" from every view and export?%s", title,
                panes->asked.only_copy ? " A log of it is gone, so this deletes the only copy for good." : "");
    view_confirm(panes->view, question, save_hidden);
    free(question);
    free(title);
}

bool session_journal_act(struct session_panes *panes, enum action action)
{
    struct view *view = panes->view;
    if (action < ACTION_STAR || action > ACTION_HIDE)
        return false;
    struct target target = pane_target(&panes->reader.pane);
    bool on_note = view->focus == &panes->reader.pane && target.kind == PIECE_NOTE;
    xreplace(&panes->asked.session_id, panes->session_id);
    xreplace(&panes->asked.note, on_note ? target.text : NULL);
    if (action == ACTION_STAR)
        start(view, write_star, NULL);
    else if (action == ACTION_TAG)
        view_prompt(view, "Tags (-tag removes one):", NULL, save_tags);
    else if (action == ACTION_NOTE)
        view_prompt(view, on_note ? "Note (empty removes it):" : "Note:", panes->asked.note, save_note);
    else if (action == ACTION_NAME)
        view_prompt(view, "Name:", panes->title, save_name);
    else if (action == ACTION_BIND)
        view_prompt(view, "Bind to commit (empty is HEAD):", NULL, save_bound);
    else if (action == ACTION_UNBIND)
        view_prompt(view, "Unbind from commit:", likely_commit(panes), save_unbound);
    else
        ask_to_hide(panes);
    return true;
}
