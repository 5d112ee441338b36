/* Finds the sessions of which there is only a copy: in the archive, or among other devices' files. */
#pragma once

#include "store/source/kit/discovery.h"

/* For discovery.is_archived. */
bool archive_has(const struct settings *settings, const char *id);
/* Call it after the agents' sources, since any original is better. It also gives their sessions their earlier parts. */
void archive_discover(struct discovery *discovery);
/* For an earlier part that was written since. */
void archive_discover_earlier_part(struct discovery *discovery, const char *id);
