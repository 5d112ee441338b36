/* Hands a session, or a part of it, to another program: its agent, the pager, the editor or the web browser. */
#include "store/query/originals.h"
#include "store/query/resume.h"
#include "store/record/worktrees.h"
#include "store/report/session_markdown.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "ui/terminal/terminal.h"
#include "ui/views/session/go_there.h"
#include "ui/views/session/hand_off.h"
#include "ui/views/session/session_panes.h"

#include <strings.h>

struct program_job {
    char *subject; /* a session's id, a path or a link */
    int turn, call;
    struct arena arena;
    struct resume_command resume;
    struct buf text;
};

static void release_job(void *data)
{
    struct program_job *job = data;
    free(job->subject);
    arena_release(&job->arena);
    resume_command_release(&job->resume);
    buf_release(&job->text);
}

static void run_on_terminal(struct view *view, const char *name, struct process *process)
{
    struct error err;
    terminal_leave();
    bool ran = process_run_attached(process, &err);
    terminal_return();
    if (!ran)
        view_complain(view, &err);
    else if (process->status)
        view_say(view, "%s ended with status %d", name, process->status);
    process_release(process);
}

static bool find_resume_command(void *data, struct query *query, struct error *err)
{
    struct program_job *job = data;
    struct session session;
    return query_find_session(query, job->subject, &job->arena, &session, err) &&
           query_resume_command(query, &session, &job->resume, err);
}

static void resume(struct view *view, void *data, const struct error *err)
{
    const struct resume_command *command = &((struct program_job *)data)->resume;
    if (err) {
        view_complain(view, err);
        return;
    }
    struct error failure;
    terminal_leave();
    bool ok = resume_command_run(command, &failure);
    terminal_return();
    view_notice_change(view);
    if (!ok)
        view_complain(view, &failure);
    else if (command->note)
        view_say(view, "%s", command->note);
}

static void copy_resume_command(struct view *view, void *data, const struct error *err)
{
    struct program_job *job = data;
    const struct resume_command *command = &job->resume;
    if (err)
        view_complain(view, err);
    else if (command->note)
        view_copy_with_note(view, "the command", command->line, command->note);
    else
        view_copy(view, command->line, command->line);
}

static bool write_call(struct program_job *job, struct query *query, struct error *err)
{
    struct history turn = {0}, whole = {0};
    bool ok = query_history_page(query, job->subject, PART_CALLS, job->turn, job->turn + 1, &turn, err);
    LIST_EACH (const struct call, call, turn.calls)
        if (ok && call->number == job->call)
            ok = query_original_call(query, &turn.session, call, &whole, err);
    transcript_call_text(&whole, &job->text);
    history_release(&turn);
    history_release(&whole);
    return ok;
}

static bool write_text(void *data, struct query *query, struct error *err)
{
    struct program_job *job = data;
    if (job->call != NO_CALL)
        return write_call(job, query, err);
    struct history history = {0};
    bool ok = query_original_history(query, job->subject, DETAIL_WHOLE, &history, NULL);
    if (!ok) {
        history_release(&history);
        ok = query_history(query, job->subject, PART_ALL, &history, err);
    }
    if (ok)
        session_markdown(&history, MARKDOWN_DETAILS, &job->text);
    history_release(&history);
    return ok;
}

/* $PAGER and $EDITOR are the user's own shell commands, as for git. History goes in as input or as an argument. */
static void page(struct view *view, void *data, const struct error *err)
{
    const struct buf *text = &((struct program_job *)data)->text;
    const char *pager = text_or(getenv("PAGER"), "less");
    /* With F, which many have set, less would leave at once from a short text. */
    const char *const argv[] = {"sh", "-c", pager, NULL}, *const env[] = {"LESS=-R", NULL};
    if (err)
        view_complain(view, err);
    else
        run_on_terminal(view, pager,
                        &(struct process){argv, .env = env, .input = buf_text(text), .input_length = text->length});
}

/* A file of a worktree that was removed is opened in the main checkout. */
static bool check_file(void *data, struct query *query, struct error *err)
{
    (void)query;
    struct program_job *job = data;
    const char *path = job->subject;
    struct worktree worktree;
    if (*path == '/' && file_exists(path))
        return true;
    if (*path == '/' && worktree_of_path(path, NULL, &worktree) && worktree.main_length &&
        !file_exists(arena_strndup(&job->arena, path, worktree.root_length))) {
        const char *merged =
            arena_printf(&job->arena, "%.*s%s", (int)worktree.main_length, path, path + worktree.root_length);
        if (file_exists(merged)) {
            free(job->subject);
            job->subject = xstrdup(merged);
            return true;
        }
    }
    return error_set(err, ERROR_MISSING, "%s is not on this machine", path);
}

static void edit(struct view *view, void *data, const struct error *err)
{
    struct program_job *job = data;
    const char *editor = text_or(getenv("EDITOR"), text_or(getenv("VISUAL"), "vi"));
    const char *const argv[] = {"sh", "-c", arena_printf(&job->arena, "%s \"$1\"", editor), "sh", job->subject, NULL};
    if (err)
        view_complain(view, err);
    else
        run_on_terminal(view, editor, &(struct process){.argv = argv});
}

