/* How the user last had the session list drawn. It is kept in list.json, in the data folder. */
#pragma once

#include "store/config/settings.h"

struct list_style {
    bool flat;     /* not by repository */
    bool one_line; /* for each session, not two */
};

/* A file that is missing or unreadable gives the default, which a key press undoes. */
struct list_style list_style_read(const struct settings *settings);
bool list_style_save(const struct settings *settings, struct list_style style, struct error *err);
