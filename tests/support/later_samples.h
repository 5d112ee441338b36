/* Checks against the truth files of the "later recordings" in tests/samples, which all follow one script. */
#pragma once

#include "tests/support/agent_logs.h"

const char *id_of(const char *set, const char *key);
/* One session's prompts, calls, failures, files, refs and summaries. */
void assert_work_is_true(const cJSON *truth);
/* That, with the place, title, subagent, diffs and tokens, for every session of a set that is in the HOME. */
void assert_set_is_true(const char *set);
