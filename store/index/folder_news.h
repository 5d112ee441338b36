/* What the readers learned of folders, as rows: the sessions to read again, and the folders to ask about again. */
#pragma once

#include "store/index/index.h"

/* Call it before each commit. It repeats itself, since a reader may have placed a session just before the news came. */
void folders_write_news(struct index *index);
/* Once all that was read is written. */
void folders_forget_news(struct folders *folders);
/* Asks about the folders on which git hung in an earlier refresh, and has their sessions read again. */
void folders_ask_again(struct index *index);
