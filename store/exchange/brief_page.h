/* Fits sections of history into a number of bytes. All text is masked and made harmless as it is added. */
#pragma once

#include "store/util/arena.h"

enum passage_form {
    PASSAGE_LINE,  /* a list's item, on one line */
    PASSAGE_CODE,  /* the same, as a code span */
    PASSAGE_QUOTE, /* a block quote that keeps its lines */
    PASSAGE_READY, /* from an earlier brief, and so in one of these forms already */
};

struct passage {
    enum passage_form form;
    const char *label; /* our own words before the text; may be NULL */
    const char *text;
    const char *remark; /* our own words after a line; may be NULL */
    int64_t rank;       /* where not all fit, the lowest go */
    size_t place;       /* filled in */
};

struct brief_section {
    const char *heading;
    int weight;         /* its claim on the room, against the others' */
    size_t least, most; /* bytes of one passage: rather than cut it shorter, others are left out */
    size_t left_out;    /* passages that were never added */
    LIST(struct passage) passages;
};

/* Masked, clean, on one line and of at most `most` bytes. */
NEVER_NULL const char *brief_line(const char *text, size_t most, struct arena *arena);
/* A passage without text is not added. */
void brief_section_add(struct brief_section *section, struct passage passage, struct arena *arena);
/* Adds the sections that have passages, within `room` bytes, and releases them all. */
void brief_sections_write(struct brief_section *sections, size_t count, size_t room, struct buf *out);
