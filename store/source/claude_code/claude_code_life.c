/* Claude Code says its own state in sessions/PID.json. The end of the log tells what that state is about. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/life.h"
#include "store/source/kit/log_tail.h"
#include "store/util/file.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#define SLOWEST_START_MS MINUTE_MS
#define TYPED_PROMPT "\"promptSource\":\"typed\""
#define CLOCK_SLACK_MS (2 * SECOND_MS)

struct log_end {
    const char *call; /* what the oldest call without a result is about */
    bool call_is_plan, call_is_delegation;
    bool turn_is_over;
    const char *failure;
    bool is_limited;
    int64_t resets_ms, last_ms;
    const char *model;
    int64_t context_tokens;
};

static void read_failure(struct life_look *look, const cJSON *line, struct log_end *end)
{
    end->failure = look_line(look, json_text(cJSON_GetArrayItem(json_array(line, "message.content"), 0), "text"));
    end->resets_ms = json_time(line, "quotaLimits.resetsAt");
    end->is_limited = json_is(line, "error", "rate_limit") && (!end->resets_ms || end->resets_ms > look->now_ms);
}

static void read_open_calls(struct life_look *look, const cJSON *blocks, const struct map *answered,
                            struct log_end *end)
{
    const cJSON *block;
    cJSON_ArrayForEach (block, blocks) {
        if (!json_is(block, "type", "tool_use") || map_get(answered, hash_text(json_text(block, "id")), NULL))
            continue;
        struct buf scratch = {0};
        end->call_is_plan = json_is(block, "name", "ExitPlanMode");
        end->call_is_delegation = text_is_one_of(json_text(block, "name"), NAMES("Agent", "Task"));
        const char *otherwise = end->call_is_plan ? "Approve the plan?" : json_text(block, "name");
        end->call = look_line(look, text_or(claude_tool_subject(block, &scratch), otherwise));
        buf_release(&scratch);
        return;
    }
}

static void read_context(struct life_look *look, const cJSON *message, struct log_end *end)
{
    end->model = look_line(look, json_text(message, "model"));
    end->context_tokens = 0;
    for (const char *const *key = NAMES("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"); *key;
         key++)
        end->context_tokens += MIN(json_int(json_get(message, "usage"), *key, 0), INT_MAX);
}

/* Each block of a response has a line of its own, and only the last response can have open calls. A prompt after it
 * means that the user has moved on from them. */
static struct log_end read_log_end(struct life_look *look, const char *path)
{
    struct log_end end = {0};
    struct log_tail tail = log_tail_open(path);
    struct map answered = {0};
    uint64_t last_response = 0;
    bool moved_on = false;
    for (const cJSON *line; (line = log_tail_record(&tail, "\"message\""));) {
        const cJSON *message = json_object(line, "message"), *blocks = json_array(message, "content"), *block;
        bool is_reply = json_is(line, "type", "assistant"), is_last = !end.last_ms;
        if (!is_reply && !json_is(line, "type", "user"))
            continue;
        if (is_last) {
            end.last_ms = json_time(line, "timestamp");
            end.turn_is_over =
                is_reply && json_text(message, "stop_reason") && !json_is(message, "stop_reason", "tool_use");
        }
        if (!is_reply) {
            size_t known = answered.count;
            cJSON_ArrayForEach (block, blocks)
                if (json_is(block, "type", "tool_result"))
                    map_add(&answered, hash_text(json_text(block, "tool_use_id")));
            if (answered.count == known && last_response)
                break;
            moved_on |= answered.count == known && !json_true(line, "isMeta");
        } else if (json_true(line, "isApiErrorMessage")) {
            if (is_last)
                read_failure(look, line, &end);
        } else if (!json_is(message, "model", "<synthetic>")) {
            uint64_t response = hash_text(json_text(message, "id"));
            if (last_response && response != last_response)
                break;
            last_response = response;
            read_context(look, message, &end);
            if (!moved_on)
                read_open_calls(look, blocks, &answered, &end);
        }
    }
    map_release(&answered);
    log_tail_close(&tail);
    return end;
}

