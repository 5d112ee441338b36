/* Puts history's text into Slack's message box so that it stays text. The box knows no escapes, so a character that
 * would format, mention or disguise a link is replaced by one that looks like it. */
#pragma once

#include "store/util/buf.h"

/* On one line, cut after `limit` characters. Safe inside *bold*, but not at the start of a line. */
void slack_add_text(struct buf *out, const char *text, size_t limit);
/* The bare URL if it is http(s), else the label. */
void slack_add_link(struct buf *out, const char *label, const char *url);
