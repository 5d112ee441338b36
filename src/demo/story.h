/* The script of the demo. demo_story.txt describes its form. */
#pragma once

#include "store/util/arena.h"

struct story_step {
    const char *verb;
    const char *rest; /* of its line */
    const char *body; /* the lines below it, without a last line end */
    int line;
};

struct story {
    struct arena arena;
    LIST(struct story_step) steps;
};

void story_parse(const char *script, struct story *out);
void story_release(struct story *story);
/* Takes the first word off `*text`. */
const char *story_word(const char **text, struct arena *arena);
