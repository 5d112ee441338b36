/* For the model test: every prompt, reply and mark is one numbered word, such as "w17w". These functions tell which
 * words a copy has by looking at its bytes, and share no code with daybook's readers. */
#pragma once

#include "tests/support/support.h"

enum {
    MOST_WORDS = 2048
};

struct words {
    bool has[MOST_WORDS];
};

const char *word_text(int word);
void words_add_all(struct words *words, const struct words *more);
/* Adds every word in the bytes. */
void words_scan(struct words *words, const char *bytes, size_t length);
/* The same for a file, or all files below a folder. Nothing if there is neither. */
void words_scan_path(struct words *words, const char *path);
/* Adds those of the whole turn lines in a file of daybook's, or in all such files below a folder. */
void words_of_copies(struct words *words, const char *path);

/* The file's bytes, or none. They live until the test ends. */
struct buf bytes_or_none(const char *path);
/* Calls `take` for each line that is a whole JSON object. */
void each_whole_line(const char *path, void (*take)(void *context, const cJSON *line), void *context);
/* Adds the paths of the files below the folder, but for dot-files. */
void files_below(const char *folder, struct strings *out);
