/* Tells a transcript or store that was edited, as to scrub a secret, from one that grew. A read that went on from its
 * savepoint would leave the old words in the archive's file, with no copy set aside for the user to drop. */
#include "store/source/vscode/vscode.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 64 * 1024
};

/* Bytes that the client only adds to: a file's, or else those of `text`. */
struct side {
    const char *key;
    int64_t length;
    int fd;
    const char *text;
};

static uint64_t hash_of_start(const struct side *side, int64_t length)
{
    if (side->text)
        return hash_bytes(side->text, (size_t)length, 0);
    uint64_t hash = 0;
    char *block = xmalloc(BLOCK_BYTES);
    for (int64_t at = 0; at < length; at += BLOCK_BYTES) {
        ssize_t size = pread(side->fd, block, (size_t)MIN(length - at, BLOCK_BYTES), (off_t)at);
        hash = hash_bytes(block, (size_t)MAX(size, 0), hash);
    }
    free(block);
    return hash;
}

/* The state has the length and the hash, as "LENGTH HASH". */
static bool only_grew(struct reading *reading, const struct side *side)
{
    char *rest;
    int64_t length_before = strtoll(text_or(json_text(reading->state, side->key), "0"), &rest, 10);
    uint64_t hash_before = strtoull(rest, NULL, 16), hash = hash_of_start(side, side->length);
    char *now = side->length ? xformat("%" PRId64 " %" PRIx64, side->length, hash) : NULL;
    reading_keep_text(reading, side->key, now);
    free(now);
    if (length_before <= 0)
        return true;
    if (length_before >= side->length)
        return length_before == side->length && hash == hash_before;
    return hash_of_start(side, length_before) == hash_before;
}

/* One that cannot be opened is left for the read to report. */
static bool transcript_only_grew(struct reading *reading)
{
    const struct unit_file *file = vscode_newest_file(reading->unit, VSCODE_TRANSCRIPT);
    int fd = file ? file_open(file->path, NULL) : -1;
    if (fd < 0)
        return true;
    struct stat status;
    bool grew = fstat(fd, &status) != 0 || only_grew(reading, &(struct side){"transcript", status.st_size, fd, NULL});
    close(fd);
    return grew;
}

/* Empties `words`. */
static bool rows_only_grew(struct reading *reading, const char *key, struct buf *words)
{
    bool grew = only_grew(reading, &(struct side){key, (int64_t)words->length, -1, buf_text(words)});
    buf_truncate(words, 0);
    return grew;
}

/* The break comes first, so that a last reply may go on. */
static void add_words(struct buf *out, const char *text)
{
    buf_putc(out, '\n');
    buf_puts(out, text);
}

/* Times are left out, since VS Code's reindex writes the same rows with new ones. So is the summary, which each
 * request writes over. */
static bool store_only_grew(struct reading *reading, const struct history *stored)
{
    struct buf words = {0};
    LIST_EACH (const struct turn, turn, stored->turns) {
        add_words(&words, turn->prompt);
        add_words(&words, turn->reply);
    }
    bool grew = rows_only_grew(reading, "stored_turns", &words);
    LIST_EACH (const struct touch, touch, stored->touches)
        add_words(&words, touch->path);
    grew &= rows_only_grew(reading, "stored_files", &words);
    LIST_EACH (const struct ref, ref, stored->refs)
        add_words(&words, ref->value);
    grew &= rows_only_grew(reading, "stored_refs", &words);
    LIST_EACH (const struct checkpoint, checkpoint, stored->checkpoints) {
        add_words(&words, checkpoint->title);
        for (int section = 0; section < SECTION_COUNT; section++)
            add_words(&words, checkpoint->sections[section]);
    }
    grew &= rows_only_grew(reading, "stored_checkpoints", &words);
    buf_release(&words);
    return grew;
}

bool vscode_sides_only_grew(struct reading *reading, const struct history *stored)
{
    return transcript_only_grew(reading) && store_only_grew(reading, stored);
}
