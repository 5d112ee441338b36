/* What the core's files share. Views use view.h, and the layer test holds them to it. */
#pragma once

#include "store/index/live.h"
#include "store/live/lookout.h"
#include "ui/core/chores.h"
#include "ui/core/view.h"

/* A view that has its name in the header. */
struct main_view {
    const struct view_row *row;
    struct view *view; /* made when first shown */
};

/* A place on the last frame that answers to the mouse: a pane, an action, or else a tab. */
struct zone {
    struct rect area;
    struct pane *pane;
    enum action action;
    int tab;
};

struct footer_question {
    struct view *view; /* NULL while nothing is asked */
    char *label;
    char choices[128]; /* shown until something is typed */
    struct editor editor;
    void (*answered)(struct view *view, const char *text);
    void (*confirmed)(struct view *view);
};

struct app {
    struct arena arena;
    const struct settings *settings;
    struct keymap keymap;
    struct filter filter, first_filter;
    int agent_steps; /* presses of the agent key that wait for the list of agents */
    const char *folder, *first_search;
    bool demo;

    struct jobs *jobs;
    struct live *live; /* NULL until the first list is drawn, and under --no-refresh */
    struct live_status status;
    struct chores chores;
    bool wants_refresh, reindexing;
    int64_t refresh_began_us;
    size_t session_count;
    int64_t skipped_count;

    struct lookout *lookout;
    struct roll_call *roll; /* NULL until an agent is seen */
    int unseen_finishes;    /* of long turns, since the last key */

    const struct view_row *view_table;
    LIST(struct main_view) main_views;
    struct main_view *shown_main;
    LIST(struct view *) pushed;

    struct footer_question question;
    struct line message;
    LIST(struct zone) zones;
    int redraw_in_ms; /* -1 if time alone changes nothing on this frame */
    bool touched;     /* the user has pressed something */
    bool quitting;
};

struct view *app_view(const struct app *app);
/* Shows the table's first view. */
void app_open_views(struct app *app, const struct view_row *table);
/* The first view, which is there from start to end. */
struct view *app_home(const struct app *app);
void app_go_home(struct app *app);
/* Opens the view that the table has for the action. False if it has none. */
bool app_open_view(struct app *app, enum action action);
void app_pop(struct app *app);
void app_close_views(struct app *app);
/* Has every view load again: when it next shows and is idle, or with `at_once` without waiting for its jobs. */
void app_reload(struct app *app, bool at_once);
/* Asks for the index to be brought up to date, also under --no-refresh. */
void app_refresh(struct app *app, bool force);
void app_redraw_in(struct app *app, int ms);
void app_drop_question(struct app *app);
/* Starts its load, unless it is up to date or still busy. */
void view_load_if_stale(struct view *view);
/* Loads and lays out the view as far as it needs that. */
void view_catch_up(struct view *view);

/* input.c */
void app_press(struct app *app, const struct press *press);
/* filters.c */
void app_next_agent(struct app *app);
void app_toggle_here(struct app *app);
/* running.c */
void app_follow_agents(struct app *app);
/* frame.c */
void app_draw(struct app *app);
