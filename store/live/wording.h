/* States in words, the same in every front end. */
#pragma once

#include "store/live/roll_call.h"

/* As JSON has them. */
extern const char *const LIFE_STATE_NAMES[];

/* "permission", or for a guess "permission?". */
struct short_text life_label(const struct life *life);
/* How long it has been so: 40s, 5m, 2h; "" if unknown. */
struct short_text life_duration(const struct life *life, int64_t now_ms);
/* "until 19:57", with the day if that is not today; "" if no limit's end is known. */
struct short_text life_until(const struct life *life, int64_t now_ms);

NEVER_NULL const char *attendee_title(const struct attendee *attendee);
/* Its repository, else its folder's name, else "". */
NEVER_NULL const char *attendee_project(const struct attendee *attendee);
/* "in tmux pane %3 (pid 41)", "on pts/3 (pid 41)" or "without a terminal (pid 41)". */
void attendee_add_place(struct buf *out, const struct attendee *attendee);
/* Sentences that say where it runs, and how to get there. */
void attendee_add_warning(struct buf *out, const struct attendee *attendee);
#define SECOND_CLIENT_QUESTION "Start a second client on it?"

/* "2 waiting · 1 working", leaving out what there is none of. */
void head_count_add(struct buf *out, struct head_count count);
