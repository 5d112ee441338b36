/* Going to a session: to the terminal that it runs in, or else into its client. */
#pragma once

#include "ui/core/view.h"

/* False if the session has no terminal of its own, and so is to be resumed. Otherwise it switches to its tmux pane, or
 * names its terminal and asks; `start_second` is called on a yes. */
bool go_to_running(struct view *view, const char *session_id, void (*start_second)(struct view *view));
/* session_programs.c: runs the client's resume command on our terminal. */
void session_resume(struct view *view, const char *session_id);
