/* A session runs while a process holds its inuse.PID.hold, or has it on screen by the process's own log: a resumed one
 * has no lock until its first prompt. The end of events.jsonl tells the state. */
#include "store/source/copilot_cli/copilot_life.h"

#include "store/source/kit/copilot/copilot_tools.h"
#include "store/source/kit/log_tail.h"
#include "store/util/file.h"
#include "store/util/map.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <string.h>

#define FOREGROUND "egistering foreground session: "
#define CLOCK_SLACK_MS MINUTE_MS

enum {
    FEW_LOGS = 100
};

/* What the events say, read from the newest. */
struct events_end {
    struct life_look *look;
    struct life *life;
    struct map closed; /* calls and requests that have ended */
    bool is_judged;
    bool after_model_call; /* a turn_end was passed; the message before it tells whether work went on */
    bool has_since, has_shut_down;
    int64_t last_ms;
};

static void settle(struct events_end *end, enum life_state state, const char *detail, int64_t since_ms)
{
    end->life->state = state;
    end->life->detail = look_line(end->look, detail);
    end->life->since_ms = since_ms;
    end->is_judged = end->has_since = true;
}

static const char *subject_of_request(const cJSON *request)
{
    for (const char *const *key = NAMES("fullCommandText", "fileName", "path", "url", "toolName", "intention"); *key;
         key++)
        if (!text_is_blank(json_text(request, *key)))
            return json_text(request, *key);
    return NULL;
}

static void read_open_call(struct events_end *end, const cJSON *data, int64_t time_ms)
{
    struct buf subject = {0};
    const char *name = json_text(data, "toolName");
    enum call_kind kind = copilot_add_call_subject(&subject, name, json_get(data, "arguments"));
    if (kind == CALL_ASK)
        settle(end, LIFE_QUESTION, subject.data, time_ms);
    else if (!end->life->detail)
        end->life->detail = look_line(end->look, text_or(subject.data, name));
    buf_release(&subject);
}

/* The main agent's own events bound its turn. A subagent's come between them, and may ask for permission too. */
static void read_turn_event(struct events_end *end, const char *type, const cJSON *data, int64_t time_ms)
{
    if (text_is_one_of(type, NAMES("session.start", "session.resume", "session.shutdown", "abort"))) {
        end->has_shut_down = text_equal(type, "session.shutdown");
        settle(end, LIFE_IDLE, NULL, time_ms);
    } else if (text_equal(type, "session.error")) {
        bool is_limit = text_is_one_of(json_text(data, "errorType"), NAMES("rate_limit", "quota"));
        settle(end, is_limit ? LIFE_LIMITED : LIFE_IDLE, json_text(data, "message"), time_ms);
    } else if (text_equal(type, "assistant.turn_end")) {
        end->after_model_call = true;
    } else if (text_equal(type, "session.task_complete") ||
               (text_equal(type, "assistant.message") && end->after_model_call &&
                !cJSON_GetArraySize(json_array(data, "toolRequests")))) {
        settle(end, LIFE_IDLE, NULL, time_ms);
    } else if (text_is_one_of(type, NAMES("user.message", "assistant.turn_start"))) {
        end->life->state = LIFE_WORKING;
        end->is_judged = true;
    }
}

static void read_event(struct events_end *end, const cJSON *event)
{
    const char *type = json_text(event, "type");
    const cJSON *data = json_object(event, "data");
    int64_t time_ms = json_time(event, "timestamp");
    uint64_t key = hash_text(text_or(json_text(data, "requestId"), json_text(data, "toolCallId")));
    bool is_open = !map_get(&end->closed, key, NULL);
    if (text_is_one_of(type, NAMES("permission.completed", "tool.execution_complete")))
        map_add(&end->closed, key);
    else if (text_equal(type, "permission.requested") && is_open)
        settle(end, LIFE_PERMISSION, subject_of_request(json_object(data, "permissionRequest")), time_ms);
    else if (text_equal(type, "tool.execution_start") && is_open)
        read_open_call(end, data, time_ms);
    else if (!json_text(event, "agentId"))
        read_turn_event(end, type, data, time_ms);
}

