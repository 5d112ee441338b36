/* The one place where styled lines become curses calls and roles become colours. For the input thread only. */
#pragma once

#include "ui/text/rows.h"

struct rect {
    int x, y, width, height;
};

/* Each cuts a part off the area, as much of `size` as there is, and returns that part. */
struct rect rect_take_top(struct rect *area, int size);
struct rect rect_take_bottom(struct rect *area, int size);
struct rect rect_take_left(struct rect *area, int size);
/* Less `sides` cells on the left and right, and `ends` at the top and bottom. */
struct rect rect_inset(struct rect area, int sides, int ends);
bool rect_holds(struct rect area, int x, int y);

/* Draws the line on the area's row of this number, cut at its right edge, and releases it. */
void canvas_put(struct rect area, int row, struct line *line);
/* The same in the look of the selection, across the whole width. */
void canvas_put_selected(struct rect area, int row, struct line *line);
/* Draws as many as fit, and releases them all. */
void canvas_put_rows(struct rect area, struct rows *rows);
void canvas_show_cursor(int x, int y);

/* ---- For the core. ---- */

/* Without `unicode`, all that is drawn becomes ASCII. */
void canvas_start(const struct theme *chosen, bool unicode);
/* A frame reaches the terminal whole, when it ends. */
struct rect canvas_begin_frame(void);
void canvas_end_frame(void);
/* Makes the next frame draw every cell again. */
void canvas_forget(void);
