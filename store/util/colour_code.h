/* The codes with which programs colour their output, and which logs keep as they were. */
#pragma once

#include "store/util/buf.h"

#include <string.h>

/* The length of the one that starts here, such as Esc [ 0 1 ; 3 1 m or grep's Esc [ K, or 0. */
static inline size_t colour_code_length(const char *at)
{
    if (at[0] != '\033' || at[1] != '[')
        return 0;
    size_t length = 2 + strspn(at + 2, "0123456789;:");
    return at[length] == 'm' || at[length] == 'K' ? length + 1 : 0;
}

static inline void colour_codes_strip(struct buf *out, const char *text)
{
    for (const char *at = text; *at;) {
        size_t code = colour_code_length(at);
        if (!code)
            buf_putc(out, *at);
        at += code ? code : 1;
    }
}
