/* Moves this process, and those that it starts, into a temporary HOME with the demo's history. */
#pragma once

#include "store/util/error.h"

/* Gives the folder, or NULL. Call it before any thread starts: it changes the environment. */
char *demo_home_enter(struct error *err);
/* Removes and frees it. NULL is fine. */
void demo_home_leave(char *home);
