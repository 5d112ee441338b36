/* How two copies of one text stand to each other, where either may have been masked or cut. */
#pragma once

#include <stdbool.h>

enum retelling {
    RETELLING_NO_MORE, /* the other says nothing that ours does not */
    RETELLING_MORE,    /* it says all that ours does, and more */
    RETELLING_DIFFERS,
};

/* For a text that is written once, such as a prompt. NULL is unknown. */
enum retelling retelling_of_text(const char *ours, const char *other);
/* For a reply, which grows by paragraphs. */
enum retelling retelling_of_reply(const char *ours, const char *other);
