/* The way back into a session: its client's command, in a folder that exists and with the home that holds it. */
#pragma once

#include "store/query/query.h"
#include "store/record/history.h"

struct resume_command {
    struct arena arena;
    struct strings argv;   /* ends with NULL */
    struct strings env;    /* as `struct process` takes it; ends with NULL */
    const char *folder;    /* NULL: wherever the user is */
    const char *line;      /* for a shell, safely quoted: cd FOLDER && NAME=value COMMAND */
    const char *note;      /* for the user, or NULL: that the worktree is gone, say */
    bool lacks_folder;     /* its folder is gone and none stands in, so the user must choose where `line` runs */
    bool leaves_it_closed; /* it opens only a fork, so the session itself may be running */
};

/* Where to go on with its work: its last folder, else what stands in for that, else NULL. Anyone may have written the
 * paths of an archived or synced session, so for those it is a checkout of the repository. The arena owns it. */
const char *query_session_folder(struct query *query, const struct session *session, struct arena *arena);

/* Fails, saying what would work, for a client that cannot resume, or not from another folder, and for a session that
 * is archived or from another device. A subagent resumes its parent. The client need not be installed. */
bool query_resume_command(struct query *query, const struct session *session, struct resume_command *out,
                          struct error *err);
/* The same for going on in a copy. It also fails for a client that cannot fork. */
bool query_fork_command(struct query *query, const struct session *session, struct resume_command *out,
                        struct error *err);
/* Runs it on our terminal, and fails if it cannot be started or ends badly. Its `note` is for the caller to show. */
bool resume_command_run(const struct resume_command *command, struct error *err);
void resume_command_release(struct resume_command *command);
