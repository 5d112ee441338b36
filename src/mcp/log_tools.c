/* AgentLog's two tools, for agents that keep no log of their own. store/source/agentlog/mcp_log.c reads the entries
 * back. */
#include "src/mcp/call.h"

#include "store/git/git.h"
#include "store/journal/journal.h"
#include "store/util/path.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <limits.h>
#include <unistd.h>

struct logging {
    const char *id, *folder;
    bool named, is_new;
};

/* A version 4 UUID, like most clients' ids. */
static const char *new_id(struct arena *arena)
{
    unsigned char bytes[16];
    sqlite3_randomness(sizeof bytes, bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    struct buf id = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        buf_printf(&id, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
    return arena_take(arena, &id);
}

static const char *workspace_of(struct mcp_call *call)
{
    char ours[PATH_MAX];
    const char *base = getcwd(ours, sizeof ours), *given = mcp_argument(call, "workspace_path");
    if (!given)
        return arena_strdup(&call->arena, base);
    return arena_adopt(&call->arena, path_resolve(base, settings_expand(call->server->settings, given, &call->arena)));
}

static bool choose_session(struct mcp_call *call, struct journal *journal, struct logging *out, struct error *err)
{
    const struct mcp_server *server = call->server;
    *out = (struct logging){.id = text_or(mcp_argument(call, "trace_id"), mcp_argument(call, "session_id")),
                            .folder = workspace_of(call)};
    if (out->id) {
        return journal_has_log(journal, out->id, &out->named, err) &&
               (out->named || error_set(err, ERROR_MISSING,
                                        "no session was logged as %.100s; leave trace_id out to start one", out->id));
    }
    bool moved = mcp_argument(call, "workspace_path") && !text_equal(out->folder, server->open_log_folder);
    out->is_new = call->stateless || !server->open_log || moved;
    out->id = out->is_new ? new_id(&call->arena) : arena_strdup(&call->arena, server->open_log);
    return true;
}

/* The arguments are kept as they came, so that a later release can make more of them. */
static const char *entry_of(struct mcp_call *call, const char *tool, const struct logging *logging)
{
    struct buf entry = {0};
    json_begin_object(&entry, NULL);
    json_put_text(&entry, "tool", tool);
    json_put_time(&entry, "time", time_now());
    json_put_text(&entry, "client", call->client_name);
    if (logging->is_new && logging->folder) {
        const char *const ask_branch[] = {"symbolic-ref", "--quiet", "--short", "HEAD", NULL};
        json_put_text(&entry, "cwd", logging->folder);
        json_put_text(&entry, "branch", git_line(logging->folder, ask_branch, &call->arena));
    }
    json_put_value(&entry, "arguments", call->arguments, SIZE_MAX);
    json_end_object(&entry);
    return arena_take(&call->arena, &entry);
}

/* An agent that never passes the id back still gets one session for one task. One that does pass it means a new session
 * when it leaves it out. */
static void remember(struct mcp_server *server, const struct logging *logging, bool finished)
{
    if (finished || logging->named) {
        xreplace(&server->open_log, NULL);
    } else if (logging->is_new) {
        xreplace(&server->open_log, logging->id);
        xreplace(&server->open_log_folder, logging->folder);
    }
}

static bool log_entry(struct mcp_call *call, const char *tool, bool finishes, struct error *err)
{
    struct journal *journal = journal_open(call->server->settings, err);
    if (!journal)
        return false;
    struct logging logging;
    bool ok = choose_session(call, journal, &logging, err) &&
              journal_log(journal, logging.id, entry_of(call, tool, &logging), err);
    journal_close(journal);
    if (!ok)
        return false;
    if (!call->stateless)
        remember(call->server, &logging, finishes);
    struct buf *out = &call->text;
    json_begin_object(out, NULL);
    json_put_text(out, "trace_id", logging.id);
    json_put_text(out, "session_id", logging.id);
    json_put_text(out, "status", "ok");
    json_put_bool(out, "is_new_trace", logging.is_new);
    json_put_text(out, "message",
                  finishes ? "The task is recorded." : "Recorded. Pass this trace_id with the next call.");
    json_end_object(out);
    call->masked = true;
    return true;
}

bool mcp_log_turn(struct mcp_call *call, struct error *err)
{
    return log_entry(call, "log_turn", false, err);
}

bool mcp_log_intent(struct mcp_call *call, struct error *err)
{
    return log_entry(call, "log_intent", true, err);
}
