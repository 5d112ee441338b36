/* The full-screen browser. */
#pragma once

#include "store/config/settings.h"
#include "store/query/filter.h"

struct browser_options {
    const char *query; /* text for the search box, or NULL */
    struct filter filter;
    bool no_refresh;
    bool demo;
};

/* Runs until the user quits. It paints first, and prepares and refreshes the index behind the screen. */
bool browser_run(const struct settings *settings, const struct browser_options *options, struct error *err);
/* Checks the config's [keys] and [colors] without a terminal. */
bool browser_check_config(const struct settings *settings, struct error *err);
