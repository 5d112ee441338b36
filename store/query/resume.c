#include "store/query/resume.h"

#include "store/journal/folder_memory.h"
#include "store/query/originals.h"
#include "store/query/sessions.h"
#include "store/record/fields.h"
#include "store/record/namesake.h"
#include "store/record/worktrees.h"
#include "store/source/kit/client_command.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>

static bool is_here(const char *folder)
{
    return text_starts_with(folder, "/") && file_is_folder(folder);
}

static const char *remembered_checkout(struct query *query, const char *folder, struct arena *arena)
{
    struct folder_memory memory;
    folder_memory_load(query_settings(query), &memory);
    const struct folder_fact *fact = folder_memory_recall(&memory, folder);
    const char *checkout = fact ? arena_strdup(arena, is_here(fact->root) ? fact->root : fact->main) : NULL;
    folder_memory_release(&memory);
    return checkout;
}

/* A main checkout rather than somebody's worktree, and of those the one used last. */
static const char *checkout_of_other_sessions(struct query *query, const char *repository, struct arena *arena)
{
    struct stmt rows = query_prepare(query,
                                     "SELECT git_root FROM session"
                                     " WHERE repository = :repository AND git_root NOT NULL"
                                     "  AND device IS NULL AND NOT archived"
                                     " GROUP BY git_root ORDER BY max(updated_ms) DESC, git_root");
    stmt_bind_text(&rows, ":repository", repository);
    const char *checkout = NULL;
    while (!checkout && stmt_next(&rows))
        if (is_here(arena_adopt(arena, path_join(stmt_text(&rows, 0), ".git"))))
            checkout = stmt_copy(&rows, 0, arena);
    stmt_finish(&rows, NULL);
    return checkout;
}

