/* Writes sessions to the archive as they are indexed, batch by batch, so that a grown log costs only its growth. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"
#include "store/util/map.h"

/* By `archive` in the config's [history]; Claude Code by default. */
bool archive_wants(const struct settings *settings, const char *source);
/* UNKNOWN if the session has no file there. */
int64_t archive_file_size(const struct settings *settings, const char *id);

struct archive_write {
    const struct history *batch;
    const struct map *lost; /* claims to leave out */
    bool replaces;          /* this read began at the log's start; the old file stands until its last batch */
    bool first, last;
};

bool archive_add(const struct settings *settings, const struct archive_write *write, struct error *err);
/* True if the session's file has a beginning, and the read has none or a later one. It looks at one line. */
bool archive_begins_before(const struct settings *settings, const struct session *read);
/* Makes the session's file its earlier part (store/source/kit/earlier_part.h). */
bool archive_set_aside(const struct settings *settings, const char *id, struct error *err);
void archive_remove(const struct settings *settings, const char *id);
