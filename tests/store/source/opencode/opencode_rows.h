/* For the tests of the OpenCode adapter: a database with one session, `s`, to which rows are added. JSON is written as
 * for quoted(), without its outer braces. */
#pragma once

#include "tests/support/agent_logs.h"

#define OPENCODE_FOLDER ".local/share/opencode"
#define OPENCODE_DATABASE_PATH OPENCODE_FOLDER "/opencode.db"

/* With the tables of 2.x for a version that starts with 2, and else those of 1.x. */
void opencode_begin(const char *version);
/* Each message is a second after the one before. They are m001, m002 and so on; parts p001. */
void opencode_message(const char *role, const char *members);
void opencode_part(const char *members); /* of the last message */
void opencode_prompt(const char *text);
void opencode_reply(const char *text);
void opencode_typed_message(const char *type, const char *members);
