/* Histories for the standup and cost tests: sessions in a repository, acme/shop, and a stand-in for gh. */
#pragma once

#include "tests/support/checkout.h"

#define SHOP_PR(number) "https://github.com/acme/shop/pull/" #number

/* A session in $HOME/shop, whose first prompt is its title. */
struct log_writer *work_begin(enum log_client client, const char *branch, const char *time, const char *prompt);
void work_edit(struct log_writer *log, const char *path);
void work_commit(struct log_writer *log, const char *hash);
void work_open_pr(struct log_writer *log, const char *url);
/* Closes the turn with the reply, unless that is NULL, and gives the session's id. */
const char *work_end(struct log_writer *log, const char *reply);

/* A gh that answers `pr view` and `pr list` with these, written as for quoted(), and adds its arguments to
 * $HOME/gh.log. */
void gh_answers(const char *view, const char *list);
/* What gh prints for a pull request of acme/shop. `closed_at` may be NULL. */
const char *gh_pr(int number, const char *state, const char *closed_at);
