/* The inside of the Cursor adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum cursor_role {
    CURSOR_TRANSCRIPT,      /* JSONL */
    CURSOR_TEXT_TRANSCRIPT, /* the older form */
    CURSOR_CHAT_META,       /* the CLI's meta.json */
    CURSOR_CHAT_STORE,      /* the CLI's store.db */
};

struct cursor_log {
    struct reading *reading;
    struct recorder *recorder;
    const char *project; /* the folder that it ran in, with dashes for all but letters and digits */
    struct buf scratch;
    int64_t time_ms; /* of the last prompt, where it has one: nothing else has a time */
    int64_t end_ms;  /* as the CLI has it, or 0 */
    int calls;       /* so far; they have no ids of their own */
};

/* cursor_log.c */
bool cursor_read(struct reading *reading, struct error *err);

/* cursor_messages.c */
void cursor_read_prompt(struct cursor_log *log, const char *text);
void cursor_read_reply(struct cursor_log *log, const char *text);
void cursor_read_call(struct cursor_log *log, const char *name, const cJSON *input);

/* cursor_text.c */
bool cursor_read_text_transcript(struct cursor_log *log, const char *path, struct error *err);

/* cursor_metadata.c */
/* The title, the folder and the time of the start, where the CLI kept them. */
void cursor_read_metadata(struct cursor_log *log);

/* cursor_folder.c */
/* While the folder is unknown: takes the one above this path whose name with dashes is the project's. */
void cursor_look_above(struct cursor_log *log, const char *path);
/* Likewise, if just one folder on this disk has that name. */
void cursor_look_on_disk(struct cursor_log *log);
