#include "store/util/jsonl.h"

#include "store/util/file.h"
#include "store/util/json_cut.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

enum {
    READ_SIZE = 128 * 1024,
    SHORTEST_WITH_BULK = 2048, /* bytes; in a shorter line the looking costs more than it saves */
    MOST_RECOVERY_TRIES = 16
};

struct jsonl {
    int fd;
    bool owns_fd, at_end, finished;
    char *name;
    ZSTD_DStream *decompressor;
    ZSTD_inBuffer compressed;
    bool inside_frame;
    struct buf window; /* bytes read; those from `start` are not yet passed */
    size_t start;
    struct jsonl_place place;
    struct arena arena;
    const char *const *unread;
    struct buf cut; /* the line without what is unread */
    cJSON *value;
    struct error fault, stream_fault, failure;
};

struct jsonl_line {
    char *text;
    size_t length;
    int64_t size; /* in the file, with its end */
    bool ended, too_long;
};

bool jsonl_is_compressed(const char *path)
{
    return text_ends_with(path, ".zst");
}

struct jsonl *jsonl_from_descriptor(int fd, const char *name)
{
    struct jsonl *file = xcalloc(1, sizeof *file);
    file->fd = fd;
    file->name = xstrdup(name);
    buf_reserve(&file->window, READ_SIZE);
    return file;
}

struct jsonl *jsonl_open(const char *path, struct jsonl_place from, struct error *err)
{
    int fd = file_open(path, err);
    if (fd < 0)
        return NULL;
    struct jsonl *file = jsonl_from_descriptor(fd, path);
    file->owns_fd = true;
    if (jsonl_is_compressed(path)) {
        file->compressed.src = xmalloc(READ_SIZE);
        if (!(file->decompressor = ZSTD_createDStream()))
            out_of_memory();
    } else if (from.offset && lseek(fd, (off_t)from.offset, SEEK_SET) >= 0) {
        file->place = from;
    }
    return file;
}

void jsonl_leave_unread(struct jsonl *file, const char *const paths[])
{
    file->unread = paths;
}

static size_t read_bytes(struct jsonl *file, void *into)
{
    ssize_t got;
    while ((got = read(file->fd, into, READ_SIZE)) < 0 && errno == EINTR) {
    }
    if (got < 0)
        error_from_errno(&file->failure, "read", file->name);
    return (size_t)MAX(got, 0);
}

static size_t decompress_bytes(struct jsonl *file, void *into)
{
    ZSTD_outBuffer out = {into, READ_SIZE, 0};
    while (!out.pos) {
        if (file->compressed.pos == file->compressed.size) {
            file->compressed.pos = 0;
            file->compressed.size = read_bytes(file, (void *)file->compressed.src);
        }
        if (!file->compressed.size && !file->inside_frame)
            break;
        size_t result = ZSTD_decompressStream(file->decompressor, &out, &file->compressed);
        file->inside_frame = result != 0;
        if (ZSTD_isError(result) || (!out.pos && !file->compressed.size && result)) {
            error_set(&file->stream_fault, ERROR_CORRUPT, "cannot decompress the rest: %s",
                      ZSTD_isError(result) ? ZSTD_getErrorName(result) : "the file is cut short");
            return 0;
        }
    }
    return out.pos;
}

static void read_more(struct jsonl *file)
{
    struct buf *window = &file->window;
    if (file->start) {
        window->length -= file->start;
        memmove(window->data, window->data + file->start, window->length);
        file->start = 0;
    }
    buf_reserve(window, READ_SIZE);
    size_t got = (file->decompressor ? decompress_bytes : read_bytes)(file, window->data + window->length);
    window->length += got;
    file->at_end = !got;
}

static bool next_line(struct jsonl *file, struct jsonl_line *out)
{
    *out = (struct jsonl_line){0};
    for (size_t searched = 0;; read_more(file)) {
        size_t available = file->window.length - file->start;
        char *text = file->window.data + file->start;
        char *end = available > searched ? memchr(text + searched, '\n', available - searched) : NULL;
        size_t length = end ? (size_t)(end - text) : available;
        out->too_long |= length > JSON_RECORD_LIMIT;
        if (end || file->at_end) {
            out->text = text;
            out->length = length;
            out->ended = end != NULL;
            out->size += (int64_t)length + out->ended;
            file->start += length + out->ended;
            return out->size > 0;
        }
        searched = out->too_long ? 0 : available;
        if (out->too_long) {
            out->size += (int64_t)available;
            file->start += available;
        }
    }
}

/* A crash leaves runs of NUL, and joined files leave a BOM in the middle. */
static void trim(struct jsonl_line *line)
{
    for (size_t skip = 1; line->length && skip; line->text += skip, line->length -= skip)
        skip = (unsigned char)*line->text <= ' '                             ? 1
               : line->length >= 3 && !memcmp(line->text, "\xef\xbb\xbf", 3) ? 3
                                                                             : 0;
    while (line->length && (unsigned char)line->text[line->length - 1] <= ' ')
        line->length--;
}

