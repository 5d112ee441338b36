/* Each record's fields, listed once, for all that treats them alike: copying, masking, and the JSONL form. */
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

struct field {
    const char *name; /* NULL ends a list */
    size_t offset;
    enum field_type type;
    int absent; /* a number's value when the field is left out */
    const char *const *names;
};

extern const struct field SESSION_FIELDS[], TURN_FIELDS[], CALL_FIELDS[], THOUGHT_FIELDS[], TOUCH_FIELDS[];
extern const struct field REF_FIELDS[], CHECKPOINT_FIELDS[], USAGE_FIELDS[], MARK_FIELDS[];

const char **field_text(const struct field *field, void *record);
/* Gives the record its own copy of each text. */
void fields_copy_text(const struct field *fields, void *record, struct arena *arena);
/* Adds the fields to an open JSON object, leaving out those that are absent. */
void fields_write(const struct field *fields, const void *record, struct buf *out);
void fields_read(const struct field *fields, const cJSON *object, void *record, struct arena *arena);
