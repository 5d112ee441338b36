/* Finding a short text in a long one. */
#pragma once

#include <stddef.h>

/* As memmem, but several times quicker for a part of a few bytes. The part is not empty. */
const char *bytes_find(const char *text, size_t length, const char *part, size_t part_length);
