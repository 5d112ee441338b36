/* Files in our JSONL form, a session at a time. */
#pragma once

#include "store/exchange/notices.h"
#include "store/record/history.h"
#include "store/util/jsonl.h"

/* The history is borrowed, and may be taken by zeroing it. Its session has no id if it holds only marks. */
typedef void history_handler(void *context, struct history *history);

/* Reads to the end and closes the file. What is skipped goes to `notices`. */
bool history_file_each(struct jsonl *file, const char *name, history_handler *handler, void *context,
                       struct notices *notices, struct error *err);
