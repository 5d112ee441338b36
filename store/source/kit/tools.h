/* A client's tools, as a table: what kind of call each makes, and which argument says what the call is about. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

struct tool {
    const char *name; /* NULL in the table's last row, which is for any other tool */
    enum call_kind kind;
    const char *subject; /* that argument's key; or several with spaces between, of which the first present counts */
};

NEVER_NULL const struct tool *tool_named(const struct tool *table, const char *name);
/* Steps through a row's keys: `for (const char *rest = tool->subject; tool_next_key(&rest, &key);)`. */
bool tool_next_key(const char **rest, struct buf *key);
/* The argument that the row names, or NULL. */
const cJSON *tool_argument(const struct tool *tool, const cJSON *arguments);
/* That argument as a call's subject, or NULL. A list becomes a checklist for a CALL_PLAN, and else one item a line.
 * It lives as long as the arguments, and until `scratch` changes. */
const char *tool_subject(const struct tool *tool, const cJSON *arguments, struct buf *scratch);
