/* The folders that a session worked in besides its first, by which it can be excluded too. It keeps them as text, a
 * line for each, in `visited_folders`. */
#pragma once

#include "store/record/history.h"

struct visit {
    const char *folder;
    bool from_copy; /* only a copy that was joined to the log names it, so no program may be run there */
};

struct visits {
    struct visit *items;
    size_t count, capacity;
    bool incomplete; /* there were too many to keep */
};

/* Adds the folder, as path_resolve spells it, unless the session has it. The arena owns the new text. */
void visited_folders_add(struct session *session, struct visit visit, struct arena *arena);
/* Adds every folder of a copy of the session. */
void visited_folders_join(struct session *session, const struct session *copy, struct arena *arena);
/* They include `last_cwd`. The arena owns their text; LIST_RELEASE the list. */
struct visits visited_folders_list(const struct session *session, struct arena *arena);
