/* What the index does not hold, from the agents' own files: whole tool input and output, and diffs. */
#pragma once

#include "store/query/query.h"
#include "store/record/bulk.h"
#include "store/source/kit/source.h"

/* Reads the whole session again at this detail, with the index's session row and marks. It costs a parse of the log.
 * Release `out` even after a failure. */
bool query_original_history(struct query *query, const char *id, enum detail detail, struct history *out,
                            struct error *err);
/* The records that its log alone has, or without a log its file in the archive. */
bool query_history_without_earlier_part(struct query *query, const char *id, struct history *out, struct error *err);
/* One of the session's calls at DETAIL_WHOLE, as the only item of `out->calls`, with its touches and their diffs.
 * Where the log allows, only that call's lines are read. An archived or synced call has its diffs but no bulk output.
 */
bool query_original_call(struct query *query, const struct session *session, const struct call *call,
                         struct history *out, struct error *err);

/* The lines of a log that start between these offsets. Zeroed, it is all of the log. */
struct log_part {
    int64_t first, last;
};

/* Reads the session again, keeping nothing, for the listener to hear its bulk. */
bool query_original_bulk(struct query *query, const char *id, struct log_part part, struct bulk_listener listener,
                         struct error *err);
/* The agent's own files that the session was read from. */
bool query_source_paths(struct query *query, const struct session *session, struct arena *arena, struct strings *out,
                        struct error *err);
/* The same with their roles, and none for a session that is not in the index. Release it with unit_release. */
bool query_session_unit(struct query *query, const char *id, struct arena *arena, struct unit *out, struct error *err);