static bool start_browser(void *data, struct query *query, struct error *err)
{
    (void)query;
    struct program_job *job = data;
    const char *const candidates[] = {text_or(getenv("BROWSER"), "xdg-open"), "xdg-open", "open"};
    const char *opener = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates) && !opener; i++)
        opener = arena_adopt(&job->arena, process_find(candidates[i]));
    if (!opener)
        return error_set(err, ERROR_MISSING, "no program opens links here");
    /* In the background, since a browser stays. One that cannot start, as over ssh, fails within half a second. */
    static const char SCRIPT[] =
        "\"$@\" >/dev/null 2>&1 </dev/null &"
        " for try in 1 2 3 4 5; do sleep 0.1; kill -0 $! || { wait $!; exit; }; done";
    const char *const argv[] = {"sh", "-c", SCRIPT, "sh", opener, job->subject, NULL};
    struct process process = {.argv = argv};
    bool ok = process_run(&process, err) && (!process.status || error_set(err, ERROR_FAILED, "%s ended with status %d",
                                                                          path_name(opener), process.status));
    process_release(&process);
    return ok;
}

static void report_link(struct view *view, void *data, const struct error *err)
{
    struct program_job *job = data;
    if (err)
        view_copy(view, arena_printf(&job->arena, "%s (%s)", job->subject, err->message), job->subject);
    else
        view_say(view, "Opened %s", job->subject);
}

#define PROGRAM_JOB(run, done)                                                                                         \
    {                                                                                                                  \
        LANE_READER, sizeof(struct program_job), run, done, release_job                                                \
    }

static void start(struct view *view, const struct job_ops *ops, const char *subject, const struct call *call)
{
    view_start_job(
        view, ops,
        &(struct program_job){xstrdup(subject), call ? call->turn : 0, .call = call ? call->number : NO_CALL});
}

void session_open_link(struct view *view, const char *url)
{
    static const struct job_ops OPEN_LINK = PROGRAM_JOB(start_browser, report_link);
    if (strncasecmp(url, "https://", 8) == 0 || strncasecmp(url, "http://", 7) == 0)
        start(view, &OPEN_LINK, url, NULL);
    else
        view_say(view, "Only http and https links are opened, and this is %s", url);
}

/* The one under the cursor: in the files pane, or the one that a call read or changed. */
static void edit_file(struct session_panes *panes, const struct call *call)
{
    static const struct job_ops EDIT = PROGRAM_JOB(check_file, edit);
    struct view *view = panes->view;
    const struct session *session = call ? &panes->reader.page.history.session : &panes->facts.history.session;
    const char *path = view->focus == &panes->files ? pane_target(&panes->files).text : NULL;
    if (call && (call->kind == CALL_EDIT || call->kind == CALL_READ))
        path = call->subject;
    if (!path) {
        view_say(view, "Choose a file in the Files pane first");
    } else if (session->device) {
        view_say(view, "That file is on %s", session->device);
    } else {
        char *absolute = path_resolve(session->cwd, path);
        start(view, &EDIT, absolute, NULL);
        free(absolute);
    }
}

void session_resume(struct view *view, const char *session_id)
{
    static const struct job_ops RESUME = PROGRAM_JOB(find_resume_command, resume);
    if (view_is_demo(view))
        view_say(view, "The demo's sessions are made up, so no agent can resume them");
    else
        start(view, &RESUME, session_id, NULL);
}

static void start_second_client(struct view *view)
{
    session_resume(view, ((struct session_panes *)view->state)->asked.session_id);
}

static void go_there(struct session_panes *panes)
{
    xreplace(&panes->asked.session_id, panes->session_id);
    if (!go_to_running(panes->view, panes->session_id, start_second_client))
        session_resume(panes->view, panes->session_id);
}

static void hand_off_asked(struct view *view, const char *agent)
{
    hand_off(view, ((struct session_panes *)view->state)->asked.session_id, agent);
}

static void ask_for_agent(struct session_panes *panes)
{
    xreplace(&panes->asked.session_id, panes->session_id);
    hand_off_ask(panes->view, panes->session_id, hand_off_asked);
}

bool session_programs_act(struct session_panes *panes, enum action action)
{
    static const struct job_ops COPY_RESUME = PROGRAM_JOB(find_resume_command, copy_resume_command),
                                PAGE = PROGRAM_JOB(write_text, page);
    struct view *view = panes->view;
    const struct call *call = view->focus == &panes->reader.pane ? reader_call(&panes->reader) : NULL;
    if (action == ACTION_RESUME)
        go_there(panes);
    else if (action == ACTION_COPY_RESUME)
        start(view, &COPY_RESUME, panes->session_id, NULL);
    else if (action == ACTION_HAND_OFF)
        ask_for_agent(panes);
    else if (action == ACTION_PAGER)
        start(view, &PAGE, panes->reader.session_id, call);
    else if (action == ACTION_EDIT_FILE)
        edit_file(panes, call);
    else
        return false;
    return true;
}
