/* The inside of the Gemini CLI adapter, for the files that make it up. */
#pragma once

#include "store/source/kit/reading.h"

enum gemini_role {
    GEMINI_LOG,          /* JSONL */
    GEMINI_DOCUMENT,     /* the older form: one object, rewritten whole */
    GEMINI_PROJECT_ROOT, /* the folder that it ran in, as text */
};

struct gemini_log {
    struct reading *reading;
    struct recorder *recorder;
    struct buf scratch;
    bool in_later_file; /* of several under one id */
    bool in_subagent;   /* such a file that a subagent wrote: only its tokens count */
    cJSON *undecided;   /* messages that the next line will show to be new, or copies */
};

struct gemini_files {
    struct unit_file *items;
    size_t count, capacity;
};

/* gemini_files.c */
/* The best copy of each of the session's logs and documents, oldest first. */
void gemini_list_files(const struct unit *unit, struct gemini_files *out);

/* gemini_log.c */
bool gemini_read(struct reading *reading, struct error *err);

/* gemini_messages.c */
void gemini_read_message(struct gemini_log *log, const cJSON *message);
/* Takes note of a message that only repeats the conversation, so that it never counts. */
void gemini_skip_copy(struct gemini_log *log, const cJSON *message);
/* True for one that only repeats the results of calls. */
bool gemini_is_only_results(const cJSON *message);
/* True for a compaction's summary. */
bool gemini_is_summary(const cJSON *message);

/* gemini_tools.c */
void gemini_read_calls(struct gemini_log *log, const cJSON *message);
/* False if the text is not the client's report of a !command. */
bool gemini_read_user_command(struct gemini_log *log, const cJSON *message, const char *text);

/* gemini_folder.c */
void gemini_read_project_root(struct gemini_log *log);
/* While the folder is unknown, looks for it above the paths in the message's calls. */
void gemini_look_for_folder(struct gemini_log *log, const cJSON *message);
