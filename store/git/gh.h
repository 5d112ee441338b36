/* Asks gh about pull requests, several at a time and against one deadline. Only the cache calls it. */
#pragma once

#include "store/git/pull_request.h"

struct gh_lookup {
    struct pr_question question;
    bool answered;
    struct pull_request pr; /* its number is 0 if there is none */
};

/* False for a question that gh cannot be asked: a repository with no owner, or a name that is none. */
bool gh_can_answer(const struct pr_question *question);
/* Returns NULL, or why some stay unanswered. The arena owns the answers' text. `cancel` may be NULL. */
const char *gh_look_up(struct gh_lookup *lookups, size_t count, const atomic_bool *cancel, struct arena *arena);
