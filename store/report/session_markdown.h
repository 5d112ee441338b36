/* A session as Markdown, for export and for agents. It shows the records that the history holds, so leave out of the
 * history what is not wanted. Control characters become visible. Masking is the caller's to do, before. */
#pragma once

#include "store/record/history.h"

enum markdown_flag {
    /* For a file that something will render: prompts are fenced, and no HTML, image or odd link in a reply survives.
     * Without it they are as written, for a reader of the raw text. */
    MARKDOWN_INERT = 1 << 0,
    MARKDOWN_DETAILS = 1 << 1,        /* diffs and calls' output; without it a call is one line */
    MARKDOWN_COUNT_FROM_ONE = 1 << 2, /* number turns as the screen does, and not by turn_index */
};

/* The title and a list of facts, with the refs and marks. */
void session_markdown_head(const struct history *history, unsigned flags, struct buf *out);
/* The turns from `first` up to `end`, each under "## Turn N". With `first` 0 or less, records
 * of no turn come before them. */
void session_markdown_turns(const struct history *history, int first, int end, unsigned flags, struct buf *out);
/* Both, for every turn. */
void session_markdown(const struct history *history, unsigned flags, struct buf *out);
