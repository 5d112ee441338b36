#include "store/source/kit/reading.h"

#include "store/record/namesake.h"
#include "store/source/kit/earlier_part.h"
#include "store/source/kit/recorder_state.h"
#include "store/source/kit/savepoint.h"
#include "store/util/file.h"
#include "store/util/jsonl.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_NAMED_PROBLEMS = 20,
    MOST_UNKNOWN_NAMES = 64,
    SUSPICIOUSLY_LARGE = 256 * 1024
};
enum {
    FINGERPRINT_BLOCK = 4096,
    FINGERPRINT_BLOCKS = 64
};

/* The log's file as a read found it. */
struct log_file {
    uint64_t inode, stamp;
    int64_t size;
};

enum restart {
    RESTART_NONE,
    RESTART_PLAIN,
    RESTART_EDITED
};

struct read {
    struct reading reading; /* first, so that the adapter's pointer is ours too */
    const struct read_request *request;
    struct recorder recorder;
    struct batch batch;
    bool starting_over, found_edit, delivered;
    int named_problems;
    /* The record being streamed. */
    const char *path;
    int64_t line;
    bool in_log;
    /* The log, once reading_log was called or from the saved state. */
    char *log_path;
    struct jsonl_place place;
    struct short_text fingerprint;
    struct log_file file;
    bool log_was_read, has_side_problem;
    int64_t side_lines, side_lines_before; /* streamed from other files, by this read and the one it goes on from */
    struct joint joint;                    /* with the earlier part */
    struct savepoint savepoint;
};

static struct read *read_of(struct reading *reading)
{
    return (struct read *)reading;
}

bool reading_is_cancelled(const struct reading *reading)
{
    const atomic_bool *cancel = ((const struct read *)reading)->request->cancel;
    return cancel && atomic_load(cancel);
}

static void add_problem(struct read *read, const char *path, int64_t line, const char *cause, bool lasting)
{
    struct arena *arena = &read->recorder.batch.arena;
    read->has_side_problem |= !text_equal(path, read->log_path);
    if (lasting && read->named_problems >= MOST_NAMED_PROBLEMS) {
        line = 0;
        cause = "more records were skipped";
    }
    read->named_problems += lasting && read->named_problems < MOST_NAMED_PROBLEMS;
    struct problem *last = read->batch.problems.count ? LIST_LAST(read->batch.problems) : NULL;
    bool alike = last && last->lasting == lasting && text_equal(last->path, path);
    if (alike && ((last->line == line && text_equal(last->cause, cause)) ||
                  read->batch.problems.count > 4 * MOST_NAMED_PROBLEMS))
        last->records++;
    else
        LIST_ADD(read->batch.problems,
                 (struct problem){arena_strdup(arena, path), arena_strdup(arena, cause), line, 1, lasting});
}

void reading_problem(struct reading *reading, const char *path, int64_t line, const char *format, ...)
{
    struct read *read = read_of(reading);
    struct buf cause = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&cause, format, args);
    va_end(args);
    add_problem(read, path ? path : text_or(read->path, ""), path ? line : read->line, buf_text(&cause), read->in_log);
    buf_release(&cause);
}

void reading_try_again(struct reading *reading, const char *path, const struct error *cause)
{
    add_problem(read_of(reading), path, 0, cause->message, false);
    read_of(reading)->batch.try_again = true;
}

static void count_unknown(struct read *read, const char *kind, const char *name)
{
    name = text_or(name, "(none)");
    for (int pass = 0; pass < 2; pass++) {
        LIST_EACH (struct unknown_name, unknown, read->batch.unknown)
            if (text_equal(unknown->kind, kind) && text_equal(unknown->name, name)) {
                unknown->count++;
                return;
            }
        name = read->batch.unknown.count < MOST_UNKNOWN_NAMES && strlen(name) < 100 ? name : "(others)";
    }
    LIST_ADD(read->batch.unknown, (struct unknown_name){kind, arena_strdup(&read->recorder.batch.arena, name), 1});
}

