/* What the user wrote: marks on sessions, turns that agents logged over MCP, and a few remembered values.
 * It is never rebuilt, only migrated. A write is on disk when its function returns; the index sees it after a refresh.
 */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

struct journal;

/* Creates or migrates it. One from a newer release is refused and left alone. One that is missing, emptied or damaged
 * is restored from its backups first, which journal_news.h tells of. Any later call that finds the file corrupt moves
 * it aside, never overwriting it, and fails and says where it went. */
struct journal *journal_open(const struct settings *settings, struct error *err);
/* Backs up what was written. It takes NULL. */
void journal_close(struct journal *journal);
/* False until something is written, so that only reading creates no file. A backup counts. */
bool journal_exists(const struct settings *settings);

/* Makes the writes between them one. journal_end commits if `ok`, else rolls back, and returns whether it committed. */
bool journal_begin(struct journal *journal, struct error *err);
bool journal_end(struct journal *journal, bool ok, struct error *err);

/* Adding a mark that is there changes nothing. A name replaces the name before it, and MARK_BOUND and MARK_UNBOUND of
 * one commit replace each other. A time of 0 is now. */
bool journal_add_mark(struct journal *journal, const struct mark *mark, struct error *err);
/* With `value` NULL, all of that kind. `removed` may be NULL. */
bool journal_remove_mark(struct journal *journal, const char *session_id, enum mark_kind kind, const char *value,
                         int *removed, struct error *err);
/* Whether the user removed or replaced the mark, where the journal does not have it. `by_time` knows it by its time and
 * not its value, for a copy that was masked. */
bool journal_was_removed(struct journal *journal, const struct mark *mark, bool by_time, bool *removed,
                         struct error *err);
/* Adds every mark, oldest first, to `out->marks`. */
bool journal_marks(struct journal *journal, struct history *out, struct error *err);
/* The same, opening it. With no journal yet there are none, and none is created. */
bool journal_read_marks(const struct settings *settings, struct history *out, struct error *err);

/* Appends a JSON object to a session that an agent logs itself. store/source/agentlog/mcp_log.c reads these back. */
bool journal_log(struct journal *journal, const char *session_id, const char *entry_json, struct error *err);
bool journal_has_log(struct journal *journal, const char *session_id, bool *found, struct error *err);

/* Remembered values. Putting NULL removes one, and getting one that is not there adds nothing to `out`. */
bool journal_put(struct journal *journal, const char *name, const char *value, struct error *err);
bool journal_get(struct journal *journal, const char *name, struct buf *out, struct error *err);

/* When it last lost changes that no backup had, hidings perhaps among them; 0 if never. */
bool journal_lost_at(struct journal *journal, int64_t *ms, struct error *err);
bool journal_note_loss(struct journal *journal, struct error *err);
