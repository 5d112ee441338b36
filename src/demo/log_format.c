#include "src/demo/log_format.h"

#include "store/source/kit/diff.h"
#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void add_quoted(struct log_writer *log, struct buf *out, const char *text)
{
    buf_truncate(&log->quoted, 0);
    json_put_text(&log->quoted, NULL, text);
    buf_add(out, log->quoted.data, log->quoted.length);
}

void log_json_list(struct log_writer *log, struct buf *out, const char *template, va_list args)
{
    for (;;) {
        size_t length = strcspn(template, "%"), start = out->length;
        buf_add(out, template, length);
        for (size_t i = start; i < out->length; i++)
            if (out->data[i] == '\'')
                out->data[i] = '"';
        if (!template[length])
            return;
        char kind = template[length + 1];
        template += length + 2;
        if (kind == 's')
            add_quoted(log, out, va_arg(args, const char *));
        else if (kind == 'r')
            buf_puts(out, va_arg(args, const char *));
        else if (kind == 'd')
            buf_printf(out, "%d", va_arg(args, int));
        else if (kind == 'l')
            buf_printf(out, "%" PRId64, va_arg(args, int64_t));
        else
            add_quoted(log, out, time_iso(log->time_ms).text);
    }
}

void log_json(struct log_writer *log, struct buf *out, const char *template, ...)
{
    va_list args;
    va_start(args, template);
    log_json_list(log, out, template, args);
    va_end(args);
}

static uint64_t next_random(struct log_writer *log)
{
    return log->random = hash_mix(log->random, 1);
}

struct short_text log_new_uuid(struct log_writer *log)
{
    uint64_t high = next_random(log), low = next_random(log);
    struct short_text id;
    snprintf(id.text, sizeof id.text, "%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
             (unsigned)(high >> 16 & 0xffff), (unsigned)(high & 0xfff), (unsigned)(low >> 50 | 0x8000),
             low & 0xffffffffffff);
    return id;
}

struct short_text log_new_id(struct log_writer *log, const char *prefix)
{
    uint64_t high = next_random(log), low = next_random(log);
    struct short_text id;
    snprintf(id.text, sizeof id.text, "%s%016" PRIx64 "%08x", prefix, high, (unsigned)(low >> 32));
    return id;
}

char *log_preamble(const struct log_writer *log)
{
    struct buf text = {0};
    while (text.length < log->start.preamble_bytes)
        buf_puts(&text, "This line stands in for the client's instructions to the model.\n");
    return buf_detach(&text);
}

char *log_diff(const struct log_call *call)
{
    struct buf diff = {0};
    diff_of_replacement(&diff, call->before, call->after);
    return buf_detach(&diff);
}

static int count_lines(const char *text)
{
    int count = 0;
    const char *line;
    for (size_t length; text_next_line(&text, &line, &length);)
        count++;
    return count;
}

char *log_hunk(const struct log_call *call)
{
    int before = count_lines(call->before), after = count_lines(call->after);
    char *lines = log_diff(call), *hunk = xformat("@@ -%d,%d +%d,%d @@\n%s", call->lines_above + (before > 0), before,
                                                  call->lines_above + (after > 0), after, lines);
    free(lines);
    return hunk;
}

void log_add_checklist(struct log_writer *log, struct buf *out, const char *checklist, const char *key)
{
    const char *line, *comma = "";
    buf_putc(out, '[');
    for (size_t length; text_next_line(&checklist, &line, &length); comma = ",") {
        size_t box = MIN(length, strlen("[ ] "));
        char *item = xstrndup(line + box, length - box);
        log_json(log, out, "%r{%s:%s,'status':%s}", comma, key, item,
                 text_starts_with(line, "[x]") ? "completed" : "pending");
        free(item);
    }
    buf_putc(out, ']');
}

void log_append(struct log_writer *log, const char *path, const struct buf *bytes)
{
    char *folder = path_folder(path);
    if (!log->failure.kind && folder_make(folder, &log->failure)) {
        int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
        if (fd < 0 || !file_write_all(fd, bytes->data, bytes->length))
            error_from_errno(&log->failure, "write", path);
        if (fd >= 0)
            close(fd);
    }
    free(folder);
}