/* A client that was cut off in mid-record goes on writing on the same line. Its records all open with the same key. */
static cJSON *recover_last_record(struct arena *arena, const struct jsonl_line *line)
{
    const char *colon = memchr(line->text, ':', MIN(line->length, 40));
    size_t opening = colon && *line->text == '{' ? (size_t)(colon - line->text) : 2;
    const char *pattern = opening > 2 ? line->text : "{\"";
    int tries = 0;
    for (size_t at = 1; at + opening < line->length && tries < MOST_RECOVERY_TRIES; at++) {
        if (line->text[at] != '{' || memcmp(line->text + at, pattern, opening) != 0)
            continue;
        tries++;
        arena_clear(arena);
        cJSON *value = json_parse_into(arena, line->text + at, line->length - at, NULL);
        if (value)
            return value;
    }
    return NULL;
}

/* Where a crash zeroed some blocks, the start of one record and the end of another can pass for a record together, with
 * a wrong folder or time. True if the line has such a run, and now is what follows it. */
static bool skip_past_zeros(struct jsonl_line *line)
{
    char *end = line->text + line->length, *rest = NULL;
    for (char *at = line->text; (at = memchr(at, '\0', (size_t)(end - at))); at++)
        if (at > line->text && !at[-1])
            rest = at + 1;
    if (!rest)
        return false;
    line->text = rest;
    line->length = (size_t)(end - rest);
    return true;
}

/* A line that is no good is parsed whole after all, so that the message tells its own byte. */
static cJSON *parse_without_bulk(struct jsonl *file, struct jsonl_line *line)
{
    cJSON *value = NULL;
    if (file->unread && line->length >= SHORTEST_WITH_BULK &&
        json_cut(line->text, line->length, file->unread, &file->cut))
        value = json_parse_into(&file->arena, file->cut.data, file->cut.length, NULL);
    return value ? value : json_parse_into(&file->arena, line->text, line->length, &file->fault);
}

static void parse_line(struct jsonl *file, struct jsonl_line *line)
{
    if (line->too_long) {
        error_set(&file->fault, ERROR_LIMIT, "a record larger than the limit of 256 MB");
        return;
    }
    bool was_zeroed = skip_past_zeros(line);
    file->value = parse_without_bulk(file, line);
    if (was_zeroed)
        error_set(&file->fault, ERROR_CORRUPT, "a record was cut off by zero bytes");
    if (!file->value && line->ended && file->fault.kind == ERROR_CORRUPT &&
        (file->value = recover_last_record(&file->arena, line)))
        error_set(&file->fault, ERROR_CORRUPT, "a record was cut off; the one after it on the line was read");
    if (file->value && !cJSON_IsObject(file->value)) {
        error_set(&file->fault, ERROR_CORRUPT, "not a JSON object");
        file->value = NULL;
    }
}

/* Call it before the line is parsed, which changes its text. */
static struct jsonl_place place_after(struct jsonl_place place, const struct jsonl_line *line)
{
    place.offset += line->size;
    place.line += line->ended;
    if (line->length && !line->too_long) {
        place.filled_lines++;
        place.hash = hash_mix(place.hash, hash_bytes(line->text, line->length, 0));
    }
    return place;
}

uint64_t jsonl_hash_start(const char *path, int64_t filled_lines)
{
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, NULL);
    if (!file)
        return 0;
    struct jsonl_place place = {0};
    for (struct jsonl_line line; place.filled_lines < filled_lines && next_line(file, &line);) {
        trim(&line);
        place = place_after(place, &line);
    }
    jsonl_close(file, NULL);
    return place.filled_lines == filled_lines ? place.hash : 0;
}

bool jsonl_next(struct jsonl *file, struct jsonl_record *out)
{
    arena_clear(&file->arena);
    file->value = NULL;
    file->fault.kind = ERROR_NONE;
    for (struct jsonl_line line; !file->finished && next_line(file, &line);) {
        *out = (struct jsonl_record){.offset = file->place.offset, .line = file->place.line + 1};
        trim(&line);
        struct jsonl_place after = place_after(file->place, &line);
        if (line.length || line.too_long)
            parse_line(file, &line);
        out->value = file->value;
        out->unfinished = !line.ended && !file->value && file->fault.kind;
        if (out->unfinished && file->fault.kind == ERROR_CORRUPT)
            error_set(&file->fault, ERROR_CORRUPT, "the last line is unfinished");
        if (!out->unfinished)
            file->place = after;
        out->fault = file->fault.kind ? file->fault.message : NULL;
        if (out->value || out->fault)
            return true;
    }
    *out = (struct jsonl_record){
        .fault = file->stream_fault.message, .offset = file->place.offset, .line = file->place.line + 1};
    bool report = !file->finished && file->stream_fault.kind;
    file->finished = true;
    return report;
}

struct jsonl_place jsonl_place(const struct jsonl *file)
{
    return file->place;
}

bool jsonl_close(struct jsonl *file, struct error *err)
{
    bool ok = !file->failure.kind || error_set(err, file->failure.kind, "%s", file->failure.message);
    if (file->owns_fd)
        close(file->fd);
    ZSTD_freeDStream(file->decompressor);
    free((void *)file->compressed.src);
    arena_release(&file->arena);
    buf_release(&file->cut);
    buf_release(&file->window);
    free(file->name);
    free(file);
    return ok;
}
