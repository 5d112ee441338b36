/* From a checkout on this machine to the group that history has for it. */
#pragma once

#include "store/git/git.h"
#include "store/query/query.h"

/* As git_describe_folder, with `repository` as the sessions have it: namesakes without a remote are told apart. */
bool query_describe_folder(struct query *query, const char *folder, struct arena *arena, struct git_folder *out);
