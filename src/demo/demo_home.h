/* Moves this process, and those that it starts, into a temporary HOME with the demo's history. */
#pragma once

#include "store/util/error.h"

/* Gives the folder, or NULL. Call it before any thread starts: it changes the environment.
 * `into_repository` also changes the working folder, so that "the current repository" is one of the demo's. */
char *demo_home_enter(bool into_repository, struct error *err);
/* Removes and frees it. NULL is fine. */
void demo_home_leave(char *home);
