/* Sessions as lines of text, for `sessions` and `search`. */
#pragma once

#include "store/record/history.h"

void print_repository_heading(const char *repository, size_t count);
/* The width of the column of ids, once it also holds this one. Start with 0. */
int session_id_width(int width, const char *id);
/* "  f3da912d   2h  copilot    3 turns  Title  branch", within the terminal's width. */
void print_session_line(const struct session *session, int id_width);
/* For when there is no history at all. */
void print_no_history_hint(void);
