/* Tells in constant time whether a ref repeats an earlier one, as ref_is_same would. Zeroed is empty. */
#pragma once

#include "store/util/map.h"

struct ref;

struct ref_finder {
    struct map places;
    size_t count; /* of the places given out */
};

/* The place of the first earlier ref that is the same. A new one gets the next place, which is `count` before the call.
 */
size_t ref_finder_place(struct ref_finder *finder, const struct ref *ref);
/* Gives it the next place even if it repeats one, for a list that was not made through a finder. */
void ref_finder_add(struct ref_finder *finder, const struct ref *ref);
void ref_finder_release(struct ref_finder *finder);
