/* An agent's own Markdown inside a document of ours. For text that is not Markdown, see markdown.h. */
#pragma once

#include "store/util/buf.h"

#include <md4c.h>

/* What the text is taken for, and so what to render it as. */
#define PROSE_DIALECT (MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH)

/* It keeps its formatting, but not its HTML, its images, links other than http and https, or an open fence. */
void markdown_add_prose(struct buf *out, const char *text);
