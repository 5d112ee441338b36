/* The repository of a session whose client did not record one. */
#pragma once

#include "store/index/index.h"

/* Fills in `repository` and `git_root` where they are missing. Git is asked about a folder once a refresh, and for a
 * session that merely grew not again; its answer outlives the folder and the index. */
void folders_place_session(struct index *index, struct session *session, bool merely_grew, struct arena *arena);
/* Asks about the folders on which git hung in an earlier refresh, and has their sessions read again. */
void folders_ask_again(struct index *index);
