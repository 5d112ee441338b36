/* The shares that status lines were handed, which no log has: a small file for each of a client's homes. */
#pragma once

#include "store/config/settings.h"
#include "store/source/kit/plan_limits.h"

/* Adds those of this home. A file that cannot be read has none. */
void kept_limits_read(const struct settings *settings, const char *source, const char *home, struct plan_limits *out);
/* Joins `handed` with what was kept, and adds the result to an empty `out`, even if it cannot be written. */
bool kept_limits_update(const struct settings *settings, const char *source, const char *home,
                        const struct plan_limits *handed, struct plan_limits *out, struct error *err);
