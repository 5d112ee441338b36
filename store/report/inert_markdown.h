/* Untrusted text inside a Markdown document: it stays text, and stays in its place, whatever renders it. */
#pragma once

#include "store/util/buf.h"

#include <md4c.h>

/* What inert_add_prose takes the text for, and so what to render it as. */
#define INERT_DIALECT (MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH)

/* On one line, with all markup escaped. */
void inert_add_words(struct buf *out, const char *text);
/* On one line of at most `limit` characters, as a code span. */
void inert_add_code(struct buf *out, const char *text, size_t limit);
/* As a fenced block that nothing in it can close, with each line after `indent`. */
void inert_add_block(struct buf *out, const char *text, const char *language, const char *indent);
/* Markdown that keeps its formatting, but not its HTML, its images, links other than http and https, or an open fence.
 */
void inert_add_prose(struct buf *out, const char *text);
