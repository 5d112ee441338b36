/* Rows on standard output, and a session's columns. */
#include "src/output/output.h"

static void print_bytes(const char *bytes, size_t length)
{
    print_raw(&(struct buf){.data = (char *)bytes, .length = length});
}

struct rows rows_begin(enum output_format format)
{
    return (struct rows){.format = format, .write = print_bytes};
}

void row_session_columns(struct rows *rows, const struct session *session)
{
    row_text(rows, "id", session->id);
    row_text(rows, "cwd", session->cwd);
    row_text(rows, "repository", session->repository);
    row_text(rows, "branch", session->branch);
    row_text(rows, "host_type", session->host_type);
    row_text(rows, "summary", session->summary);
    row_text(rows, "agent_name", session->agent_name);
    row_text(rows, "agent_description", session->agent_description);
    row_time(rows, "created_at", session->created_ms);
    row_time(rows, "updated_at", session->updated_ms);
    row_text(rows, "title", session->title);
    row_text(rows, "source", session->source);
    row_text(rows, "provider", session->provider);
    row_text(rows, "device", session->device);
    row_text(rows, "parent_id", session->parent_id);
    row_text(rows, "forked_from", session->forked_from);
    row_int(rows, "archived", session->archived);
    row_int(rows, "starred", session->starred);
    row_int(rows, "turns", session->turn_count);
}

void rows_name_session_columns(struct rows *rows, const char *const more[])
{
    row_session_columns(rows, &(struct session){0});
    for (; more && *more; more++)
        row_text(rows, *more, NULL);
    buf_truncate(&rows->row, 0);
    rows->fields = 0;
}
