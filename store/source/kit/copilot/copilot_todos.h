/* Copilot CLI has the model keep its to-do list in a table, through the `sql` tool. The log has only the statements. */
#pragma once

#include "store/source/kit/reading.h"

/* True for the arguments of a `sql` call that is about that table. */
bool copilot_is_todo_query(const cJSON *arguments);
/* Brings the reading's checklist up to date with a query that succeeded, and shows it as the open call's subject. */
void copilot_take_todo_query(struct reading *reading, const char *call_id, const char *query);
