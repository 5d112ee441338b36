/* What a report says, for a front end to deliver. */
#pragma once

#include "store/util/arena.h"

struct row_writer;

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_MUTED,
    STYLE_HEADING,
    STYLE_MATCH,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
};

/* Bytes of an answer's text that a terminal shows in another style. */
struct styled_run {
    enum style style;
    size_t start, end;
};

/* Zeroed, it takes text. */
struct answer {
    struct row_writer *rows; /* not NULL where JSON or CSV is wanted: then write rows (rows.h) in place of text */
    struct buf text;         /* add to it freely; the front end makes it harmless */
    LIST(struct styled_run) runs;
    struct strings notices; /* what the answer lacks: on stderr for a person, after the text for an agent */
    struct arena arena;     /* for anything that should live as long */
};

PRINTF_LIKE(3, 4) void answer_add_styled(struct answer *answer, enum style style, const char *format, ...);
PRINTF_LIKE(2, 3) void answer_add_notice(struct answer *answer, const char *format, ...);
void answer_release(struct answer *answer);