/* Without ".jsonl", which is also the folder of its subagents. NULL before the first prompt.
 * The project's name comes from the folder that the session began in, which is nearly always where the client is. */
static const char *find_log(struct life_look *look, const char *root, const char *folder, const char *id, bool search)
{
    struct buf project = {0};
    for (const char *at = text_or(folder, ""); *at; at++)
        if (((unsigned char)*at & 0xc0) != 0x80)
            buf_add(&project, isalnum((unsigned char)*at) ? at : "-", 1);
    const char *stem = look_format(look, "%s/projects/%s/%s", root, buf_text(&project), id);
    buf_release(&project);
    if (look_watch(look, look_format(look, "%s.jsonl", stem)))
        return stem;

    struct strings projects = {0};
    if (search)
        folder_list(look_format(look, "%s/projects", root), look->arena, &projects, NULL);
    stem = NULL;
    for (size_t i = 0; i < projects.count && !stem; i++) {
        const char *other = look_format(look, "%s/projects/%s/%s", root, projects.items[i], id);
        const char *path = look_format(look, "%s.jsonl", other);
        if (file_exists(path) && look_watch(look, path))
            stem = other;
    }
    LIST_RELEASE(projects);
    return stem;
}

/* The open call of the subagent that wrote last, which is the one that asks. */
static const char *subagent_call(struct life_look *look, const char *stem)
{
    const char *folder = look_format(look, "%s/subagents", stem), *newest = NULL;
    struct strings names = {0};
    int64_t newest_ms = 0;
    folder_list(folder, look->arena, &names, NULL);
    LIST_EACH (const char *const, name, names) {
        const char *path = look_format(look, "%s/%s", folder, *name);
        struct stat status;
        if (text_ends_with(path, ".jsonl") && stat(path, &status) == 0 && file_modified_ms(&status) >= newest_ms) {
            newest = path;
            newest_ms = file_modified_ms(&status);
        }
    }
    LIST_RELEASE(names);
    return newest && look_watch(look, newest) ? read_log_end(look, newest).call : NULL;
}

static void judge_waiting(struct life_look *look, const cJSON *file, const struct log_end *end, const char *stem,
                          struct life *life)
{
    if (json_is(file, "waitingFor", "dialog open"))
        return;
    bool is_permission = json_is(file, "waitingFor", "permission prompt") && !end->call_is_plan;
    life->state = is_permission ? LIFE_PERMISSION : LIFE_QUESTION;
    life->detail = end->call;
    if (stem && is_permission && (!end->call || end->call_is_delegation))
        life->detail = text_or(subagent_call(look, stem), end->call);
}

static const char *last_prompt(struct life_look *look, const char *stem)
{
    struct log_tail tail = log_tail_open(look_format(look, "%s.jsonl", stem));
    log_tail_hurry(&tail);
    const char *prompt = look_line(look, json_text(log_tail_record(&tail, TYPED_PROMPT), "message.content"));
    log_tail_close(&tail);
    return prompt;
}

static void judge(struct life_look *look, const cJSON *file, const char *stem, struct life *life)
{
    struct log_end end = read_log_end(look, stem ? look_format(look, "%s.jsonl", stem) : NULL);
    if (stem && !life->title)
        life->title = last_prompt(look, stem);
    life->model = end.model;
    life->context_tokens = end.context_tokens;
    life->state = LIFE_IDLE;
    /* Early versions wrote no status. */
    life->guessed = !text_is_one_of(json_text(file, "status"), NAMES("busy", "waiting", "idle", "shell"));
    if (life->guessed && end.last_ms)
        life->since_ms = end.last_ms;

    if (json_is(file, "status", "waiting")) {
        judge_waiting(look, file, &end, stem, life);
    } else if (json_is(file, "status", "busy") || (life->guessed && end.last_ms && !end.turn_is_over)) {
        life->state = LIFE_WORKING;
        life->detail = end.call;
    } else if (end.is_limited) {
        life->state = LIFE_LIMITED;
        life->until_ms = end.resets_ms;
        life->detail = end.failure;
    } else {
        life->detail = end.failure;
    }
}

