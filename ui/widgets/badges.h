/* Whose a session is, the same in every list. */
#pragma once

#include "ui/text/line.h"

/* The agent, and the device and "archived" where they apply. */
void session_add_badges(struct line *line, const char *source, const char *device, bool archived);
