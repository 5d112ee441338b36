/* The shape of a session's files, for a bug report: record types and field names, and none of their text. */
#pragma once

#include "store/util/arena.h"
#include "store/util/error.h"

struct shape_field {
    const char *record; /* its type, as "event_msg/token_count"; for a database, the table */
    const char *path;   /* as "message.content[text].text", with * for a key that is withheld; "" for the record */
    const char *type;   /* string, number, boolean, null, object or array; or table */
    int64_t count;
};

struct log_shape {
    struct arena arena;
    const char *format;              /* "jsonl", "json", "sqlite", or NULL for any other, which has no fields */
    LIST(struct shape_field) fields; /* by record and path */
    int64_t bad_lines;
    bool is_cut; /* it has more fields than are listed */
};

/* Release `out` even after a failure. */
bool log_shape_read(const char *path, struct log_shape *out, struct error *err);
void log_shape_release(struct log_shape *shape);
