#include "src/demo/demo_machine.h"

#include "store/util/file.h"
#include "store/util/json.h"
#include "store/util/path.h"

#include <fcntl.h>
#include <string.h>

enum {
    TMUX_PID = 4000,
    PID_STEP = 317
};

/* Dated at the session's start, which is when a client makes it. */
static bool write_sign(struct demo_machine *machine, const char *name, const char *text, int64_t time_ms,
                       struct error *err)
{
    const char *path = arena_adopt(&machine->arena, path_join(machine->home, name));
    struct timespec time = {.tv_sec = time_ms / SECOND_MS};
    return folder_make(arena_adopt(&machine->arena, path_folder(path)), err) &&
           file_replace(path, text, strlen(text), FILE_CACHED, err) &&
           (utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) == 0 || error_from_errno(err, "date", path));
}

static const char *claude_state(struct arena *arena, const struct log_start *start, int pid, enum life_state state,
                                int64_t since_ms)
{
    const char *status = state == LIFE_IDLE ? "idle" : "busy";
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_int(&json, "pid", pid);
    json_put_text(&json, "sessionId", start->id);
    json_put_text(&json, "cwd", start->cwd);
    json_put_int(&json, "startedAt", start->time_ms);
    json_put_text(&json, "status", life_is_waiting(state) ? "waiting" : status);
    json_put_text(&json, "waitingFor", state == LIFE_PERMISSION ? "permission prompt" : "input needed");
    json_put_int(&json, "statusUpdatedAt", since_ms);
    json_end_object(&json);
    return arena_take(arena, &json);
}

static void put_one(struct buf *out, const char *key, const char *text)
{
    json_begin_array(out, key);
    json_put_text(out, NULL, text);
    json_end_array(out);
}

bool demo_machine_add(struct demo_machine *machine, const struct log_start *start, const struct log_writer *log,
                      enum life_state state, struct error *err)
{
    static const char *const PROGRAMS[] = {[LOG_COPILOT] = "copilot", [LOG_CLAUDE] = "claude", [LOG_CODEX] = "codex"};
    struct arena *arena = &machine->arena;
    int pane = ++machine->count, pid = TMUX_PID + pane * PID_STEP;
    const char *sign = arena_printf(arena, ".codex/thread-writer-locks/%s.lock", start->id), *text = "";
    if (start->client == LOG_CLAUDE) {
        sign = arena_printf(arena, ".claude/sessions/%d.json", pid);
        text = claude_state(arena, start, pid, state, log_time(log));
    } else if (start->client == LOG_COPILOT) {
        sign = arena_printf(arena, ".copilot/session-state/%s/inuse.%d.hold", start->id, pid);
        if (!write_sign(machine, arena_printf(arena, ".copilot/logs/process-0-%d.log", pid), "", start->time_ms, err))
            return false;
    }

    struct buf *out = &machine->processes;
    json_begin_object(out, NULL);
    json_put_int(out, "pid", pid);
    json_put_int(out, "parent", TMUX_PID);
    json_put_text(out, "name", PROGRAMS[start->client]);
    json_put_text(out, "terminal", arena_printf(arena, "pts/%d", pane));
    json_put_time(out, "started", start->time_ms);
    json_put_text(out, "start_mark", "made up");
    json_put_text(out, "folder", start->cwd);
    json_put_raw(out, "variables", arena_printf(arena, "{\"TMUX_PANE\":\"%%%d\"}", pane));
    put_one(out, "open", log_path(log));
    put_one(out, "locked", sign);
    json_end_object(out);
    return write_sign(machine, sign, text, start->time_ms, err);
}

bool demo_machine_end(struct demo_machine *machine, struct error *err)
{
    const char *text = arena_printf(&machine->arena, "{\"processes\":[{\"pid\":%d,\"name\":\"tmux\"}%s%s]}", TMUX_PID,
                                    machine->count ? "," : "", buf_text(&machine->processes));
    bool ok = write_sign(machine, DEMO_MACHINE_FILE, text, 0, err);
    buf_release(&machine->processes);
    arena_release(&machine->arena);
    return ok;
}
