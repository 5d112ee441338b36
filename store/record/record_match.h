/* Pairs the records of two copies of a session, which number them differently. For history_join.c. */
#pragma once

#include "store/record/fields.h"

#include <stddef.h>

#define NO_MATCH SIZE_MAX

/* Records of any one type. */
struct record_array {
    char *items;
    size_t count, size;
};

#define RECORD_ARRAY(list) ((struct record_array){(char *)(list).items, (list).count, sizeof *(list).items})

static inline void *record_at(const struct record_array *array, size_t place)
{
    return array->items + place * array->size;
}

/* What tells a record from the others of its kind. The loose key is the same also when its text was edited. */
typedef uint64_t record_key(const void *record, bool loose);
record_key call_key, thought_key, touch_key, checkpoint_key, usage_key;

/* For each of `other`, its place in `ours` or NO_MATCH; the caller frees that. Exact keys are paired first, and
 * records with one key in their order. */
NEVER_NULL size_t *records_match(const struct record_array *ours, const struct record_array *other, record_key *key);
/* The same for turns, by time and prompt. One whose time is lost is known by its prompt alone. */
NEVER_NULL size_t *turns_match(const struct history *ours, const struct history *other);
