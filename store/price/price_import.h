/* Taking in a price list that the user downloaded. */
#pragma once

#include "store/config/settings.h"

struct price_import {
    const char *format; /* "LiteLLM" or "models.dev" */
    int64_t models;
};

/* Reads LiteLLM's model_prices_and_context_window.json or models.dev's api.json, and keeps its prices in place of those
 * imported before. A file without any changes nothing. */
bool prices_import(const struct settings *settings, const char *path, int64_t now_ms, struct price_import *out,
                   struct error *err);
