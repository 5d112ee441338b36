/* One line of styled text, measured in terminal cells. Text is cleaned as it is added, so history may go straight in.
 * Nothing here touches the terminal, so any thread may build lines. Zeroed is empty; NULL text adds nothing. */
#pragma once

#include "store/query/search/pattern.h"
#include "ui/text/theme.h"

struct stretch {
    size_t end; /* in bytes; it starts where the one before it ends */
    unsigned style;
};

struct line {
    struct buf text;
    LIST(struct stretch) stretches;
    int cells;
};

/* A line break becomes a space, and a tab spaces. */
void line_add(struct line *line, unsigned style, const char *text);
void line_add_bytes(struct line *line, unsigned style, const char *text, size_t length);
PRINTF_LIKE(3, 4) void line_printf(struct line *line, unsigned style, const char *format, ...);
void line_repeat(struct line *line, unsigned style, const char *text, int times);
/* Adds a muted " · " first, unless the line is empty. Empty text adds nothing. */
void line_add_fact(struct line *line, unsigned style, const char *text);
/* With white space squeezed, and ending in "…" if it takes more than `cells`. */
void line_add_clipped(struct line *line, unsigned style, const char *text, int cells);
/* Clipped or padded to exactly `cells`. A negative number aligns it right. */
void line_add_column(struct line *line, unsigned style, const char *text, int cells);
/* With ~ for the home folder. */
void line_add_path(struct line *line, unsigned style, const char *path, const char *home);
/* A bar that fills `fraction` of `cells`, rounded up, padded to `cells`. */
void line_add_bar(struct line *line, unsigned style, double fraction, int cells);
void line_append(struct line *line, const struct line *more);
/* The bytes of `from` between `start` and `end`. */
void line_add_part(struct line *line, const struct line *from, size_t start, size_t end);
/* `cells` cells of `from`, after the first `skip`. */
void line_add_window(struct line *line, const struct line *from, int skip, int cells);

/* Adds spaces up to `cells`. */
void line_pad(struct line *line, int cells);
/* Cuts it to `cells`, ending in "…" if that loses anything. */
void line_clip(struct line *line, int cells);
/* Makes it `cells` wide with `right` at its right edge, clipping it to make room. Releases `right`. */
void line_justify(struct line *line, struct line *right, int cells);

/* Gives these bytes ROLE_MATCH. */
void line_mark(struct line *line, const struct spans *spans);
/* Marks where the pattern, which may be NULL, matches. */
void line_highlight(struct line *line, const struct pattern *pattern);
bool line_has_match(const struct line *line);
void line_release(struct line *line);
