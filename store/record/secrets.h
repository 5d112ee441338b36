/* Finds well-known credential shapes in text: vendors' tokens, private keys, and passwords in URLs and settings. */
#pragma once

#include "store/util/memory.h"

/* What stands in for one. It is never itself taken for a secret. */
#define MASK "[masked]"

struct secret {
    size_t start, end;
};

struct secrets {
    struct secret *items;
    size_t count, capacity;
};

/* Adds them in order, without overlap. It takes time in proportion to the text, which may be NULL. */
void secrets_find(const char *text, struct secrets *out);
/* True for a name such as "password" or "API_KEY", which may be NULL, with a value that looks like one. The secret runs
 * to the value's end. */
bool secrets_find_in_setting(const char *name, const char *value, struct secret *out);
