/* Opening the journal's file: creating, migrating, restoring, and setting aside one that is damaged. */
#pragma once

#include "store/config/settings.h"
#include "store/util/db.h"

/* In the name of one that was set aside, between the journal's own name and the day. */
#define DAMAGED_JOURNAL_MARK ".corrupt-"

sqlite3 *journal_file_open(const struct settings *settings, struct error *err);
/* Moves the closed file aside, starts a new one with what can still be read, and adds that to the message. The next
 * opening restores the rest. */
bool journal_file_set_aside(const struct settings *settings, struct error *damage);
