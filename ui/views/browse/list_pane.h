/* The pane that lists sessions, narrowed by the search. It is its view's own pane. */
#pragma once

#include "store/query/health.h"
#include "ui/core/view.h"
#include "ui/views/browse/listing.h"

struct list_pane {
    struct view *view;
    struct editor search;
    enum search_order order;
    bool shows_empty;
    struct list_style style;
    bool knows_style;           /* the first search reads it from the disk */
    struct list_folds folds[2]; /* without and with a search */

    struct listing *listing; /* NULL until the first answer */
    struct health health;    /* read only while there is no history at all */
    struct error failure;
    bool caught_up;   /* what is shown was read after the first refresh */
    bool starts_over; /* the answer that is awaited puts the cursor on its first session */
};

void list_pane_init(struct list_pane *list, struct view *view);
/* Searches again. The selection stays, unless it `starts_over`. */
void list_pane_search(struct list_pane *list, bool starts_over);
/* What is shown, if that answers the text now in the search box; else NULL. */
const struct search_result *list_pane_answer(const struct list_pane *list);
/* Fetches the snippets that scrolling has brought on screen. */
void list_pane_update(struct list_pane *list);
/* Under the cursor, or NULL. */
const struct list_entry *list_pane_entry(const struct list_pane *list);
bool list_pane_act(struct list_pane *list, enum action action);
void list_pane_close(struct list_pane *list);

/* list_rows.c: for the pane, whose context is the list. */
void list_pane_format_row(void *context, size_t index, int width, struct row *out);
