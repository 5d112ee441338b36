/* What follows from a session's marks: its title, its star, and the label by which a search finds them. */
#pragma once

#include "store/index/index.h"

/* `is_indexed` is false when the caller has the whole session taken into the search tables afterwards. */
void label_write(struct index *index, int64_t key, bool is_indexed);
/* Adds the marks that a unit holds (0 is the journal), after dropping its earlier ones if `replace`, and relabels
 * their sessions. */
void marks_write(struct index *index, int64_t unit, const struct history *holder, bool replace);
