/* The plan that Claude Code keeps a step at a time, with TaskCreate and TaskUpdate. */
#include "store/source/claude_code/claude_code.h"

#include "store/source/kit/checklist.h"
#include "store/util/text.h"

#include <string.h>

/* Models write a task's number as a string or as a number. */
static char *task_id(const cJSON *holder, const char *path)
{
    if (cJSON_IsNumber(json_get(holder, path)))
        return xformat("%lld", (long long)json_int(holder, path, 0));
    return xstrdup(json_text(holder, path));
}

static bool has_steps_left(const struct reading *reading)
{
    const cJSON *step, *steps = checklist_steps(reading);
    cJSON_ArrayForEach (step, steps)
        if (!text_is_one_of(json_text(step, "status"), NAMES("completed", "deleted")))
            return true;
    return false;
}

static void create_task(struct claude_log *log, const struct call *call, const cJSON *details, const char *output)
{
    const char *number = text_after(output, "Task #");
    char *id = task_id(details, "task.id");
    if (!id && number)
        id = xstrndup(number, strcspn(number, " "));
    if (!has_steps_left(log->reading)) /* a new plan begins */
        checklist_clear(log->reading);
    checklist_put(log->reading, id, call->subject, "pending");
    free(id);
}

static void update_task(struct claude_log *log, const struct call *call)
{
    cJSON *input = json_parse(call->arguments, NULL);
    char *id = task_id(input, json_get(input, "taskId") ? "taskId" : "id");
    checklist_put(log->reading, id, json_text(input, "subject"), json_text(input, "status"));
    free(id);
    cJSON_Delete(input);
}

/* Other agents work on the same list, so the client's own account of it is the better one. */
static void take_list(struct claude_log *log, const cJSON *tasks)
{
    checklist_clear(log->reading);
    const cJSON *task;
    cJSON_ArrayForEach (task, tasks) {
        char *id = task_id(task, "id");
        checklist_put(log->reading, id, json_text(task, "subject"), json_text(task, "status"));
        free(id);
    }
}

void claude_read_task_result(struct claude_log *log, const struct call *call, const char *output)
{
    const cJSON *details = json_object(log->line, "toolUseResult");
    if (text_equal(call->name, "TaskCreate"))
        create_task(log, call, details, output);
    else if (text_equal(call->name, "TaskUpdate") && !cJSON_IsFalse(json_get(details, "success")))
        update_task(log, call);
    else if (text_equal(call->name, "TaskList") && json_array(details, "tasks"))
        take_list(log, json_array(details, "tasks"));
    else
        return;
    if (checklist_steps(log->reading) || json_array(details, "tasks"))
        checklist_record(log->reading, call->id);
}