void reading_unknown_type(struct reading *reading, const char *type)
{
    count_unknown(read_of(reading), "type", type);
}

void reading_unknown_fields(struct reading *reading, const cJSON *object, const char *const known[])
{
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member; member = member->next)
        if (!text_is_one_of(member->string, known))
            count_unknown(read_of(reading), "field", member->string);
}

void reading_keep_text(struct reading *reading, const char *key, const char *text)
{
    cJSON *copy = text ? cJSON_CreateString(text) : NULL; /* first: `text` may be the old value */
    cJSON_DeleteItemFromObjectCaseSensitive(reading->state, key);
    cJSON_AddItemToObject(reading->state, key, copy);
}

void reading_keep_number(struct reading *reading, const char *key, double number)
{
    cJSON_DeleteItemFromObjectCaseSensitive(reading->state, key);
    cJSON_AddNumberToObject(reading->state, key, number);
}

bool reading_start_over(struct reading *reading)
{
    read_of(reading)->starting_over = true;
    return false;
}

bool reading_start_over_edited(struct reading *reading)
{
    read_of(reading)->found_edit = true;
    return reading_start_over(reading);
}

/* Of the file's first `length` bytes: all of a small file, and spread blocks and the end of a large one. Clients that
 * rewrite a log move everything after the change, so a sample tells. */
static struct short_text fingerprint(const char *path, int64_t length)
{
    struct short_text out = {0};
    int fd = file_open(path, NULL);
    if (fd < 0)
        return out;
    uint64_t hash = 0;
    bool whole = length <= FINGERPRINT_BLOCK * FINGERPRINT_BLOCKS, ok = true;
    char *bytes = xmalloc(whole ? (size_t)length : FINGERPRINT_BLOCK);
    for (int64_t block = 0; ok && block < (whole ? 1 : FINGERPRINT_BLOCKS); block++) {
        size_t size = whole ? (size_t)length : FINGERPRINT_BLOCK;
        int64_t at = whole ? 0 : (length - FINGERPRINT_BLOCK) * block / (FINGERPRINT_BLOCKS - 1);
        ok = pread(fd, bytes, size, (off_t)at) == (ssize_t)size;
        hash = ok ? hash_bytes(bytes, size, hash) : 0;
    }
    free(bytes);
    close(fd);
    if (ok)
        snprintf(out.text, sizeof out.text, "%" PRIx64, hash);
    return out;
}

static struct log_file log_file_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (struct log_file){0};
    return (struct log_file){(uint64_t)status.st_ino, file_stamp(&status), status.st_size};
}

/* An edit by hand may move nothing, as when a secret is written over. It shows in a file that is a new one, or that
 * changed without growing, and then all that was read is compared. */
static bool has_only_grown(const struct read *read, const char *path)
{
    if (!text_equal(path, read->log_path) ||
        !text_equal(read->fingerprint.text, fingerprint(path, read->place.offset).text))
        return false;
    struct log_file now = log_file_at(path);
    bool is_suspect = now.inode != read->file.inode || (now.stamp != read->file.stamp && now.size <= read->file.size);
    return !is_suspect || jsonl_hash_start(path, read->place.filled_lines) == read->place.hash;
}

static bool stream(struct read *read, struct jsonl *file, record_handler *handler, void *context, struct error *err)
{
    int64_t last_offset = read->in_log && read->request->to_offset ? read->request->to_offset : INT64_MAX;
    bool seekable = read->in_log && !jsonl_is_compressed(read->path);
    jsonl_leave_unread(file, read->reading.unread);
    for (struct jsonl_record record; jsonl_next(file, &record) && record.offset <= last_offset;) {
        if (reading_is_cancelled(&read->reading) || read->starting_over)
            break;
        read->line = record.line;
        read->recorder.offset = seekable ? record.offset : UNKNOWN;
        if (record.fault)
            add_problem(read, read->path, record.line, record.fault, read->in_log && !record.unfinished);
        if (record.value)
            handler(context, record.value);
    }
    if (read->in_log)
        read->place = jsonl_place(file);
    else
        read->side_lines += jsonl_place(file).filled_lines;
    read->recorder.offset = UNKNOWN;
    return jsonl_close(file, err) && !read->starting_over &&
           (!reading_is_cancelled(&read->reading) || error_set(err, ERROR_CANCELLED, "cancelled"));
}

