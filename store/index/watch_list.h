#pragma once

#include "store/index/watch.h"
#include "store/source/kit/discovery.h"

/* Adds what a discovery looked into, with the text in `arena`. */
void watch_list_fill(struct watch_list *list, const struct discovery *discovery, struct arena *arena);
