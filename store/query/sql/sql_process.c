/* Both ends of the pipe to the child that runs a query. The request goes as JSON, and frames come back. */
#include "store/query/sql/sql.h"

#include "store/query/sql/sql_guard.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "store/util/thread.h"
#include "store/util/timestamp.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define UNIX_EPOCH_JULIAN_MS INT64_C(210866760000000)

enum {
    PARENT_CHECK_NS = 100 * 1000 * 1000,
    STALLED_READER_MS = 100,
};

enum frame_kind {
    FRAME_COLUMNS,
    FRAME_ROW,
    FRAME_END, /* one value: the error's kind and message */
};

/* `count` values follow, each a struct sql_value and then its terminated text. Both ends are the same program. */
struct frame {
    size_t kind, count, size;
};

/* ---- The child. ---- */

static bool send_frame(enum frame_kind kind, const struct sql_value *values, size_t count)
{
    struct frame frame = {.kind = kind, .count = count};
    for (size_t i = 0; i < count; i++)
        frame.size += sizeof *values + values[i].length + 1;
    fwrite(&frame, sizeof frame, 1, stdout);
    for (size_t i = 0; i < count; i++) {
        fwrite(&values[i], sizeof *values, 1, stdout);
        fwrite(values[i].text, 1, values[i].length + 1, stdout);
    }
    return !ferror(stdout);
}

static bool send_columns(void *context, const struct sql_value *values, size_t count)
{
    (void)context;
    return send_frame(FRAME_COLUMNS, values, count);
}

static bool send_row(void *context, const struct sql_value *values, size_t count)
{
    (void)context;
    return send_frame(FRAME_ROW, values, count);
}

static void *exit_with_parent(void *parent)
{
    while (getppid() == *(const pid_t *)parent)
        nanosleep(&(struct timespec){.tv_nsec = PARENT_CHECK_NS}, NULL);
    _exit(1);
}

static int our_clock(sqlite3_vfs *vfs, sqlite3_int64 *julian_ms)
{
    (void)vfs;
    *julian_ms = time_now() + UNIX_EPOCH_JULIAN_MS;
    return SQLITE_OK;
}

void sql_use_our_clock(void)
{
    sqlite3_vfs_find(NULL)->xCurrentTimeInt64 = our_clock;
}

static void confine(pid_t parent)
{
    static pid_t watched;
    watched = parent;
    pthread_detach(thread_start(exit_with_parent, &watched));
    db_count_memory(true);
    sqlite3_hard_heap_limit64(SQL_MEMORY_LIMIT);
    /* A sort overflows into temporary files, which must not fill the disk either. */
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){SQL_TEMPORARY_FILE_LIMIT, SQL_TEMPORARY_FILE_LIMIT});
    sql_use_our_clock();
}

static void answer(const struct settings *settings, const cJSON *asked)
{
    struct sql_request request = {
        .text = text_or(json_text(asked, "text"), ""),
        .dialect = json_true(asked, "cloud") ? DIALECT_CLOUD : DIALECT_SQLITE,
        .most_rows = (size_t)json_int(asked, "most_rows", 0),
        .longest_value = (size_t)json_int(asked, "longest_value", 0),
        .mask_quotes = json_true(asked, "mask_quotes"),
        .on_columns = send_columns,
        .on_row = send_row,
    };
    confine((pid_t)json_int(asked, "parent", 0));
    struct error failure = {0};
    struct query *query = query_open(settings, &failure);
    if (query && sql_execute(query, &request, &failure))
        failure = (struct error){0};
    struct sql_value end = {.integer = failure.kind, .text = failure.message, .length = strlen(failure.message)};
    send_frame(FRAME_END, &end, 1);
    fflush(stdout);
    query_close(query);
}

bool sql_serve(const struct settings *settings, struct error *err)
{
    struct buf input = {0};
    bool read = file_read_all(STDIN_FILENO, "standard input", JSON_RECORD_LIMIT, &input, err);
    cJSON *asked = read ? json_parse(input.data, err) : NULL;
    buf_release(&input);
    if (!asked)
        return false;
    answer(settings, asked);
    cJSON_Delete(asked);
    return true;
}

/* ---- The parent. ---- */

struct receiver {
    const struct sql_request *request;
    struct process process;
    struct buf pending;
    LIST(struct sql_value) values;
    bool ended;
    struct error failure;
};

