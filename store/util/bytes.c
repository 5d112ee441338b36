#include "store/util/bytes.h"

#include "store/util/lanes.h"

#include <string.h>

/* Three of the part's bytes are compared at sixteen places at once, and the whole only where those agree. */
const char *bytes_find(const char *text, size_t length, const char *part, size_t part_length)
{
    if (part_length > length)
        return NULL;
    const char *end = text + length;
    size_t starts = length - part_length + 1, middle = part_length / 2, last = part_length - 1;
    signed char first_byte = (signed char)part[0], middle_byte = (signed char)part[middle];
    signed char last_byte = (signed char)part[last];
    size_t at = 0;
    for (; at + LANES <= starts; at += LANES) {
        lanes agree = (lanes_load(text + at, end) == first_byte) &
                      (lanes_load(text + at + middle, end) == middle_byte) &
                      (lanes_load(text + at + last, end) == last_byte);
        for (uint32_t places = lanes_bits(agree); places; places &= places - 1) {
            const char *place = text + at + __builtin_ctz(places);
            if (memcmp(place, part, part_length) == 0)
                return place;
        }
    }
    for (; at < starts; at++)
        if ((text[at] == part[0]) & (text[at + last] == part[last]) && memcmp(text + at, part, part_length) == 0)
            return text + at;
    return NULL;
}
