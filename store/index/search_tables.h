/* Keeps the tables that help search_index in step with the sessions: word starts, the word list, the filters of bulk
 * and the lists of paths. */
#pragma once

#include "store/index/gathering.h"
#include "store/index/index.h"

/* After the batch's rows were written. It does nothing for a session that has none. */
void search_tables_write(struct index *index, int64_t key, const struct history *batch,
                         const struct gathered *gathered);
/* For a document that is in no batch. */
void search_tables_add_text(struct index *index, int64_t key, const char *text);
/* Word starts cannot be taken back, so a session that lost text takes a new slot for the words that it still has. */
void search_tables_renew_words(struct index *index, int64_t key);
/* Does that only if `now`, which takes the place of `before`, lacks one of its word starts. */
void search_tables_replace_text(struct index *index, int64_t key, const char *before, const char *now);
/* Renews all sessions' words, leaving nothing of what is gone. */
void search_tables_rebuild_words(struct index *index);
void search_tables_delete(struct index *index, int64_t key);
void search_tables_flush(struct index *index);
/* Frees what was not flushed. */
void search_tables_release(struct index *index);
