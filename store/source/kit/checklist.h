/* A plan that a client keeps step by step, where others write all of it in each call. It lives in the reading's state,
 * as an array of objects with "id", "title" and "status". */
#pragma once

#include "store/source/kit/reading.h"

/* Adds the step or changes it. A NULL title or status stays as it was. The status is the client's own word: see
 * message_add_checklist. */
void checklist_put(struct reading *reading, const char *id, const char *title, const char *status);
void checklist_clear(struct reading *reading);
/* NULL before the first step. */
const cJSON *checklist_steps(const struct reading *reading);
/* Makes the open call a CALL_PLAN that shows the plan as it stands now. Call it before the call's result. */
void checklist_record(struct reading *reading, const char *call_id);
