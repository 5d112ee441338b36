/* Sessions of a few words, for tests of the index and of search. */
#pragma once

#include "src/demo/log_writer.h"

/* In ~/src/REPOSITORY on main. It is freed with the test. */
struct log_writer *made_up_begin(enum log_client client, const char *id, const char *repository, int hours_ago);
/* One turn, written to the disk. */
void made_up_turn(struct log_writer *log, const char *prompt, const char *reply);
void made_up_flush(struct log_writer *log);
/* A session of one turn. */
struct log_writer *made_up_session(enum log_client client, const char *id, const char *prompt, const char *reply);
