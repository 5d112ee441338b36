#include "store/archive/writer.h"

#include "store/archive/archive_name.h"
#include "store/archive/folder.h"
#include "store/archive/judge.h"
#include "store/archive/keep.h"
#include "store/record/history_jsonl.h"
#include "store/record/session_file.h"
#include "store/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool append_batch(const struct archive_writer *writer, const struct history *batch, const char *path, int flags,
                         struct error *err)
{
    struct history own = *batch;
    own.claims.items = NULL;
    own.claims.count = own.claims.capacity = 0;
    LIST_EACH (const struct claim, claim, batch->claims)
        if (!map_get(writer->lost, claim->uid, NULL))
            LIST_ADD(own.claims, *claim);
    struct buf text = {0};
    history_write_jsonl(&own, &text);

    flags |= O_WRONLY | O_APPEND | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT && folder_make(writer->settings->archive_folder, NULL))
        fd = open(path, flags, 0600);
    bool ok = fd >= 0 && file_write_all(fd, text.data, text.length);
    ok = (fd < 0 || close(fd) == 0) && ok;
    if (!ok)
        error_from_errno(err, "write", writer->settings->archive_folder);
    buf_release(&text);
    LIST_RELEASE(own.claims);
    return ok;
}

/* Only a log that changed in what was read before has both copies loaded and compared. */
static bool keep_old_file(struct archive_writer *writer, const struct history *last_batch, const char *path,
                          const char *unfinished, struct error *err)
{
    struct provenance held;
    if (!file_exists(path) ||
        (session_file_provenance(path, &held) && judge_is_same_log(&held, &last_batch->provenance)))
        return true;
    struct history next;
    bool ok = session_file_read(unfinished, last_batch->session.id, &next, err) != FILE_UNREADABLE;
    next.session.id = last_batch->session.id;
    ok = ok && keep_file(writer->settings, path, &next, &writer->kept, err);
    if (ok && writer->kept & KEPT_JOINED)
        ok = archive_write_whole(unfinished, &next, err);
    history_release(&next);
    return ok;
}

static bool replace_file(struct archive_writer *writer, const struct history *last_batch, const char *path,
                         const char *unfinished, struct error *err)
{
    int lock = archive_lock(writer->settings, err);
    if (lock < 0)
        return false;
    bool ok = keep_old_file(writer, last_batch, path, unfinished, err) &&
              (rename(unfinished, path) == 0 || error_from_errno(err, "write", path));
    close(lock);
    return ok;
}

static bool write_batch(struct archive_writer *writer, const struct batch *batch, const char *path, struct error *err)
{
    const struct history *history = &batch->history;
    if (!writer->replaces)
        return append_batch(writer, history, path, 0, err);
    bool is_empty = batch->from_start && batch->last && !history->turns.count && !history->usage.count;
    if (is_empty && !file_exists(path))
        return true;
    if (!writer->unfinished)
        writer->unfinished = xformat("%s/" UNFINISHED_PREFIX "-%" PRIx64, writer->settings->archive_folder,
                                     hash_text(history->session.id));
    if (!append_batch(writer, history, writer->unfinished, batch->from_start ? O_CREAT | O_TRUNC : 0, err))
        return false;
    if (!batch->last)
        return true;
    if (!replace_file(writer, history, path, writer->unfinished, err))
        return false;
    free(writer->unfinished);
    writer->unfinished = NULL;
    return true;
}

void archive_writer_add(struct archive_writer *writer, struct batch *batch)
{
    struct history *history = &batch->history;
    writer->stamp = ARCHIVE_UNWRITTEN;
    writer->replaces |= batch->from_start;
    if (writer->failed)
        return;
    char *path = archive_path(writer->settings->archive_folder, history->session.id);
    struct error cause;
    writer->failed = !write_batch(writer, batch, path, &cause);
    if (writer->failed) {
        LIST_ADD(batch->problems, (struct problem){writer->settings->archive_folder,
                                                   arena_strdup(&history->arena, cause.message), 0, 1, false});
        archive_writer_release(writer); /* the disk may be full */
    } else if (batch->last) {
        writer->stamp = archive_stamp(writer->settings, history->session.id);
    }
    free(path);
}

void archive_writer_release(struct archive_writer *writer)
{
    if (writer->unfinished)
        unlink(writer->unfinished);
    free(writer->unfinished);
    writer->unfinished = NULL;
}
