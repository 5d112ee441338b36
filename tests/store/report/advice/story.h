/* Small histories for the tests of tips, cost tips and improve. All happen in the repository acme/shop, at ~/shop. */
#pragma once

#include "src/demo/log_writer.h"
#include "tests/support/support.h"

/* A Claude Code session on claude-sonnet-4.6. Per million tokens: $3 input, $0.30 cache read, $3.75 cache write and
 * $15 output. */
struct log_writer *story_begin(int hours_ago);
/* Fields that are left out are as above. */
struct log_writer *story_begin_with(struct log_start start, int hours_ago);
void story_end(struct log_writer *log);

/* A request that reads the last one's context from the cache, writes the rest to it and answers in 100 tokens. */
void story_request(struct log_writer *log, int64_t context);
/* The same, finding nothing in the cache. */
void story_cold_request(struct log_writer *log, int64_t context);
/* A prompt and its reply, with so many requests of this context. */
void story_turn(struct log_writer *log, const char *prompt, int64_t context, int requests);
/* A whole session of two turns. */
void story_chat(int hours_ago, const char *first, const char *second);
/* A whole session in which the first command fails and the second works. */
void story_retry(int hours_ago, const char *failing, const char *working);
/* Lines of ten bytes. */
const char *story_filler(size_t bytes);

/* Runs in ~/shop. */
#define story_run(...) run_daybook(home_path("shop"), NULL, ARGS(__VA_ARGS__))
/* The first advice of this kind in the command's JSON, or NULL. */
const cJSON *story_advice(const char *command, const char *kind);
