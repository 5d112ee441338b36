/* A file that holds one session in the JSONL form, as those of the archive and the sync folder do. */
#pragma once

#include "store/record/history.h"
#include "store/util/error.h"

enum file_state {
    FILE_MISSING,
    FILE_WHOLE,
    FILE_DAMAGED,    /* some lines could not be used, or the end is missing */
    FILE_FOREIGN,    /* it holds a session of another id, which is read under the one asked for */
    FILE_UNREADABLE, /* or written by a newer daybook. Only this sets the error */
};

/* Reads what can be read. Without any session in the file, `out` has no source. Release it in any case. */
enum file_state session_file_read(const char *path, const char *id, struct history *out, struct error *err);
/* False, with `out` empty, unless the file has something of the session of this id. */
bool history_file_load(const char *path, const char *id, struct history *out);
/* From the file's end alone. False if that does not say. */
bool session_file_provenance(const char *path, struct provenance *out);
