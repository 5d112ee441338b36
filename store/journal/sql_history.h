/* The queries that were run in the SQL view, newest first. */
#pragma once

#include "store/config/settings.h"

struct past_query {
    const char *text;
    bool cloud;
};

struct sql_history {
    struct arena arena;
    struct past_query *items;
    size_t count, capacity;
};

/* With no journal yet there are none, and none is created. Release `out` even after a failure. */
bool sql_history_read(const struct settings *settings, struct sql_history *out, struct error *err);
/* Puts it first, in place of an earlier run of the same text. */
void sql_history_add(struct sql_history *history, struct past_query query);
/* The same in the journal, where other daybooks' queries stay. */
bool sql_history_save(const struct settings *settings, struct past_query query, struct error *err);
void sql_history_release(struct sql_history *history);
