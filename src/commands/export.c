#include "store/exchange/export.h"
#include "src/command.h"
#include "src/output/notices.h"
#include "src/output/output.h"
#include "store/exchange/mask.h"
#include "store/query/own_files.h"
#include "store/util/file.h"
#include "store/util/number.h"
#include "store/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const FORMAT_NAMES[] = {
    [EXPORT_MARKDOWN] = "md", [EXPORT_HTML] = "html", [EXPORT_JSONL] = "jsonl", NULL};

static enum export_format chosen_format(const struct invocation *invocation, const char *path)
{
    const char *name = invocation_option(invocation, "format"), *dot = path ? strrchr(path, '.') : NULL;
    int format = name_index(FORMAT_NAMES, name ? name : dot ? dot + 1 : NULL);
    return format < 0 ? EXPORT_MARKDOWN : (enum export_format)format;
}

static bool print_part(void *context, const struct buf *text)
{
    (void)context;
    print_raw(text);
    return !ferror(stdout);
}

struct output_file {
    int fd, failure;
};

static bool write_part(void *context, const struct buf *text)
{
    struct output_file *file = context;
    file->failure = file_write_all(file->fd, text->data, text->length) ? 0 : errno;
    return !file->failure;
}

static bool write_file(struct query *query, const struct session_list *sessions, struct export_job *job,
                       const char *path, struct error *err)
{
    struct output_file file = {open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), 0};
    if (file.fd < 0)
        return error_from_errno(err, "write", path);
    job->write = write_part;
    job->context = &file;
    bool ok = export_write(query, sessions, job, err);
    job->context = NULL;
    if (close(file.fd) != 0 && !file.failure)
        file.failure = errno;
    if (ok && file.failure)
        return error_set(err, ERROR_FAILED, "cannot write %s: %s", path, strerror(file.failure));
    if (ok)
        print_warning("wrote %s to %s", number_of((int64_t)sessions->count, "session").text, path);
    return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *path = invocation_option(invocation, "output");
    path = text_equal(path, "-") ? NULL : path;
    if (path && !query_check_output(invocation->query, path, err))
        return false;
    struct export_job job = {
        .format = chosen_format(invocation, path),
        .mask = mask_is_on(&invocation->settings) && !invocation_option(invocation, "no-mask"),
        .write = print_part,
    };
    invocation->filter.all |= job.format == EXPORT_JSONL; /* or what errands spent would be lost */
    struct session_list sessions = {0};
    query_hold(invocation->query);
    bool ok = export_select(invocation->query, &invocation->operands, &invocation->filter, &sessions, err) &&
              (path ? write_file(invocation->query, &sessions, &job, path, err)
                    : export_write(invocation->query, &sessions, &job, err));
    query_let_go(invocation->query);
    print_notices(&job.notices);
    if (ok && !path && !sessions.count)
        print_warning("no sessions to export");
    if (ok && job.masked)
        print_warning("masked %s; --no-mask keeps them", number_of((int64_t)job.masked, "credential").text);
    notices_release(&job.notices);
    session_list_release(&sessions);
    return ok;
}

static const struct option_info OPTIONS[] = {
    {"format", "md|html|jsonl", "Markdown, one web page, or records for import (default: by --output's name, else md)"},
    {"output", "FILE", "Write to this file, not to standard output"},
    {"all", NULL, "Include empty and unlisted sessions, as jsonl always does"},
    {"no-mask", NULL, "Leave tokens, keys and passwords in"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = "[ID…]",
    .summary = "Write sessions as Markdown, one HTML page or JSONL",
    .details = "Without an ID it writes every session that the filters let through. Subagents follow their parents.",
    .options = OPTIONS,
    .flags = READS_HISTORY | TAKES_FILTERS | TAKES_PATHS,
    .most_operands = ANY_NUMBER,
    .run = run,
};
