/* Each record's fields, listed once. The index's INSERT and SELECT, the JSONL form, copying, masking, and for a session
 * the public table, JSON and CSV all follow from these lists. */
#pragma once

#include "store/record/history.h"
#include "store/util/json.h"

enum field_type {
    FIELD_TEXT,
    FIELD_INT,
    FIELD_LONG,
    FIELD_DOUBLE,
    FIELD_BOOL,
    FIELD_TIME,
    FIELD_NAME, /* an int, spelled by `names` */
};

enum field_use {
    FIELD_IN_FILES = 1 << 0, /* in exports, the archive, sync files and a read's saved state */
    FIELD_SELECTED = 1 << 1, /* read from the index */
    FIELD_INSERTED = 1 << 2, /* written to the index as it stands in the record */
    FIELD_PRINTED = 1 << 3,  /* in the JSON and CSV of a session */
    FIELD_IN_VIEW = 1 << 4,  /* a column of the public table `sessions` */
};

struct field {
    const char *name;   /* in files and wherever it is public; NULL ends a list */
    const char *member; /* of the struct */
    const char *column; /* in the index, where that is not called as the member; if only selected, any expression */
    size_t offset;
    enum field_type type;
    unsigned uses; /* enum field_use */
    int absent;    /* a number's value when it is left out. If that is negative, the index has NULL for it */
    const char *const *names;
};

extern const struct field SESSION_FIELDS[], TURN_FIELDS[], CALL_FIELDS[], THOUGHT_FIELDS[], TOUCH_FIELDS[];
extern const struct field REF_FIELDS[], CHECKPOINT_FIELDS[], USAGE_FIELDS[], MARK_FIELDS[];

static inline const char **field_text(const struct field *field, void *record)
{
    return (const char **)(void *)((char *)record + field->offset);
}

static inline const char *field_get_text(const struct field *field, const void *record)
{
    return *(const char *const *)(const void *)((const char *)record + field->offset);
}

double field_get_double(const struct field *field, const void *record);
void field_set_double(const struct field *field, void *record, double value);
/* For each type but text and double. A name that is out of range is set as the first, since it becomes a subscript. */
int64_t field_get_int(const struct field *field, const void *record);
void field_set_int(const struct field *field, void *record, int64_t value);

/* Gives the record its own copy of each text. */
void fields_copy_text(const struct field *fields, void *record, struct arena *arena);
/* Adds those that are FIELD_IN_FILES to an open JSON object, leaving out the absent ones. */
void fields_write(const struct field *fields, const void *record, struct buf *out);
void fields_read(const struct field *fields, const cJSON *object, void *record, struct arena *arena);
