/* What the commands that write the journal share. */
#pragma once

#include "src/command.h"
#include "store/ops/marks.h"

/* Writes all of them or none, has the index follow, and releases them. */
bool mark_changes_commit(struct mark_changes *changes, struct invocation *invocation, struct error *err);

/* The session that an operand names. The invocation's arena owns its text. */
bool operand_session(struct invocation *invocation, size_t operand, struct session *out, struct error *err);
/* Those of all the operands. */
bool operand_sessions(struct invocation *invocation, struct session_list *out, struct error *err);
/* Adds the values of the session's marks of one kind, oldest first. */
bool session_marks(struct invocation *invocation, const struct session *session, enum mark_kind kind,
                   struct strings *out, struct error *err);
/* One line: "VERB 1a2b3c4d  Its title". */
void print_session_change(struct invocation *invocation, const char *verb, const struct session *session);

/* Hides the sessions and says where the agents keep their files. */
bool hide_sessions(struct invocation *invocation, const struct session_list *sessions, struct error *err);
/* Asks, unless --yes was given. Fails with "nothing was DONE" if the user declines or there is no terminal. */
bool user_agrees(struct invocation *invocation, const char *question, const char *done, struct error *err);
