/* Histories of a known content, in the real formats of Copilot CLI, Claude Code and Codex.
 * Each function prints what it wrote as a JSON object. */
#pragma once

#include "store/util/error.h"

/* Sessions of skewed sizes, 250 KB on average, over the 180 days up to now. One of them has 2,000 turns. */
bool corpus_write(const char *home, int sessions, struct error *err);
/* One log of 100 MB. Then, for each line on standard input, one more turn in it. */
bool corpus_write_growing(const char *home, int client, struct error *err);