/* The file outlives a kill, and the pid may have gone to another program since. */
static bool is_its_process(const cJSON *file, const struct process_facts *process)
{
    const char *mark = json_text(file, "procStart");
    int64_t ticks, our_ticks;
    if (text_to_int(mark, &ticks) && text_to_int(process->start_mark, &our_ticks))
        return ticks == our_ticks;
    if (text_equal(mark, process->start_mark))
        return true;
    int64_t delay = json_time(file, "startedAt") - process->started_ms;
    return delay > -CLOCK_SLACK_MS && delay < SLOWEST_START_MS;
}

/* A leftover file stays even when its session is resumed. A later prompt shows that it was. */
static bool was_taken_up(struct life_look *look, const cJSON *file, const char *stem)
{
    struct log_tail tail = log_tail_open(look_format(look, "%s.jsonl", stem));
    log_tail_hurry(&tail);
    int64_t prompt_ms = json_time(log_tail_record(&tail, TYPED_PROMPT), "timestamp");
    log_tail_close(&tail);
    return prompt_ms > MAX(json_time(file, "updatedAt"), json_time(file, "promptedAt")) + CLOCK_SLACK_MS;
}

static void look_at_file(struct life_look *look, const char *root, const cJSON *file)
{
    struct machine *machine = look->machine;
    const char *id = look_line(look, json_text(file, "sessionId"));
    int64_t pid = json_int(file, "pid", 0);
    if (!id || strchr(id, '/') || pid <= 0 || pid > INT_MAX)
        return;
    struct life life = {.id = id,
                        .folder = arena_strdup(look->arena, json_text(file, "cwd")),
                        .since_ms =
                            json_time(file, json_get(file, "statusUpdatedAt") ? "statusUpdatedAt" : "startedAt")};
    if (!json_is(file, "nameSource", "derived"))
        life.title = look_line(look, json_text(file, "name"));

    const char *domain = json_text(file, "pidDomain"), *ours = machine->ops->pid_namespace(machine);
    struct process_facts process;
    if (domain && ours && !text_ends_with(domain, ours)) {
        life.state = LIFE_UNSEEN;
    } else if (machine->ops->process(machine, (int)pid, &process) && is_its_process(file, &process)) {
        life.pid = (int)pid;
        bool has_begun = json_get(file, "promptedAt") || !json_is(file, "status", "idle");
        judge(look, file, find_log(look, root, life.folder, id, has_begun), &life);
    } else {
        if (!look->wants_cut_off || json_is(file, "entrypoint", "sdk-cli") || life.since_ms < look->now_ms - CUT_OFF_MS)
            return;
        const char *stem = find_log(look, root, life.folder, id, true);
        if (!stem || was_taken_up(look, file, stem))
            return;
        life.state = LIFE_CUT_OFF;
    }
    look_add(look, life);
}

/* The client rewrites the file in place, so it may be caught empty. */
static cJSON *read_state_file(const char *path)
{
    cJSON *file = NULL;
    for (int tries = 0; !file && tries < 3; tries++)
        file = json_parse_file(path, NULL);
    return file;
}

void claude_look(struct life_look *look, const char *root)
{
    const char *folder = look_format(look, "%s/sessions", root);
    struct strings names = {0};
    if (look_watch(look, folder))
        folder_list(folder, look->arena, &names, NULL);
    LIST_EACH (const char *const, name, names) {
        /* The folder also holds keys, which are never opened. */
        if (!text_equal(*name + strspn(*name, "0123456789"), ".json"))
            continue;
        const char *path = look_format(look, "%s/%s", folder, *name);
        look_watch(look, path);
        cJSON *file = read_state_file(path);
        look_at_file(look, root, file);
        cJSON_Delete(file);
    }
    LIST_RELEASE(names);
}
