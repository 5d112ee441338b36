#include "store/record/session_file.h"

#include "store/record/history_reader.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/text.h"

#include <string.h>
#include <unistd.h>

enum {
    TAIL_BYTES = 2048
};

/* False for a newer format. */
static bool read_lines(struct jsonl *file, struct history_reader *reader, bool *damaged, struct error *err)
{
    for (struct jsonl_record record; jsonl_next(file, &record);) {
        *damaged |= record.fault != NULL;
        if (!record.value)
            continue;
        if (history_reader_is_done(reader, record.value))
            break;
        struct error cause;
        if (history_read_line(reader, record.value, &cause))
            continue;
        *damaged = true;
        if (cause.kind == ERROR_LIMIT)
            return error_set(err, ERROR_LIMIT, "%s", cause.message);
    }
    return true;
}

enum file_state session_file_read(const char *path, const char *id, struct history *out, struct error *err)
{
    *out = (struct history){0};
    struct error cause;
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, &cause);
    if (!file && !file_exists(path))
        return FILE_MISSING;
    if (!file) {
        error_set(err, ERROR_FAILED, "%s", cause.message);
        return FILE_UNREADABLE;
    }
    struct history_reader reader = {.expected_id = id};
    bool damaged = false, is_ours = read_lines(file, &reader, &damaged, &cause), was_read = jsonl_close(file, err);
    damaged |= reader.in_batch || !reader.history.session.id;
    history_reader_finish(&reader);
    *out = reader.history;
    if (!is_ours)
        error_set(err, ERROR_FAILED, "%s: %s", path, cause.message);
    if (!is_ours || !was_read)
        return FILE_UNREADABLE;
    if (history_reader_is_foreign(&reader))
        return FILE_FOREIGN;
    return damaged ? FILE_DAMAGED : FILE_WHOLE;
}

bool history_file_load(const char *path, const char *id, struct history *out)
{
    enum file_state state = session_file_read(path, id, out, NULL);
    if ((state == FILE_WHOLE || state == FILE_DAMAGED) && out->session.id)
        return true;
    history_release(out);
    return false;
}

bool session_file_provenance(const char *path, struct provenance *out)
{
    static const char END[] = "\n{\"type\":\"end\"}\n";
    int fd = file_open(path, NULL);
    if (fd < 0)
        return false;
    char tail[TAIL_BYTES + 1] = {0};
    off_t size = lseek(fd, 0, SEEK_END);
    ssize_t length = pread(fd, tail, TAIL_BYTES, MAX(size - TAIL_BYTES, 0));
    close(fd);
    if (length <= 0 || strlen(tail) != (size_t)length || !text_ends_with(tail, END))
        return false;
    tail[(size_t)length - strlen(END)] = '\0';
    const char *before = strrchr(tail, '\n');
    cJSON *line = before ? json_parse(before + 1, NULL) : NULL;
    bool found = json_is(line, "type", "provenance");
    *out = history_read_provenance(line);
    cJSON_Delete(line);
    return found;
}
