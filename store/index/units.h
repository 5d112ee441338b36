/* Applies what was read of a session to the index, and takes sessions out. */
#pragma once

#include "store/index/admission.h"

void unit_write_batch(struct index *index, struct read_task *task, const struct batch *batch,
                      const struct admission *admission);
/* Drops all of its text but keeps the unit, and its claims, so that a fork does not inherit them. */
void unit_withhold(struct index *index, int64_t key, enum withheld reason);
void unit_remove(struct index *index, int64_t key);
