/* Writes the table spend_pack. */
#pragma once

#include "store/index/index.h"

/* A usage replaces the one with its number. */
void spend_packs_write(struct index *index, int64_t session_key, const struct history *batch);
