/* Keeps the journal and its backups in step: what the journal has lost comes back, and then it is backed up. */
#pragma once

#include "store/config/settings.h"
#include "store/util/db.h"

/* Remembered values of the journal's own. */
#define FOLLOWS_BACKUP_KEY "journal.follows_backup" /* the number of the newest backup at its last write */
#define DAMAGED_KEY "journal.damaged"               /* it is what could be read of a damaged file */
#define LOST_AT_KEY "journal.lost_at"

/* The marks that cannot stand beside the one of session ?1, kind ?2 and value ?3. */
#define RIVAL_MARKS                                                                                                    \
    " mark WHERE session_id = ?1 AND CASE ?2"                                                                          \
    " WHEN 'name' THEN kind = 'name' AND value <> ?3"                                                                  \
    " WHEN 'bound' THEN kind = 'unbound' AND value = ?3"                                                               \
    " WHEN 'unbound' THEN kind = 'bound' AND value = ?3 END"

/* Has the connection note each mark that it removes, so that a removal can be told from a loss. */
bool journal_track_removals(sqlite3 *db, struct error *err);

/* Call it outside a transaction. ERROR_CORRUPT if the journal is damaged. A backup that cannot be made is no failure:
 * it is tried again at the next opening, and with `must_tell` it is news. */
bool journal_reconcile(const struct settings *settings, sqlite3 *db, bool must_tell, struct error *err);
