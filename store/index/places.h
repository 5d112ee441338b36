/* Keeps each session's repository in step with what all sessions say (grouping.h). A session is written with the
 * repository that it was read with, and that is kept, so that nothing concluded is ever taken for something told. */
#pragma once

#include "store/index/admission.h"
#include "store/index/index.h"

/* After the session's row was written. */
void places_note(struct index *index, int64_t key, const struct session *session);
/* For a unit without a row. An excluded one leaves a hash of its folder, so that sessions there are left out too.
 * One that is surely excluded always keeps a place, by which sync tells it from a guess. */
void places_note_withheld(struct index *index, int64_t key, const struct session *session,
                          const struct admission *admission);
void places_forget(struct index *index, int64_t key);
/* Groups all sessions anew, if anything that this depends on has changed. Adds the keys of those that turn out to be in
 * an excluded repository. */
void places_settle(struct index *index, struct numbers *excluded);
