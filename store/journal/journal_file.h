/* Opening the journal's file: creating, migrating, and setting aside one that is damaged. */
#pragma once

#include "store/util/db.h"
#include "store/util/settings.h"

sqlite3 *journal_file_open(const struct settings *settings, struct error *err);
/* Closes it. If `err` says that it is corrupt, moves it aside and adds where to the message. */
void journal_file_close(sqlite3 *db, const struct settings *settings, struct error *err);
