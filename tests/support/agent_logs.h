/* For the tests of adapters: a session's records as text to compare, and checks that any client's log must pass. */
#pragma once

#include "store/record/history.h"
#include "tests/support/support.h"

/* These refresh first, and give a line for each record. */
const char *describe_outcomes(const char *id); /* OUTCOME[: ERROR] */
const char *describe_calls(const char *id);    /* NAME KIND STATUS[ EXIT][ by user]: SUBJECT */
const char *describe_thoughts(const char *id); /* TURN: TEXT */
const char *describe_usage_flags(const char *id);
/* PATH:LINE: CAUSE for what was skipped, and then KIND NAME for what was not known. */
const char *describe_problems(void);
/* KIND PATH and then the diff, from the agent's own file. */
const char *describe_edits(const char *id);
/* The whole output of the session's call of this number, fetched as the reader does. */
const char *original_output(const char *id, size_t number);
/* The words of the command that resumes it, joined by spaces. */
const char *resume_words(const char *id);

/* Compares a recorded session of a sample, with its subagents, with all but the tokens of its truth file. */
void assert_session_is_true(const char *set, const char *key);
void assert_tokens_are_true(const char *set, const char *key);
/* Writes the log anew a line at a time, and then in pieces that end inside lines, refreshing after each. */
void assert_log_grows_fresh(const char *path);
