/* Small histories for screen tests, written as their clients would write them. */
#pragma once

#include "src/demo/log_writer.h"

/* A session in ~/src/REPOSITORY, on main, that began this many hours before the tests' clock. */
struct log_writer *begin_session(enum log_client client, const char *repository, int hours_ago);
/* Both give the session's id. */
const char *end_session(struct log_writer *log);
const char *add_session(enum log_client client, const char *repository, int hours_ago, const char *prompt,
                        const char *reply);
/* In acme/shop "Fix the flaky checkout" (2 hours ago) and "Add coupon codes" (26), by Copilot CLI, and in acme/infra
 * "Raise gateway timeouts" (75), by Codex. Gives the first one's id. */
const char *add_three_sessions(void);
/* Starts at this size on those three, and waits until the first is selected and shown. */
const char *browse_three_sessions(int columns, int rows);
/* Makes ~/src/acme/shop a git repository with one commit, "Add the cart", and gives that commit's hash. */
const char *add_shop_repository(void);
void write_config(const char *text);
