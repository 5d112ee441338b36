/* Makes the index follow the journal. */
#pragma once

#include "store/index/index.h"

/* Copies the marks in, and takes hidden sessions out of the index and the archive. */
void journal_copy_in(struct index *index);
/* The same for subagents whose line of parents to a hidden session has only now been read. */
void journal_hide_descendants(struct index *index);
/* After a hiding or an exclusion, rewrites the index's file so that none of the text is left in its bytes. */
void journal_purge_hidden(struct index *index);
/* Has journal_purge_hidden do so although nothing was hidden. */
void journal_purge_anyway(struct index *index);
/* The same once every table was emptied, which leaves old text only in the file's free space. */
void journal_purge_emptied(struct index *index);
