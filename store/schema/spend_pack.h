/* Usage as bytes, for the index's table spend_pack. It has no turns, which a rewind would change. */
#pragma once

#include "store/record/history.h"

enum {
    USAGES_PER_PACK = 256
};

/* `before` is the usage that was added last, or NULL. */
void spend_pack_add(struct buf *pack, const struct usage *usage, const struct usage *before);

struct spend_pack_reader {
    const unsigned char *at;
    size_t left;
    struct usage usage; /* its model points into the pack */
};

/* False at the end, and where the bytes are damaged. */
bool spend_pack_next(struct spend_pack_reader *reader);