bool reading_log(struct reading *reading, const char *path, record_handler *handler, void *context, struct error *err)
{
    struct read *read = read_of(reading);
    if (reading->resumed && !has_only_grown(read, path))
        return reading_start_over(reading);
    read->file = log_file_at(path);
    struct jsonl *file = jsonl_open(path, read->place, err);
    if (!file)
        return false;
    xreplace(&read->log_path, path);
    read->path = path;
    read->in_log = read->log_was_read = true;
    bool ok = stream(read, file, handler, context, err);
    read->in_log = false;
    read->path = NULL;
    return ok;
}

bool reading_log_again(struct reading *reading, const char *path, int64_t offset, record_handler *handler,
                       void *context, struct error *err)
{
    struct read *read = read_of(reading);
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){.offset = offset}, err);
    if (!file)
        return false;
    for (struct jsonl_record record; jsonl_next(file, &record) && record.offset < read->place.offset;) {
        read->recorder.offset = record.offset;
        if (record.value)
            handler(context, record.value);
    }
    read->recorder.offset = UNKNOWN;
    return jsonl_close(file, err);
}

int64_t reading_offset(const struct reading *reading)
{
    return reading->recorder->offset;
}

/* With an earlier part, the records are numbered otherwise than the recorder knows. */
void reading_set_savepoint(struct reading *reading)
{
    if (!unit_file(reading->unit, ROLE_EARLIER_PART))
        savepoint_set(&read_of(reading)->savepoint, reading, &read_of(reading)->batch);
}

bool reading_file(struct reading *reading, const char *path, record_handler *handler, void *context, struct error *err)
{
    struct read *read = read_of(reading);
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, err);
    if (!file)
        return false;
    const char *outer_path = read->path;
    bool outer_in_log = read->in_log;
    read->path = path;
    read->in_log = false;
    bool ok = stream(read, file, handler, context, err);
    read->path = outer_path;
    read->in_log = outer_in_log;
    return ok;
}

static const char *saved_state(struct read *read, struct arena *arena)
{
    if (!read->log_was_read || jsonl_is_compressed(read->log_path) ||
        (read->batch.try_again && !read->reading.carries_on))
        return NULL;
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_text(&json, "log", read->log_path);
    json_put_int(&json, "offset", read->place.offset);
    json_put_int(&json, "line", read->place.line);
    json_put_int(&json, "filled_lines", read->place.filled_lines);
    json_put_text(&json, "hash", arena_printf(arena, "%" PRIx64, read->place.hash));
    json_put_text(&json, "inode", arena_printf(arena, "%" PRIx64, read->file.inode));
    json_put_text(&json, "stamp", arena_printf(arena, "%" PRIx64, read->file.stamp));
    json_put_int(&json, "size", read->file.size);
    json_put_int(&json, "side_lines", MAX(read->side_lines, read->side_lines_before));
    joint_save(&read->joint, &json, "joint");
    json_put_text(&json, "fingerprint", fingerprint(read->log_path, read->place.offset).text);
    json_put_int(&json, "named_problems", read->named_problems);
    if (read->has_side_problem)
        json_put_bool(&json, "side_problem", true);
    if (read->savepoint.holds) {
        savepoint_save(&read->savepoint, &read->recorder, &json);
    } else {
        json_put_value(&json, "adapter", read->reading.state, SIZE_MAX);
        recorder_save(&read->recorder, &json, "recorder");
    }
    json_end_object(&json);
    return arena_take(arena, &json);
}

static uint64_t saved_hex(const cJSON *saved, const char *key)
{
    return strtoull(text_or(json_text(saved, key), "0"), NULL, 16);
}

