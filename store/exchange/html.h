/* One self-contained page. It has no script and loads nothing, and its security policy forbids both. */
#pragma once

#include "store/record/history.h"

/* With a table of contents if there are several sessions. */
void html_begin_page(struct buf *out, const struct session *sessions, size_t count);
/* `place` is the session's among those. */
void html_add_session(struct buf *out, const struct history *history, size_t place);
void html_end_page(struct buf *out);
