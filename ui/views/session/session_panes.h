/* One session on screen: its turns, files and refs, and all that can be done to it. */
#pragma once

#include "ui/views/session/reader.h"
#include "ui/views/session/session_facts.h"

/* The first member of its view's state. */
struct session_panes {
    struct view *view;
    struct session_reader reader;
    struct session_facts facts;
    struct pane files, refs;
    bool zoomed;
    char *session_id, *title; /* of what the journal's keys and resume act on */
    struct {
        char *session_id, *note;
        bool only_copy;
    } asked; /* what the question in the footer is about */
};

void session_panes_init(struct view *view);
/* Shows `shown_id`, which is the session or one of its subagents; both may be NULL. See reader_show. */
void session_panes_show(struct session_panes *panes, const char *session_id, const char *title, const char *shown_id,
                        int turn, const char *search);
void session_panes_reload(struct session_panes *panes);
/* True if there is room for one pane only. */
bool session_panes_cramped(const struct session_panes *panes, struct rect area);
/* With `alone`, only the one that has the focus. */
void session_panes_draw(struct session_panes *panes, struct rect area, bool alone);
/* `list` is a further pane for the focus to visit, or NULL. */
bool session_panes_act(struct session_panes *panes, struct pane *list, enum action action);
const struct hint *session_panes_hints(const struct session_panes *panes);
void session_panes_release(struct session_panes *panes);

/* session_journal.c: stars, tags, notes, names, bindings and hiding. */
bool session_journal_act(struct session_panes *panes, enum action action);
/* session_programs.c: the agent, the pager, the editor and the web browser. */
bool session_programs_act(struct session_panes *panes, enum action action);
void session_open_link(struct view *view, const char *url);
