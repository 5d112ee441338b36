/* Finds well-known credential shapes in text: vendors' tokens, private keys, and passwords in URLs and settings. */
#pragma once

#include "store/util/memory.h"

struct secret {
    size_t start, end;
};

struct secrets {
    struct secret *items;
    size_t count, capacity;
};

/* Adds them in order, without overlap. It takes time in proportion to the text, which may be NULL. */
void secrets_find(const char *text, struct secrets *out);
/* True for a name such as "password" or "API_KEY" with a value that looks like one. */
bool secrets_is_setting(const char *name, const char *value);
