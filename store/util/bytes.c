#include "store/util/bytes.h"

#include <stdbool.h>
#include <string.h>

enum {
    BLOCK = 32
};

/* Compilers turn this loop into a few vector instructions. */
static bool may_start_in_block(const char *block, const char *part, size_t part_length)
{
    size_t middle = part_length / 2, last = part_length - 1;
    unsigned char any = 0;
    for (size_t i = 0; i < BLOCK; i++)
        any |= (unsigned char)((block[i] == part[0]) & (block[i + middle] == part[middle]) &
                               (block[i + last] == part[last]));
    return any;
}

const char *bytes_find(const char *text, size_t length, const char *part, size_t part_length)
{
    if (part_length > length)
        return NULL;
    size_t starts = length - part_length + 1, last = part_length - 1;
    for (size_t block = 0; block < starts; block += BLOCK) {
        bool is_whole = block + BLOCK <= starts;
        if (is_whole && !may_start_in_block(text + block, part, part_length))
            continue;
        for (size_t at = block; at < (is_whole ? block + BLOCK : starts); at++)
            if ((text[at] == part[0]) & (text[at + last] == part[last]) && memcmp(text + at, part, part_length) == 0)
                return text + at;
    }
    return NULL;
}
