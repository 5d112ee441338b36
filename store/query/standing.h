/* What the index knows of a session that a client names. */
#pragma once

#include "store/query/sessions.h"

enum standing {
    STANDING_UNKNOWN, /* it has not been read yet */
    STANDING_INDEXED,
    STANDING_WITHHELD, /* hidden, or excluded in the config */
};

/* `id` is the client's own. `out` is filled for STANDING_INDEXED. */
bool query_standing(struct query *query, const char *source, const char *id, struct arena *arena, struct session *out,
                    enum standing *standing, struct error *err);
/* Only its time, prompt and reply. Zeroed if there is none, or it cannot be read. */
struct turn query_last_turn(struct query *query, const struct session *session, struct arena *arena);
