/* The key that carries a session on in another agent, for any view that lists sessions. */
#pragma once

#include "ui/core/view.h"

/* Asks which agent. `answered` passes the answer on to hand_off, with the id that the view has kept meanwhile. */
void hand_off_ask(struct view *view, const char *session_id, void (*answered)(struct view *view, const char *agent));
/* Starts that agent on the session's brief, or with a blank one copies the brief. */
void hand_off(struct view *view, const char *session_id, const char *agent);
