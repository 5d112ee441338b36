/* A client that finds its log deleted starts a new one under the same id. What the archive had by then is the session's
 * earlier part, and the log is read as what follows it. */
#pragma once

#include "store/source/kit/discovery.h"
#include "store/source/kit/recorder.h"

/* Adds the file of its earlier part, if there is one, to the session that a client's source found. */
void earlier_part_discover(struct discovery *discovery, const char *id);
/* Adds its messages to `copies`, so that the log's lines for them are passed over. With a recorder, that goes on from
 * its records. Does nothing for a session without one. */
void earlier_part_load(const struct unit *unit, struct recorder *recorder, struct map *copies);
