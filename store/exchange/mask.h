/* Masks credentials in all that leaves: sync, export and MCP. Ask mask_is_on first; the others always mask.
 * Each returns the number of credentials that it masked, and masking twice changes nothing more. */
#pragma once

#include "store/config/settings.h"
#include "store/record/history.h"
#include "store/record/secrets.h"

/* Raise it when more shapes are found, so that sync sends again what it sent. */
enum {
    MASK_VERSION = 3
};

bool mask_is_on(const struct settings *settings);
/* Adds the text, which may be NULL. Mask before cutting or escaping it. */
size_t mask_text(struct buf *out, const char *text);
/* The same for JSON, which stays valid. What does not parse is masked as text. */
size_t mask_json(struct buf *out, const char *json);
/* Every text but the ids of sessions. Calls and thoughts keep their places in the replies. */
size_t mask_history(struct history *history);
size_t mask_session(struct session *session, struct arena *arena);
