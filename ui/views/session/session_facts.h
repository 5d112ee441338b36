/* What is shown around a session's turns: its cost, tags, files and refs. */
#pragma once

#include "store/git/pull_request.h"
#include "store/query/sessions.h"
#include "store/report/cost/cost.h"
#include "ui/text/rows.h"

struct shown_ref {
    struct ref ref;
    enum pr_state state;
    const char *remark; /* of a commit: "bound", "unbound" or NULL */
};

struct session_facts {
    struct history history; /* the session, with its refs and marks */
    struct file_list files;
    struct session_cost cost;
    LIST(struct shown_ref) refs;
    bool is_last_copy;
};

bool session_facts_read(struct query *query, const char *session_id, struct session_facts *out, struct error *err);
void session_facts_release(struct session_facts *facts);

/* One line: badges, branch, turns, cost and folder. */
void session_facts_add_summary(const struct session_facts *facts, const char *home, int width, struct line *line);
/* These are for a pane whose context is the facts. */
void session_facts_format_file(void *context, size_t index, int width, struct row *out);
void session_facts_format_ref(void *context, size_t index, int width, struct row *out);