static void restore_state(struct read *read, const char *state)
{
    cJSON *saved = json_parse(state, NULL);
    if (!json_text(saved, "recorder.session.id") || !text_or(json_text(saved, "fingerprint"), NULL)) {
        cJSON_Delete(saved);
        return;
    }
    read->reading.resumed = true;
    read->reading.had_side_problem = json_true(saved, "side_problem");
    read->reading.state = cJSON_DetachItemFromObjectCaseSensitive(saved, "adapter");
    read->log_path = xstrdup(json_text(saved, "log"));
    read->place = (struct jsonl_place){json_int(saved, "offset", 0), json_int(saved, "line", 0),
                                       json_int(saved, "filled_lines", 0), saved_hex(saved, "hash")};
    read->file = (struct log_file){saved_hex(saved, "inode"), saved_hex(saved, "stamp"), json_int(saved, "size", 0)};
    read->side_lines_before = json_int(saved, "side_lines", 0);
    read->joint = joint_restore(json_get(saved, "joint"));
    snprintf(read->fingerprint.text, sizeof read->fingerprint.text, "%s", json_text(saved, "fingerprint"));
    read->named_problems = (int)json_int(saved, "named_problems", 0);
    recorder_restore(&read->recorder, json_get(saved, "recorder"), read->request->seen);
    read->reading.redoes = savepoint_restore(&read->savepoint, saved);
    if (read->reading.redoes) /* only at its end is it known whether such a read must start over */
        read->recorder.on_full = NULL;
    cJSON_Delete(saved);
}

static struct provenance provenance_of(const struct read *read, struct arena *arena)
{
    const struct unit *unit = read->reading.unit;
    struct provenance provenance = {.reader = unit->source->version + RECORDER_VERSION,
                                    .side_lines = MAX(read->side_lines, read->side_lines_before),
                                    .earlier_part = earlier_part_stamp(unit)};
    LIST_EACH (const struct unit_file, file, unit->files)
        provenance.roles |= file->role < ROLE_ARCHIVED_SUBAGENT ? UINT64_C(1) << file->role : 0;
    if (read->log_was_read && !read->batch.try_again) {
        provenance.log = (struct log_digest){read->place.filled_lines, read->place.hash};
        /* Given the path, the archive takes an unchanged log as proof that nothing is lost. */
        provenance.log_path = read->reading.follows_edit ? NULL : arena_strdup(arena, read->log_path);
    }
    return provenance;
}

/* False if the read must start over. */
static bool add_earlier_part(struct read *read, struct history *history)
{
    if (!unit_file(read->reading.unit, ROLE_EARLIER_PART) || read->request->to_offset)
        return true;
    if (read->reading.resumed)
        return earlier_part_go_on(&read->joint, history);
    read->joint = earlier_part_join(read->request->unit, &read->recorder, history);
    return true;
}

/* An adapter knows a namesake only by its client's id, and all that comes after by the one that it has here. */
static void rename_namesake(struct read *read, struct history *history)
{
    const char *own = read->reading.unit->id, *known_as = read->request->unit->id;
    if (own == known_as)
        return;
    struct session *session = &history->session;
    read->recorder.session.id = own;
    session->id = arena_strdup(&history->arena, known_as);
    if (session->parent_id && text_starts_with(text_after(own, session->parent_id), ":"))
        session->parent_id = namesake_id(source_name(read->reading.unit->source), session->parent_id, &history->arena);
    LIST_EACH (struct mark, mark, history->marks)
        if (text_equal(mark->session_id, own))
            mark->session_id = session->id;
}

static void deliver(struct read *read, bool last)
{
    struct batch *batch = &read->batch;
    recorder_take_batch(&read->recorder, &batch->history, &batch->seen);
    if (last && !read->reading.unit->source->holds_copies)
        batch->history.provenance = provenance_of(read, &batch->history.arena);
    if (!add_earlier_part(read, &batch->history)) {
        read->starting_over = true;
        return;
    }
    rename_namesake(read, &batch->history);
    batch->from_start = !read->reading.resumed && !read->delivered;
    batch->last = last;
    batch->marks_only = read->reading.marks_only;
    batch->state = last ? saved_state(read, &batch->history.arena) : NULL;
    batch->offset = MAX(read->recorder.offset, 0);
    bool try_again = batch->try_again;
    read->request->on_batch(read->request->context, batch);
    *batch = (struct batch){.try_again = try_again};
    read->delivered = true;
}