static void read_background(struct events_end *end, const cJSON *event)
{
    struct life *life = end->life;
    const cJSON *usage = json_object(event, "data.usage");
    if (json_text(event, "agentId"))
        return;
    if (json_is(event, "type", "session.usage_record") && !life->context_tokens &&
        text_equal(text_or(json_text(usage, "interactionType"), "conversation-agent"), "conversation-agent")) {
        life->model = look_line(end->look, json_text(usage, "model"));
        life->context_tokens = json_int(usage, "inputTokens", 0);
        life->context_window = json_int(usage, "maxPromptTokens", 0);
    } else if (json_is(event, "type", "user.message") && !life->title) {
        life->title = look_line(end->look, json_text(event, "data.content"));
        if (!end->has_since)
            life->since_ms = json_time(event, "timestamp");
    }
}

static struct events_end read_events(struct life_look *look, const char *root, struct life *life)
{
    const char *path = look_format(look, "%s/session-state/%s/events.jsonl", root, life->id);
    look_watch(look, path);
    struct events_end end = {.look = look, .life = life};
    struct log_tail tail = log_tail_open(path);
    life->state = LIFE_IDLE;
    const cJSON *event;
    while (!end.is_judged && (event = log_tail_record(&tail, NULL))) {
        end.last_ms = MAX(end.last_ms, json_time(event, "timestamp"));
        read_event(&end, event);
        read_background(&end, event);
    }
    log_tail_hurry(&tail);
    while (!(life->context_tokens && life->title) &&
           (event = log_tail_record(&tail, life->context_tokens ? "\"user.message\"" : NULL)))
        read_background(&end, event);
    log_tail_close(&tail);
    map_release(&end.closed);
    return end;
}

/* Backing off shows only in the process's log, as does the length of a wait. */
static void read_wait(struct life_look *look, const char *process_log, int64_t last_event_ms, struct life *life)
{
    struct log_tail tail = log_tail_open(process_log);
    log_tail_hurry(&tail);
    char *line = log_tail_line(&tail, "Model provider request failed {");
    cJSON *failure = line ? json_parse(strchr(line, '{'), NULL) : NULL;
    if (failure && json_int(failure, "http_status", 0) == 429 && json_get(failure, "retry_after_ms")) {
        line[strcspn(line, " ")] = '\0';
        int64_t failed_ms = time_parse(line);
        int64_t until_ms = failed_ms + MIN(json_int(failure, "retry_after_ms", 0), INT_MAX);
        if (life->state == LIFE_LIMITED && failed_ms > life->since_ms - CLOCK_SLACK_MS) {
            life->state = until_ms > look->now_ms ? LIFE_LIMITED : LIFE_IDLE;
        } else if (life->state == LIFE_WORKING && failed_ms > last_event_ms && until_ms > look->now_ms) {
            life->state = LIFE_LIMITED;
            life->since_ms = failed_ms;
            life->detail = "Too many requests; it will try again";
        }
        life->until_ms = life->state == LIFE_LIMITED ? until_ms : 0;
    }
    cJSON_Delete(failure);
    log_tail_close(&tail);
}

static bool is_id(const char *text)
{
    return text && *text && !strchr(text, '/') && text_is_valid(text, strlen(text));
}

static const char *session_on_screen(struct life_look *look, const char *process_log)
{
    struct log_tail tail = log_tail_open(process_log);
    const char *line = log_tail_line(&tail, FOREGROUND), *id = NULL;
    if (line && !strstr(line, "Unr" FOREGROUND))
        id = look_line(look, strstr(line, FOREGROUND) + strlen(FOREGROUND));
    log_tail_close(&tail);
    return is_id(id) ? id : NULL;
}

static void look_at_process(struct life_look *look, const char *root, const struct process_facts *process)
{
    struct machine *machine = look->machine;
    struct strings open = {0}, locked = {0}, ids = {0};
    machine->ops->open_files(machine, process->pid, root, &open, &locked);
    const char *process_log = NULL;
    LIST_EACH (const char *const, path, open)
        if (text_starts_with(path_below(root, *path), "logs/process-") && look_watch(look, *path))
            process_log = *path;
    LIST_EACH (const char *const, path, locked) {
        const char *rest = text_after(path_below(root, *path), "session-state/");
        if (rest && text_starts_with(path_name(rest), "inuse."))
            LIST_ADD(ids, arena_strndup(look->arena, rest, strcspn(rest, "/")));
    }
    const char *on_screen = session_on_screen(look, process_log);
    if (on_screen && !strings_contain(&ids, on_screen))
        LIST_ADD(ids, on_screen);

    LIST_EACH (const char *const, id, ids) {
        struct life life = {.id = *id, .pid = process->pid};
        life.folder = arena_strdup(look->arena, machine->ops->folder(machine, process->pid));
        struct events_end end = read_events(look, root, &life);
        /* What an earlier process left open is not going on now. */
        if (end.last_ms < process->started_ms - CLOCK_SLACK_MS) {
            life.state = LIFE_IDLE;
            life.detail = NULL;
        }
        if (life.state == LIFE_IDLE)
            life.since_ms = MAX(life.since_ms, process->started_ms);
        if (life.state == LIFE_WORKING || life.state == LIFE_LIMITED)
            read_wait(look, process_log, end.last_ms, &life);
        if (is_id(*id))
            look_add(look, life);
    }
    LIST_RELEASE(open);
    LIST_RELEASE(locked);
    LIST_RELEASE(ids);
}

