/* Sessions as Markdown, one HTML page, or JSONL. */
#pragma once

#include "store/exchange/notices.h"
#include "store/query/sessions.h"

enum export_format {
    EXPORT_MARKDOWN,
    EXPORT_HTML,
    EXPORT_JSONL,
};

/* Adds the sessions of these ids, or without any all, as far as the filter lets them through. Each is followed by its
 * subagents. */
bool export_select(struct query *query, const struct strings *ids, const struct filter *filter,
                   struct session_list *out, struct error *err);

/* The session with its diffs. Where its source cannot be read, `shortfall` says why and `out` is what the index holds.
 * Release `out` even after a failure. */
bool export_load(struct query *query, const char *id, struct history *out, struct error *shortfall, struct error *err);

struct export_job {
    enum export_format format;
    bool mask;
    /* Gets a session at a time. False ends the export, and is no failure of export_write. */
    bool (*write)(void *context, const struct buf *text);
    void *context;

    size_t masked; /* credentials */
    struct notices notices;
};

bool export_write(struct query *query, const struct session_list *sessions, struct export_job *job, struct error *err);
