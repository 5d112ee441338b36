/* A view is a const table and one file. The core owns the cursor, scrolling, find, tabs, the mouse and the footer, and
 * draws a frame after every key and every finished job. All of this is for the input thread. */
#pragma once

#include "store/live/roll_call.h"
#include "store/query/filter.h"
#include "ui/core/jobs.h"
#include "ui/core/pane.h"
#include "ui/widgets/editor.h"

/* One entry of the footer. */
struct hint {
    enum action action; /* ACTION_NONE ends a list */
    const char *label;
};

struct view {
    const struct view_ops *ops;
    struct app *app;
    void *state;           /* `state_size` bytes, zeroed at first */
    struct pane pane;      /* the view's main list */
    struct pane *focus;    /* takes the movement keys; `pane` at first */
    struct editor *editor; /* while the view sets this, typing goes there */
    int tab;
    struct pattern found; /* what `/` looks for */
    struct line title;    /* of the box, where there are no tabs; the view's name if empty */
    struct line note;     /* at the right of the box's top edge */

    bool stale, laid_out, drawn; /* the core's */
};

/* Only `name` and `scopes` are required. */
struct view_ops {
    const char *name;
    unsigned scopes;
    size_t state_size;
    const char *const *tabs;  /* ends with NULL */
    const struct hint *hints; /* most useful first; the core adds help and quit */
    /* In place of `hints`, where they depend on the state. */
    const struct hint *(*current_hints)(const struct view *view);

    /* For a view of one session: told which, before it loads. `turn` may be NO_TURN. */
    void (*open)(struct view *view, const char *session_id, int turn);
    /* For the first view: shows the sessions that match. */
    void (*search)(struct view *view, const char *text);
    /* Each time that the user switches to it. */
    void (*enter)(struct view *view);
    /* Starts the job that reads its data. Called while it shows: at first, and when the tab or the filter has changed,
     * and when the index has and its earlier jobs are done. */
    void (*load)(struct view *view);
    /* Fills `rows`, which are those of `pane`, emptied. Called before drawing, if the width has changed or after
     * view_invalidate. The cursor keeps its row number. */
    void (*layout)(struct view *view, struct rows *rows, int width);
    /* Without it, the view is one box around `pane`. */
    void (*draw)(struct view *view, struct rect area);
    /* Sees every action first, also those of keys that the editor has no use for. False leaves it to the core, which
     * moves, finds, changes tab, opens the row's session and goes back. */
    bool (*act)(struct view *view, enum action action);
    /* After EDIT_CHANGED, EDIT_ACCEPTED or EDIT_CANCELLED. The last two have already cleared `editor`. */
    void (*edited)(struct view *view, enum editor_effect edit);
    /* Before each frame: for following the cursor and the focus, however they moved. */
    void (*update)(struct view *view);
    /* Frees what `state` holds. Its jobs are already cancelled. */
    void (*close)(struct view *view);
};

enum view_place {
    VIEW_IN_HEADER,  /* it has a name in the header, and keeps its state while another shows */
    VIEW_ON_TOP,     /* it opens over the view that shows, and its key closes it again */
    VIEW_OF_SESSION, /* the same, on the session under the cursor */
};

/* A row of the table of views, ui/views/views.c. */
struct view_row {
    enum action action; /* that opens it; ACTION_NONE ends the table */
    enum view_place place;
    const struct view_ops *ops;
};

/* ---- What the browser was started with. Their text lives until it ends, so jobs may borrow it. ---- */

const struct settings *view_settings(const struct view *view);
/* The command line's filter, as changed by the agent and here keys. */
struct filter view_filter(const struct view *view);
/* The working folder. A job can ask git_describe_folder for its repository. */
const char *view_folder(const struct view *view);
/* The name of the action's first key, for text such as "Press w to look further back". */
struct short_text view_key(const struct view *view, enum action action);
const struct keymap *view_keymap(const struct view *view);
/* The command line's text for the search box, or NULL. */
const char *view_first_search(const struct view *view);
bool view_is_demo(const struct view *view);
/* Whether the here key has narrowed the filter. */
bool view_shows_only_here(const struct view *view);
/* Whether the user has pressed anything yet. */
bool view_is_touched(const struct view *view);

/* ---- The index. ---- */

struct index_state {
    bool followed;               /* it is kept up to date, which under --no-refresh it is not */
    bool refresh_awaited;        /* the first refresh has yet to start or to end */
    bool refreshed;              /* it has ended */
    const struct error *failure; /* of the last refresh, or NULL */
};

struct index_state view_index_state(const struct view *view);
/* After a change: has the index brought up to date or, where it is not followed, every view load again. */
void view_notice_change(struct view *view);
/* For the header. */
void view_set_session_count(struct view *view, size_t count);
void view_set_skipped_count(struct view *view, int64_t count);

/* ---- Running agents. ---- */

/* Borrowed until the next frame. When it changes, the view is laid out and loads again. */
NEVER_NULL const struct roll_call *view_roll_call(const struct view *view);

/* ---- Jobs: see jobs.h. ---- */

/* Copies `*data`, and cancels the view's earlier job of this kind, whose answer is then never delivered. */
void view_start_job(struct view *view, const struct job_ops *ops, const void *data);
void view_cancel_job(struct view *view, const struct job_ops *ops);
bool view_job_pending(const struct view *view, const struct job_ops *ops);
/* Has `layout` called before the next frame. Call it whenever what the rows show or borrow has changed. */
void view_invalidate(struct view *view);

/* ---- Drawing, from `draw`. ---- */

struct box {
    struct line title, note, footnote; /* top left, top right and bottom right; drawing releases them */
    bool focused;
};

/* Returns its inside. */
struct rect view_draw_box(struct rect area, struct box *box);
/* The view's own box, with its tabs or title, and its note. Returns its inside. */
struct rect view_draw_frame(struct view *view, struct rect area);
/* Fills an area whose right edge is a box's, on which the scroll bar goes. Rows start one cell in. */
void view_draw_pane(struct view *view, struct pane *pane, struct rect area);
/* A click there does what the action's key does. */
void view_add_button(struct view *view, struct rect area, enum action action);
/* For a frame that time alone will change. */
void view_redraw_in(struct view *view, int ms);

/* ---- Talking to the user. ---- */

/* Shown in the footer until the next key. */
PRINTF_LIKE(2, 3) void view_say(struct view *view, const char *format, ...);
void view_complain(struct view *view, const struct error *err);
/* Asks in the footer. The function is called only on Enter, or on y. */
void view_prompt(struct view *view, const char *label, const char *initial,
                 void (*answered)(struct view *view, const char *text));
/* After view_prompt: what may be typed. */
void view_offer_choices(struct view *view, const char *choices);
void view_confirm(struct view *view, const char *question, void (*confirmed)(struct view *view));
/* Puts the text on the clipboard and says "Copied WHAT" and where to. */
void view_copy(struct view *view, const char *what, const char *text);
/* The same, and then says the note. */
void view_copy_with_note(struct view *view, const char *what, const char *text, const char *note);

/* ---- Going elsewhere. Esc comes back. ---- */

/* `turn` may be NO_TURN. */
void view_open_session(struct view *view, const char *session_id, int turn);
/* Opens the VIEW_OF_SESSION view whose row has this action. */
void view_open_on_session(struct view *view, enum action action, const char *session_id, int turn);
/* Closes every page, and shows the sessions that match. `view` may be gone afterwards. */
void view_search_sessions(struct view *view, const char *text);
/* Shows a new view over this one, and returns it for its state to be filled in before it loads. */
struct view *view_push(struct view *view, const struct view_ops *ops);
