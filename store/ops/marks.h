/* Tags, notes, names, stars, bindings and hiding: what a person attaches to a session. */
#pragma once

#include "store/query/sessions.h"

/* Marks to write together. Zeroed is empty. */
struct mark_changes {
    struct arena arena;
    LIST(struct mark) added;
    LIST(struct mark) removed; /* a NULL value is all of that kind */
};

/* The form in which typed text is stored: a tag or a name on one line, a tag without its #, a note without trailing
 * space. It may be empty. */
const char *mark_value(enum mark_kind kind, const char *typed, struct arena *arena);

/* These take text as it was typed, and refuse an empty tag, note or name. `session_id` is borrowed. */
bool marks_add(struct mark_changes *changes, const char *session_id, enum mark_kind kind, const char *typed,
               struct error *err);
/* With `typed` NULL, all of that kind. A note is named by its stored text. */
bool marks_remove(struct mark_changes *changes, const char *session_id, enum mark_kind kind, const char *typed,
                  struct error *err);
/* Adds the star or takes it away, and says which. The journal decides, since the index may lag behind it. */
bool marks_toggle_star(struct mark_changes *changes, const struct settings *settings, const char *session_id,
                       bool *starred, struct error *err);

/* Writes all of them to the journal or none. The index follows at the next refresh. Removing a mark that is not there
 * changes nothing; removing one that came with an agent's files or from another device is refused. `query` may be NULL
 * where only hiding is undone. */
bool marks_apply(const struct mark_changes *changes, const struct settings *settings, struct query *query,
                 struct error *err);
void mark_changes_release(struct mark_changes *changes);

/* Adds the values of the session's marks of one kind, oldest first. */
bool marks_of_session(struct query *query, const char *session_id, enum mark_kind kind, struct arena *arena,
                      struct strings *out, struct error *err);
