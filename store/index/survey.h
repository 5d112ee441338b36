/* What discovery remembers from one refresh to the next, and what `doctor` shows of it. */
#pragma once

#include "store/index/index.h"
#include "store/source/kit/discovery.h"

void survey_recall(struct index *index, struct discovery *discovery);
void survey_save_containers(struct index *index, const struct discovery *discovery);
/* Saves the roots and problems. False if they are as they were. */
bool survey_save_findings(struct index *index, const struct discovery *discovery);