static void deliver_full_batch(void *context)
{
    struct read *read = context;
    savepoint_pass_batch(&read->savepoint, &read->recorder);
    deliver(read, false);
}

/* What was provisional is replaced unseen, so the side files must all be there and no shorter. Otherwise it takes a
 * read from the start, of which the archive checks that it loses nothing. */
static bool finish_savepoint(struct read *read)
{
    bool may_lose = read->reading.redoes && (read->batch.try_again || read->side_lines < read->side_lines_before);
    return (!may_lose && savepoint_finish(&read->savepoint, &read->recorder, &read->batch, read->file.size)) ||
           reading_start_over(&read->reading);
}

/* A client that changed its format looks like this, where an empty session's files are small. */
static void check_for_silence(struct read *read)
{
    const struct unit *unit = read->reading.unit;
    if (recorder_turn_count(&read->recorder) || unit->source->holds_copies || read->recorder.session.forked_from ||
        (read->request->foreign && read->request->foreign->count))
        return;
    LIST_EACH (const struct unit_file, file, unit->files)
        if (file->size >= SUSPICIOUSLY_LARGE)
            reading_problem(&read->reading, file->path, 0, "%s but no turns; the client's format may have changed",
                            number_bytes(file->size).text);
}

/* `restart` comes in as what the attempt before asked for, and goes out as what this one does. */
static bool read_once(const struct read_request *request, const char *state, enum restart *restart, struct error *err)
{
    struct unit as_client_knows_it = *request->unit;
    const struct unit *unit = &as_client_knows_it;
    if (!unit->source->holds_copies && text_starts_with(unit->id, source_name(unit->source)))
        as_client_knows_it.id = client_id(unit->id);
    struct read read = {.request = request, .place.offset = request->from_offset};
    read.recorder = (struct recorder){
        .detail = request->detail,
        .foreign = request->foreign,
        .bulk = request->bulk,
        .offset = UNKNOWN,
        .on_full = request->in_one_batch || unit_file(unit, ROLE_EARLIER_PART) ? NULL : deliver_full_batch,
        .context = &read,
        .session = {.id = unit->id,
                    .source = source_name(unit->source),
                    .agent_name = unit->source->agent->name,
                    .cwd = request->cwd},
    };
    read.reading =
        (struct reading){.unit = unit, .recorder = &read.recorder, .follows_edit = *restart == RESTART_EDITED};
    if (state)
        restore_state(&read, state);
    if (!read.reading.state && !(read.reading.state = cJSON_CreateObject()))
        out_of_memory();
    bool ok = unit->source->read(&read.reading, err) && !read.starting_over && finish_savepoint(&read);
    if (ok) {
        check_for_silence(&read);
        deliver(&read, true);
    }
    *restart = read.found_edit ? RESTART_EDITED : read.starting_over ? RESTART_PLAIN : RESTART_NONE;
    batch_release(&read.batch);
    recorder_release(&read.recorder);
    savepoint_release(&read.savepoint);
    cJSON_Delete(read.reading.state);
    free(read.log_path);
    return ok;
}

bool source_read(const struct read_request *request, struct error *err)
{
    enum restart restart = RESTART_NONE;
    bool ok = read_once(request, request->state, &restart, err);
    if (restart && request->state)
        ok = read_once(request, NULL, &restart, err);
    return restart ? error_set(err, ERROR_FAILED, "session %s changed while it was read", request->unit->id) : ok;
}

void batch_release(struct batch *batch)
{
    history_release(&batch->history);
    LIST_RELEASE(batch->seen);
    LIST_RELEASE(batch->problems);
    LIST_RELEASE(batch->unknown);
    *batch = (struct batch){0};
}
