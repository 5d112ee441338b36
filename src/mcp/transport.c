/* Lines on standard input and output. One thread reads and another answers, in order, so that a cancellation reaches
 * the request that is running. */
#include "src/mcp/mcp.h"

#include "store/util/file.h"
#include "store/util/thread.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_OUTLINE = 4096,
    MOST_WAITING = 256,
};

struct waiting {
    struct mcp_message message;
    size_t size;
    struct waiting *next;
};

struct queue {
    struct mcp_server *server;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct waiting *first, *last; /* the first is being answered */
    size_t count, size;
    bool closed;
};

/* The line being read. Past the limit, `text` keeps only its outermost members, for the sake of the id. */
struct input_line {
    struct buf text;
    bool too_long, quoted, escaped;
    int64_t depth;
};

static void add_to_outline(struct input_line *line, const char *bytes, size_t length)
{
    for (const char *at = bytes; at < bytes + length; at++) {
        bool structural = !line->quoted;
        line->quoted ^= *at == '"' && !line->escaped;
        line->escaped = line->quoted && *at == '\\' && !line->escaped;
        line->depth -= structural && (*at == '}' || *at == ']');
        if (line->depth <= 1 && line->text.length < LONGEST_OUTLINE)
            buf_putc(&line->text, *at);
        line->depth += structural && (*at == '{' || *at == '[');
    }
}

static void add_to_line(struct input_line *line, const char *bytes, size_t length)
{
    if (!line->too_long && line->text.length + length > MCP_MESSAGE_LIMIT) {
        struct buf start = line->text;
        *line = (struct input_line){.too_long = true};
        add_to_outline(line, buf_text(&start), start.length);
        buf_release(&start);
    }
    if (line->too_long)
        add_to_outline(line, bytes, length);
    else
        buf_add(&line->text, bytes, length);
}

static void cancel_request(struct queue *queue, const cJSON *id)
{
    for (struct waiting *waiting = queue->first; waiting; waiting = waiting->next)
        if (cJSON_Compare(json_get(waiting->message.json, "id"), id, true))
            atomic_store(&waiting->message.cancelled, true);
}

static void enqueue(struct queue *queue, struct waiting *waiting)
{
    pthread_mutex_lock(&queue->lock);
    if (json_is(waiting->message.json, "method", "notifications/cancelled"))
        cancel_request(queue, json_get(waiting->message.json, "params.requestId"));
    while (queue->count >= MOST_WAITING || queue->size > MCP_MESSAGE_LIMIT)
        pthread_cond_wait(&queue->changed, &queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = waiting;
    queue->last = waiting;
    queue->count++;
    queue->size += waiting->size;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

static void end_line(struct queue *queue, struct input_line *line)
{
    if (line->too_long || strspn(buf_text(&line->text), " \t\r") < line->text.length) {
        struct waiting *waiting = xcalloc(1, sizeof *waiting);
        waiting->size = line->text.length;
        waiting->message.json = json_parse_in_place(line->text.data, line->text.length, &waiting->message.fault);
        if (line->too_long)
            error_set(&waiting->message.fault, ERROR_LIMIT, "the message is longer than the limit of %d MB",
                      MCP_MESSAGE_LIMIT >> 20);
        enqueue(queue, waiting);
    }
    buf_release(&line->text);
    *line = (struct input_line){0};
}

static bool read_lines(struct queue *queue, struct error *err)
{
    struct input_line line = {0};
    char bytes[65536];
    ssize_t got;
    while ((got = read(STDIN_FILENO, bytes, sizeof bytes)) > 0 || (got < 0 && errno == EINTR)) {
        for (const char *at = bytes, *end = bytes + MAX(got, 0); at < end;) {
            const char *line_end = memchr(at, '\n', (size_t)(end - at));
            add_to_line(&line, at, (size_t)((line_end ? line_end : end) - at));
            if (line_end)
                end_line(queue, &line);
            at = line_end ? line_end + 1 : end;
        }
    }
    bool ok = got == 0 || error_from_errno(err, "read", "standard input");
    end_line(queue, &line);
    return ok;
}

/* Drops the message that was answered, if any, and waits for the next. NULL after the last. */
static struct waiting *next_message(struct queue *queue, struct waiting *answered)
{
    pthread_mutex_lock(&queue->lock);
    if (answered) {
        queue->first = answered->next;
        queue->count--;
        queue->size -= answered->size;
        cJSON_Delete(answered->message.json);
        free(answered);
        pthread_cond_broadcast(&queue->changed);
    }
    while (!queue->first && !queue->closed)
        pthread_cond_wait(&queue->changed, &queue->lock);
    struct waiting *next = queue->first;
    pthread_mutex_unlock(&queue->lock);
    return next;
}

static void *answer_messages(void *context)
{
    struct queue *queue = context;
    for (struct waiting *waiting = NULL; (waiting = next_message(queue, waiting));) {
        struct buf answer = {0};
        mcp_answer(queue->server, &waiting->message, &answer);
        /* A client that no longer reads has gone, and its end of our input closes too. */
        file_write_all(STDOUT_FILENO, answer.data, answer.length);
        buf_release(&answer);
    }
    return NULL;
}

bool mcp_serve(struct mcp_server *server, struct error *err)
{
    struct queue queue = {.server = server, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    pthread_t answering = thread_start(answer_messages, &queue);
    bool ok = read_lines(&queue, err);
    pthread_mutex_lock(&queue.lock);
    queue.closed = true;
    pthread_cond_broadcast(&queue.changed);
    pthread_mutex_unlock(&queue.lock);
    pthread_join(answering, NULL);
    return ok;
}