static bool unpack_values(struct receiver *receiver, struct frame frame, const char *bytes)
{
    receiver->values.count = 0;
    for (size_t left = frame.size; left > sizeof(struct sql_value);) {
        struct sql_value value;
        memcpy(&value, bytes, sizeof value);
        if (value.length >= left - sizeof value)
            return false;
        value.text = bytes + sizeof value;
        LIST_ADD(receiver->values, value);
        bytes += sizeof value + value.length + 1;
        left -= sizeof value + value.length + 1;
    }
    return frame.count > 0 && receiver->values.count == frame.count;
}

/* False once nothing more is wanted. */
static bool take_frame(struct receiver *receiver, struct frame frame, const char *bytes)
{
    const struct sql_request *request = receiver->request;
    if (!unpack_values(receiver, frame, bytes))
        return false;
    const struct sql_value *values = receiver->values.items;
    if (frame.kind == FRAME_END)
        error_set(&receiver->failure, (enum error_kind)values->integer, "%s", values->text);
    receiver->ended = frame.kind == FRAME_END || !(frame.kind == FRAME_ROW ? request->on_row : request->on_columns)(
                                                     request->context, values, frame.count);
    return !receiver->ended;
}

static bool take_output(void *context, const char *bytes, size_t length)
{
    struct receiver *receiver = context;
    struct buf *pending = &receiver->pending;
    buf_add(pending, bytes, length);
    int64_t started_us = time_monotonic_us();
    size_t used = 0;
    for (struct frame frame; pending->length - used >= sizeof frame; used += sizeof frame + frame.size) {
        memcpy(&frame, pending->data + used, sizeof frame);
        if (frame.size > pending->length - used - sizeof frame)
            break;
        if (!take_frame(receiver, frame, pending->data + used + sizeof frame))
            return false;
    }
    if (used) {
        memmove(pending->data, pending->data + used, pending->length - used);
        buf_truncate(pending, pending->length - used);
    }
    /* Time spent waiting for a pager is not the query's. */
    int64_t took_ms = (time_monotonic_us() - started_us) / 1000;
    if (took_ms >= STALLED_READER_MS && used <= 2 * length)
        receiver->process.timeout_ms = (int)MIN(receiver->process.timeout_ms + took_ms, INT32_MAX);
    return true;
}

static void put_request(struct buf *out, const struct sql_request *request)
{
    json_begin_object(out, NULL);
    json_put_text(out, "text", request->text);
    json_put_bool(out, "cloud", request->dialect == DIALECT_CLOUD);
    json_put_bool(out, "mask_quotes", request->mask_quotes);
    json_put_int(out, "most_rows", (int64_t)request->most_rows);
    json_put_int(out, "longest_value", (int64_t)request->longest_value);
    json_put_int(out, "parent", getpid());
    json_end_object(out);
}

static bool explain_early_end(const struct process *process, struct error *err)
{
    char *said = text_line(process->errors.data, 500);
    error_set(err, ERROR_FAILED, "the query's process ended with status %d%s%s", process->status, *said ? ": " : "",
              said);
    free(said);
    return false;
}

bool sql_run(const struct sql_request *request, struct error *err)
{
    if (!sql_guard_size(request->text, strlen(request->text), err) || !sql_guard_text(request->text, err))
        return false;
    struct buf input = {0};
    put_request(&input, request);
    int limit_ms = request->time_limit_ms ? request->time_limit_ms : SQL_TIME_LIMIT_MS;
    struct receiver receiver = {.request = request};
    receiver.process = (struct process){
        .argv = (const char *const[]){process_self(), "sql-child", NULL},
        .input = input.data,
        .input_length = input.length,
        .timeout_ms = limit_ms,
        .cancel = request->cancel,
        .on_output = take_output,
        .context = &receiver,
    };
    struct error *failure = &receiver.failure;
    if (process_run(&receiver.process, failure)) {
        if (!receiver.ended)
            explain_early_end(&receiver.process, failure);
    } else if (failure->kind == ERROR_LIMIT) {
        error_set(failure, ERROR_LIMIT, "stopped at the time limit of %g s", limit_ms / 1000.0);
    }
    process_release(&receiver.process);
    buf_release(&receiver.pending);
    LIST_RELEASE(receiver.values);
    buf_release(&input);
    return !failure->kind || error_set(err, failure->kind, "%s", failure->message);
}
