/* A made-up history for --demo, in the clients' real formats. */
#pragma once

#include "store/util/error.h"

/* Writes it below `home`, an empty folder that then serves as HOME, dated back from `now_ms`. */
bool demo_write(const char *home, int64_t now_ms, struct error *err);