/* The last number in the name, or 0. */
static int pid_in_name(const char *name)
{
    const char *digits = strrchr(name, '.');
    while (digits && digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    long pid = digits ? strtol(digits, NULL, 10) : 0;
    return pid > 0 && pid <= INT_MAX ? (int)pid : 0;
}

static void look_at_pid(struct life_look *look, const char *root, int pid, struct map *seen)
{
    struct process_facts process;
    if (pid && map_add(seen, (uint64_t)pid) && look->machine->ops->process(look->machine, pid, &process))
        look_at_process(look, root, &process);
}

/* Every run leaves a process-MS-PID.log. Past the first few, one list of the processes is cheaper than asking for each
 * pid, and it tells a pid that has gone to a later process. */
static void look_at_logs(struct life_look *look, const char *root, struct map *seen)
{
    const char *path = look_format(look, "%s/logs", root);
    DIR *folder = look_watch(look, path) ? opendir(path) : NULL;
    struct process_table processes = {0};
    struct map start_by_pid = {0};
    size_t count = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const char *made = text_after(entry->d_name, "process-");
        if (!made)
            continue;
        if (++count == FEW_LOGS) {
            look->machine->ops->processes(look->machine, &processes);
            LIST_EACH (const struct process_facts, process, processes)
                map_put(&start_by_pid, (uint64_t)process->pid, process->started_ms);
        }
        int pid = pid_in_name(made);
        int64_t started_ms;
        if (count < FEW_LOGS ||
            (map_get(&start_by_pid, (uint64_t)pid, &started_ms) && started_ms - DAY_MS < strtoll(made, NULL, 10)))
            look_at_pid(look, root, pid, seen);
    }
    if (folder)
        closedir(folder);
    map_release(&start_by_pid);
    LIST_RELEASE(processes);
}

static void look_at_holders(struct life_look *look, const char *root, const char *id, struct map *seen)
{
    const char *folder = look_format(look, "%s/session-state/%s", root, id);
    struct strings names = {0};
    if (look_watch(look, folder))
        folder_list(folder, look->arena, &names, NULL);
    LIST_EACH (const char *const, name, names)
        if (text_starts_with(*name, "inuse."))
            look_at_pid(look, root, pid_in_name(*name), seen);
    LIST_RELEASE(names);
}

static void look_for_cut_off(struct life_look *look, const char *root, const char *id)
{
    struct life life = {.id = arena_strdup(look->arena, id)};
    struct events_end end = read_events(look, root, &life);
    if (!end.has_shut_down && end.last_ms > look->now_ms - CUT_OFF_MS)
        look_add(look, (struct life){.id = life.id, .state = LIFE_CUT_OFF, .since_ms = end.last_ms});
}

/* Listing session-state/ would take as long as the history is. The processes are found by their logs' names, and those
 * that log elsewhere by the client's list of open sessions, which also outlives a kill. */
void copilot_look(struct life_look *look, const char *root)
{
    struct map seen = {0};
    look_at_logs(look, root, &seen);

    const char *path = look_format(look, "%s/open-sessions-state.json", root);
    cJSON *list = look_watch(look, path) ? json_parse_file(path, NULL) : NULL;
    const cJSON *entry, *entries = json_object(list, "");
    cJSON_ArrayForEach (entry, entries) {
        if (!is_id(entry->string) || json_time(entry, "refreshedAt") < look->now_ms - CUT_OFF_MS)
            continue;
        look_at_holders(look, root, entry->string, &seen);
        if (look->wants_cut_off)
            look_for_cut_off(look, root, entry->string);
    }
    cJSON_Delete(list);
    map_release(&seen);
}
