/* Where two agents use one id, the first keeps it, and the other's session is known as SOURCE@ID. */
#pragma once

#include "store/util/arena.h"

NEVER_NULL const char *namesake_id(const char *source, const char *id, struct arena *arena);
/* The id as the session's client knows it: for most sessions, `id` itself. */
NEVER_NULL const char *client_id(const char *id);
