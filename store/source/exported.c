#include "store/source/exported.h"

#include "store/record/history_reader.h"
#include "store/source/kit/reading.h"
#include "store/util/text.h"

#include <sys/stat.h>

struct copy {
    struct reading *reading;
    const struct unit_file *file;
    struct history_reader reader;
    bool opened, stopped;
    struct error refusal; /* why the file's first line was not taken */
};

static void take_line(void *context, const cJSON *line)
{
    struct copy *copy = context;
    struct error cause;
    /* Only the archive grows by batches. */
    bool is_beyond = history_reader_is_done(&copy->reader, line) ||
                     (copy->file->role != ROLE_ARCHIVE && copy->opened && json_is(line, "type", "session"));
    if (is_beyond && !copy->stopped)
        reading_problem(copy->reading, NULL, 0, "a second session in the file, which is skipped from here on");
    copy->stopped |= is_beyond;
    if (copy->stopped || history_read_line(&copy->reader, line, &cause)) {
        copy->opened |= copy->reader.in_batch;
        return;
    }
    if (copy->opened || copy->reader.in_batch)
        reading_problem(copy->reading, NULL, 0, "%s", cause.message);
    else if (!copy->refusal.kind)
        copy->refusal = cause;
    copy->opened |= copy->reader.in_batch;
}

/* A device's file that is not whole is refused, which leaves the last whole one in the index. */
static bool check_copy(const struct copy *copy, struct error *err)
{
    const char *path = copy->file->path, *id = copy->reader.history.session.id;
    if (!copy->opened)
        return error_set(err, ERROR_FAILED, "%s: %s", path,
                         copy->refusal.kind == ERROR_LIMIT ? copy->refusal.message : "holds no session of daybook's");
    if (history_reader_is_foreign(&copy->reader) ||
        (copy->file->role != ROLE_DEVICE_MARKS && !text_equal(id, copy->reading->unit->id)))
        return error_set(err, ERROR_FAILED, "%s: holds another session than its name says", path);
    if (copy->reader.in_batch && copy->file->role != ROLE_ARCHIVE)
        return error_set(err, ERROR_FAILED, "%s: cut short, and perhaps still being copied", path);
    return true;
}

/* Others write in the sync folder, and the file may have been made a link since it was found. */
static bool is_no_link(const char *path, struct error *err)
{
    struct stat status;
    return lstat(path, &status) != 0 || S_ISREG(status.st_mode) ||
           error_set(err, ERROR_FAILED, "%s: not a regular file; links in the sync folder are not followed", path);
}

static bool read_copy(struct reading *reading, const struct unit_file *file, struct history *out, struct error *err)
{
    struct copy copy = {.reading = reading, .file = file};
    copy.reader.expected_id = file->role == ROLE_ARCHIVE ? reading->unit->id : NULL;
    bool ok = (file->role == ROLE_ARCHIVE || is_no_link(file->path, err)) &&
              reading_file(reading, file->path, take_line, &copy, err) && check_copy(&copy, err);
    if (ok && copy.reader.in_batch)
        reading_problem(reading, file->path, 0, "cut short");
    history_reader_finish(&copy.reader);
    *out = copy.reader.history;
    out->session.archived = file->role == ROLE_ARCHIVE;
    out->session.device = file->role == ROLE_ARCHIVE ? NULL : file->text;
    if (file->role != ROLE_ARCHIVE)
        LIST_RELEASE(out->claims); /* or it could take messages away from this machine's sessions */
    return ok;
}

static void adopt(struct reading *reading, struct history *history)
{
    reading->marks_only = unit_file(reading->unit, ROLE_DEVICE_MARKS) != NULL;
    if (reading->marks_only) {
        LIST_EACH (const struct mark, mark, history->marks)
            recorder_mark(reading->recorder, mark);
        return;
    }
    recorder_adopt(reading->recorder, history);
}

static size_t record_count(const struct history *history)
{
    size_t count = history->calls.count + history->thoughts.count + history->touches.count + history->refs.count +
                   history->checkpoints.count + history->usage.count;
    LIST_EACH (const struct touch, touch, history->touches)
        count += touch->diff != NULL;
    return count;
}

/* Of several devices' copies, which each stay as they are, the one to show. */
static bool is_fuller(const struct history *a, const struct history *b)
{
    if (a->turns.count != b->turns.count)
        return a->turns.count > b->turns.count;
    size_t in_a = record_count(a), in_b = record_count(b);
    return in_a != in_b ? in_a > in_b : a->session.updated_ms > b->session.updated_ms;
}

static bool read_unit(struct reading *reading, struct error *err)
{
    struct history best = {0};
    bool found = false;
    LIST_EACH (const struct unit_file, file, reading->unit->files) {
        if (file->role == ROLE_EARLIER_PART)
            continue;
        struct history history;
        if (read_copy(reading, file, &history, err) && (!found || is_fuller(&history, &best))) {
            history_release(&best);
            best = history;
            found = true;
        } else {
            history_release(&history);
        }
    }
    if (found)
        adopt(reading, &best);
    history_release(&best);
    return found;
}

const struct source exported_source = {
    .agent = &own_copies,
    .version = 1,
    .holds_copies = true,
    .read = read_unit,
};
