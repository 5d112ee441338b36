/* One line of text that the user edits, with readline's keys. Zeroed is empty. */
#pragma once

#include "ui/terminal/canvas.h"
#include "ui/terminal/keys.h"

struct editor {
    struct buf text;
    size_t cursor; /* in bytes */
    size_t limit;  /* in characters; 0 for none */
};

enum editor_effect {
    EDIT_IGNORED, /* not one of its keys */
    EDIT_MOVED,
    EDIT_CHANGED,
    EDIT_TOO_LONG,
    EDIT_ACCEPTED,  /* Enter */
    EDIT_CANCELLED, /* Esc */
};

enum editor_effect editor_press(struct editor *editor, const struct press *press);
void editor_set(struct editor *editor, const char *text);
NEVER_NULL const char *editor_text(const struct editor *editor);
/* On the area's first row, scrolled so that the cursor shows. The placeholder stands in for empty text. */
void editor_draw(const struct editor *editor, struct rect area, bool focused, const char *placeholder);
void editor_release(struct editor *editor);
