/* The archive's folder:
 *
 *     ID.jsonl                 a session as it was last read, or as it was imported
 *     earlier/ID.jsonl         its earlier part: a fuller copy, with which every reading of it is joined
 *     set-aside/ID/N.jsonl     copies that say things in other words than the session does now
 *     dropped/ID.jsonl         the times of turns that the user dropped */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"

#define UNFINISHED_PREFIX ".unfinished"

/* By `archive` in the config's [history], else by the table of agents. */
bool archive_wants(const struct settings *settings, const char *source);
/* Changes when the session's file does, by us or by anyone. 0 if there is none, and otherwise above 1. */
int64_t archive_stamp(const struct settings *settings, const char *id);
/* True if the session has an earlier part or a copy set aside, which no log here has. */
bool archive_has_other_copies(const struct settings *settings, const char *id);
/* Deletes every copy of the session. */
void archive_remove(const struct settings *settings, const char *id);
/* Deletes what a killed daybook was writing. Only while no refresh writes to the archive. */
void archive_tidy(const struct settings *settings);

/* ---- For the files of store/archive. ---- */

NEVER_NULL char *archive_aside_root(const struct settings *settings);
NEVER_NULL char *archive_aside_folder(const struct settings *settings, const char *id);
NEVER_NULL char *archive_dropped_path(const struct settings *settings, const char *id);
/* Keeps every other thread and process from replacing a file until the descriptor is closed. -1 on failure. */
int archive_lock(const struct settings *settings, struct error *err);
/* Replaces the file with the whole session, so that it survives a power cut. Makes its folder. */
bool archive_write_whole(const char *path, const struct history *history, struct error *err);
