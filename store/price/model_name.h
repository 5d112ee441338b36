/* What a model's name means, however a client or a cloud spells it. */
#pragma once

#include "store/util/memory.h"

struct model_name {
    uint64_t key;          /* equal for all spellings of one model */
    uint64_t standard_key; /* the same without a closing "fast" */
    bool has_million;      /* it asks for the context of a million tokens */
    bool is_claude;
};

struct model_name model_name_parse(const char *spelling);
