/* What the user must hear about the journal, as that it was restored. Any thread or process may be the one that finds
 * it, so it waits in a file for a front end that has someone to tell. */
#pragma once

#include "store/config/settings.h"

PRINTF_LIKE(2, 3) void journal_news_add(const struct settings *settings, const char *format, ...);
/* Adds each message, oldest first, and forgets it. The arena owns them. */
void journal_news_take(const struct settings *settings, struct arena *arena, struct strings *out);