/* What stands in for a folder that is gone, or NULL. */
static const char *find_stand_in(struct query *query, const struct session *session, const char *gone,
                                 struct arena *arena)
{
    struct worktree worktree;
    const char *const candidates[] = {
        path_below(session->git_root, gone) ? session->git_root : NULL,
        worktree_of_path(gone, session->branch, &worktree) ? arena_strndup(arena, gone, worktree.root_length) : NULL,
        remembered_checkout(query, gone, arena),
        worktree_main_checkout(gone, arena),
        session->cwd,
        checkout_of_other_sessions(query, session->repository, arena),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (is_here(candidates[i]))
            return candidates[i];
    return NULL;
}

const char *query_session_folder(struct query *query, const struct session *session, struct arena *arena)
{
    if (session->device || session->archived)
        return checkout_of_other_sessions(query, session->repository, arena);
    const char *last = text_or(session->last_cwd, session->cwd);
    if (!path_is_absolute(last))
        return NULL;
    return arena_strdup(arena, is_here(last) ? last : find_stand_in(query, session, last, arena));
}

static const char *shell_line(const struct client_command *command)
{
    struct buf line = {0};
    if (command->folder) {
        buf_puts(&line, "cd ");
        process_add_quoted(&line, command->folder);
        buf_puts(&line, " && ");
    }
    LIST_EACH (const char *const, change, command->env)
        if (strchr(*change, '=')) {
            const char *value = strchr(*change, '=') + 1;
            buf_add(&line, *change, (size_t)(value - *change));
            process_add_quoted(&line, value);
            buf_putc(&line, ' ');
        }
    LIST_EACH (const char *const, change, command->env)
        if (!strchr(*change, '='))
            buf_printf(&line, "env -u %s ", *change);
    LIST_EACH (const char *const, word, command->argv) {
        buf_puts(&line, word == command->argv.items ? "" : " ");
        process_add_quoted(&line, *word);
    }
    return arena_take(command->arena, &line);
}

static bool can_resume(const struct session *session, const struct source *source, struct error *err)
{
    if (session->device)
        return error_set(err, ERROR_FAILED, "this session is from %s; resume it there", session->device);
    if (session->archived)
        return error_set(err, ERROR_FAILED,
                         "this session's log is gone, and its client cannot resume from our archive");
    return (source && source->resume) || error_set(err, ERROR_FAILED, "a session that %s recorded cannot be resumed",
                                                   text_or(session->source, "an unknown client"));
}

/* Says what became of the session's folder, and fails if the client cannot do without it. */
static bool account_for_folder(const struct source *source, const struct client_command *command,
                               struct resume_command *out, struct error *err)
{
    const char *gone = command->last_folder;
    if (!gone || command->needs_no_folder || text_equal(gone, command->folder))
        return true;
    if (source->resumes_only_in_place)
        return error_set(err, ERROR_MISSING,
                         "the folder %s does not exist, and %s resumes a session only there: make it again first", gone,
                         source->agent->name);
    out->lacks_folder = !command->folder;
    const char *note =
        out->lacks_folder
            ? arena_printf(&out->arena, "the folder %s does not exist; to resume in another, run this there", gone)
            : arena_printf(&out->arena, "resuming in %s, since %s is gone", command->folder, gone);
    out->note = out->note && !out->lacks_folder ? arena_printf(&out->arena, "%s; %s", note, out->note) : note;
    return true;
}

static bool build(struct query *query, const struct source *source, struct client_command *command,
                  struct resume_command *out, struct error *err)
{
    const char *last = text_or(command->session->last_cwd, command->session->cwd);
    command->last_folder = path_is_absolute(last) ? last : NULL;
    command->folder = query_session_folder(query, command->session, command->arena);
    source->resume(command);
    if (!command->argv.count)
        return error_set(err, ERROR_FAILED, "%s", command->note);
    out->folder = command->folder;
    out->line = shell_line(command);
    out->note = command->note;
    return account_for_folder(source, command, out, err);
}

static bool find_command(struct query *query, const struct session *session, bool forks, struct resume_command *out,
                         struct error *err)
{
    *out = (struct resume_command){0};
    struct session top = *session;
    if (session->parent_id && !query_find_session(query, session->parent_id, &out->arena, &top, err))
        return false;
    const struct source *source = source_named(top.source);
    if (!can_resume(&top, source, err) || !source)
        return false;
    if (forks && !source->can_fork)
        return error_set(err, ERROR_FAILED, "%s cannot fork a session; `daybook handoff` starts a new one on its brief",
                         source->agent->name);
    out->leaves_it_closed = forks && !source->forks_from_inside;
    fields_copy_text(SESSION_FIELDS, &top, &out->arena);
    struct unit unit = {0};
    struct client_command command = {&out->arena, query_settings(query), &top, .unit = &unit, .forks = forks};
    bool ok = query_session_unit(query, top.id, &out->arena, &unit, err);
    top.id = client_id(top.id);
    ok = ok && build(query, source, &command, out, err);
    out->argv = command.argv;
    out->env = command.env;
    LIST_ADD(out->argv, NULL);
    LIST_ADD(out->env, NULL);
    unit_release(&unit);
    return ok;
}

bool query_resume_command(struct query *query, const struct session *session, struct resume_command *out,
                          struct error *err)
{
    return find_command(query, session, false, out, err);
}

bool query_fork_command(struct query *query, const struct session *session, struct resume_command *out,
                        struct error *err)
{
    return find_command(query, session, true, out, err);
}

bool resume_command_run(const struct resume_command *command, struct error *err)
{
    if (command->lacks_folder)
        return error_set(err, ERROR_MISSING, "%s: %s", command->note, command->line);
    struct process client = {.argv = command->argv.items, .folder = command->folder, .env = command->env.items};
    struct error cause;
    if (!process_run_attached(&client, &cause))
        return error_set(err, cause.kind, "cannot resume: %s; the command is: %s", cause.message, command->line);
    return client.status == 0 || error_set(err, ERROR_FAILED, "%s ended with status %d", client.argv[0], client.status);
}

void resume_command_release(struct resume_command *command)
{
    LIST_RELEASE(command->argv);
    LIST_RELEASE(command->env);
    arena_release(&command->arena);
}
