/* What the user must hear although no command failed for it: that the journal was restored, or that git hung. */
#pragma once

#include "store/config/settings.h"

/* Adds each message and forgets it, so call it only where someone will read them. The arena owns them. */
void news_take(const struct settings *settings, struct arena *arena, struct strings *out);
/* For a front end that could not show it well: the command prints it when it ends. */
void news_put_back(const struct settings *settings, const char *message);
