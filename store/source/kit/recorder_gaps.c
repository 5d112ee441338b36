#include "store/source/kit/recorder_gaps.h"

#include "store/source/kit/recorder_state.h"
#include "store/util/path.h"

static bool is_first_use(struct recorder *recorder, const char *path)
{
    char *resolved = path_resolve(recorder->session.cwd, path), *uid = xformat("file %s", resolved);
    bool is_first = recorder_first_sight(recorder, uid);
    free(resolved);
    free(uid);
    return is_first;
}

void recorder_file_exists(struct recorder *recorder, const char *path)
{
    if (path)
        is_first_use(recorder, path);
}

void recorder_call_writes(struct recorder *recorder, const char *id, const char *path, const char *content)
{
    if (path)
        recorder_call_edits(recorder, id, path, is_first_use(recorder, path) ? NULL : "", content);
}

void recorder_turn_lasts_until(struct recorder *recorder, int64_t time_ms)
{
    recorder_note_activity(recorder, time_ms);
}
