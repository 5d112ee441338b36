/* Where a Gemini CLI session ran. No record says: it is in a file beside the chats, or known only by its SHA-256. */
#include "store/source/gemini_cli/gemini_cli.h"

#include "store/source/kit/message.h"
#include "store/source/kit/side_file.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <sha2.h>
#include <string.h>

enum {
    LONGEST_PATH = 4096
};

void gemini_read_project_root(struct gemini_log *log)
{
    const struct unit_file *file = unit_file(log->reading->unit, GEMINI_PROJECT_ROOT);
    if (!file)
        return;
    struct buf text = {0}, folder = {0};
    struct error cause;
    if (!side_file_text(file->path, LONGEST_PATH, &text, &cause))
        reading_problem(log->reading, file->path, 0, "%s", cause.message);
    message_add_trimmed(&folder, buf_text(&text), text.length);
    if (path_is_absolute(buf_text(&folder)))
        recorder_set(log->recorder, &recorder_session(log->recorder)->cwd, folder.data);
    buf_release(&text);
    buf_release(&folder);
}

static void try_folders_above(struct gemini_log *log, const char *path, const char *hash)
{
    size_t length = path && path_is_absolute(path) ? strlen(path) : 0;
    for (size_t end = length <= LONGEST_PATH ? length : 0; end > 0; end--) {
        char digest[SHA256_DIGEST_STRING_LENGTH];
        bool ends_a_name = end == length || path[end] == '/' || path[end] == '\\';
        if (!ends_a_name || !text_equal(SHA256Data((const uint8_t *)path, end, digest), hash))
            continue;
        char *folder = xstrndup(path, end);
        recorder_set_once(log->recorder, &recorder_session(log->recorder)->cwd, folder);
        free(folder);
        return;
    }
}

void gemini_look_for_folder(struct gemini_log *log, const cJSON *message)
{
    static const char *const PLACES[] = {"resultDisplay.filePath", "args.file_path", "args.absolute_path",
                                         "args.dir_path", "args.path"};
    const char *hash = json_text(log->reading->state, "project_hash");
    if (!hash || recorder_session(log->recorder)->cwd)
        return;
    const cJSON *call, *calls = json_array(message, "toolCalls");
    cJSON_ArrayForEach (call, calls)
        for (size_t i = 0; i < COUNT_OF(PLACES); i++)
            try_folders_above(log, json_text(call, PLACES[i]), hash);
}
