/* How a brief opens. The new session's own log then says where it came from, so nothing else has to remember it. */
#pragma once

#include "store/util/arena.h"

#define HANDOFF_TITLE_START "Carry on: "

/* The title must be one line. The last line is left open. */
void handoff_mark_add(struct buf *out, const char *title, const char *session_id);
/* The id of the session that a prompt is the brief of, or NULL. The caller frees it. */
char *handoff_mark_origin(const char *prompt);
/* The length of a brief's first line, which is its title; 0 for any other prompt. */
size_t handoff_mark_title_length(const char *prompt);
