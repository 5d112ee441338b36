/* Tool calls: from their start, through the files that they touch, to their result. */
#include "store/source/kit/recorder_state.h"

#include "store/record/fields.h"
#include "store/source/kit/commit_files.h"
#include "store/source/kit/diff.h"
#include "store/source/kit/message.h"
#include "store/source/kit/recorder_gaps.h"
#include "store/source/kit/refs.h"
#include "store/source/kit/shell_changes.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

/* What the index keeps of a call, in bytes. */
enum {
    LONGEST_SUBJECT = 4096,
    LONGEST_ARGUMENT = 300,
    LONGEST_ARGUMENTS = 4096,
    FAILURE_HEAD = 600,
    FAILURE_TAIL = 600
};

static struct open_call *find_open(struct recorder *recorder, const char *id)
{
    uint64_t hash = hash_text(id);
    for (size_t i = recorder->open_calls.count; i-- > 0;)
        if (recorder->open_calls.items[i].id_hash == hash)
            return &recorder->open_calls.items[i];
    return NULL;
}

const struct call *recorder_open_call(struct recorder *recorder, const char *id)
{
    const struct open_call *open = find_open(recorder, id);
    return open ? &open->call : NULL;
}

void recorder_drop_open_call(struct recorder *recorder, size_t index)
{
    struct open_call *open = &recorder->open_calls.items[index];
    LIST_RELEASE(open->touches);
    arena_release(&open->arena);
    memmove(open, open + 1, (--recorder->open_calls.count - index) * sizeof *open);
}

static void store_call(struct recorder *recorder, struct open_call *open)
{
    struct call call = open->call;
    fields_copy_text(CALL_FIELDS, &call, &recorder->batch.arena);
    LIST_ADD(recorder->batch.calls, call);
    open->stored = true;
}

void recorder_store_open_calls(struct recorder *recorder)
{
    LIST_EACH (struct open_call, open, recorder->open_calls)
        if (!open->stored)
            store_call(recorder, open);
}

/* They stay open, since some clients write the result after the interruption. */
void recorder_interrupt_open_calls(struct recorder *recorder)
{
    LIST_EACH (struct open_call, open, recorder->open_calls)
        if (open->call.turn == recorder_current_turn(recorder) && !open->call.agent) {
            open->call.status = CALL_INTERRUPTED;
            open->stored = false;
        }
}

static void give_up_on(struct recorder *recorder, struct open_call *open)
{
    if (!open->stored)
        store_call(recorder, open);
    recorder_drop_open_call(recorder, (size_t)(open - recorder->open_calls.items));
}

static const char *cut_text(struct arena *arena, const char *text, size_t longest)
{
    if (!text || strnlen(text, longest) < longest)
        return arena_strdup(arena, text);
    return arena_printf(arena, "%.*s" ELLIPSIS, (int)text_floor(text, longest - 1), text);
}

static const char *arguments_json(const struct recorder *recorder, const struct call_start *start, struct arena *arena)
{
    if (!start->arguments && !start->arguments_text)
        return NULL;
    bool whole = recorder->detail == DETAIL_WHOLE;
    cJSON *parsed = start->arguments ? NULL : json_parse(start->arguments_text, NULL);
    struct buf json = {0};
    if (start->arguments || parsed)
        json_put_value(&json, NULL, parsed ? parsed : start->arguments, whole ? SIZE_MAX : LONGEST_ARGUMENT);
    else
        json_put_text(&json, NULL, cut_text(arena, start->arguments_text, whole ? SIZE_MAX : LONGEST_ARGUMENT));
    cJSON_Delete(parsed);
    if (!whole && json.length > LONGEST_ARGUMENTS) {
        const char *start_of_it = cut_text(arena, json.data, LONGEST_ARGUMENT);
        buf_truncate(&json, 0);
        json_put_text(&json, NULL, start_of_it);
    }
    return arena_take(arena, &json);
}

void recorder_call(struct recorder *recorder, const struct call_start *start)
{
    struct open_call *same = find_open(recorder, start->id);
    if (same && start->id && same->call.turn == recorder_current_turn(recorder))
        return;
    if (same) /* some models number their calls afresh in each turn */
        give_up_on(recorder, same);
    else if (recorder->open_calls.count == MOST_OPEN_CALLS)
        give_up_on(recorder, recorder->open_calls.items);
    if (recorder->next_call == RECORD_NUMBER_LIMIT)
        return;
    recorder_offer_batch(recorder);
    struct open_call open = {.id_hash = hash_text(start->id)};
    open.call = (struct call){
        .number = recorder->next_call++,
        .turn = recorder_current_turn(recorder),
        .time_ms = start->time_ms,
        .kind = (int)start->kind,
        .by_user = start->by_user,
        .reply_offset = recorder->reply_length,
        .offset = recorder->offset,
        .end_offset = recorder->offset,
    };
    open.call.id = arena_strdup(&open.arena, start->id);
    open.call.name = arena_strdup(&open.arena, start->name);
    open.call.agent = arena_strdup(&open.arena, start->agent);
    open.call.subject =
        cut_text(&open.arena, start->subject, recorder->detail == DETAIL_WHOLE ? SIZE_MAX : LONGEST_SUBJECT);
    open.call.arguments = arguments_json(recorder, start, &open.arena);
    recorder_visit(recorder, start->folder);
    if (start->kind == CALL_SHELL && shell_may_change_files(start->subject)) {
        const char *cwd = text_or(recorder->session.last_cwd, recorder->session.cwd);
        open.command = arena_strdup(&open.arena, start->subject);
        open.folder = text_is_blank(start->folder) ? arena_strdup(&open.arena, cwd)
                                                   : arena_adopt(&open.arena, path_resolve(cwd, start->folder));
    }
    LIST_ADD(recorder->open_calls, open);
    if (start->kind == CALL_SHELL && start->subject && strnlen(start->subject, LONGEST_SUBJECT) == LONGEST_SUBJECT)
        recorder_offer_bulk(recorder, &open.call, BULK_CODE, start->subject);
    if (!start->agent && !start->by_user)
        recorder_outcome(recorder, start->time_ms, TURN_OPEN, NULL);
    recorder_note_activity(recorder, start->time_ms);
}

void recorder_call_answer(struct recorder *recorder, const char *id, const char *words)
{
    struct open_call *open = find_open(recorder, id);
    if (!open || text_is_blank(words))
        return;
    struct buf answer = {0};
    buf_puts(&answer, open->call.answer);
    buf_puts(&answer, answer.length ? "\n" : "");
    message_add_trimmed(&answer, words, strlen(words));
    open->call.answer = arena_take(&open->arena, &answer);
    open->stored = false;
}

void recorder_call_shows_plan(struct recorder *recorder, const char *id, const char *checklist)
{
    struct open_call *open = find_open(recorder, id);
    if (!open)
        return;
    open->call.kind = CALL_PLAN;
    open->call.subject =
        cut_text(&open->arena, checklist, recorder->detail == DETAIL_WHOLE ? SIZE_MAX : LONGEST_SUBJECT);
    open->stored = false;
}

static void add_open_touch(struct recorder *recorder, struct open_call *open, const char *path, enum touch_kind kind,
                           const char *diff)
{
    if (text_is_blank(path))
        return;
    path = arena_adopt(&open->arena, path_resolve(recorder->session.cwd, path));
    diff = recorder->detail >= DETAIL_EDITS ? text_or(diff, NULL) : NULL;
    LIST_EACH (struct touch, touch, open->touches)
        if (text_equal(touch->path, path) && (touch->kind == TOUCH_READ) == (kind == TOUCH_READ)) {
            /* That is how a patch writes a file anew. */
            if (touch->kind == TOUCH_DELETE && kind == TOUCH_CREATE) {
                touch->kind = TOUCH_CREATE;
                touch->diff = NULL;
            }
            if (diff)
                touch->diff = arena_printf(&open->arena, "%s%s%s", text_or(touch->diff, ""),
                                           touch->diff && !text_starts_with(diff, "@@") ? "@@\n" : "", diff);
            return;
        }
    LIST_ADD(open->touches, (struct touch){open->call.turn, open->call.number, open->call.time_ms, path,
                                           open->call.name, (int)kind, arena_strdup(&open->arena, diff), false});
}

void recorder_call_touches(struct recorder *recorder, const char *id, const char *path, enum touch_kind kind,
                           const char *diff)
{
    struct open_call *open = find_open(recorder, id);
    if (!open)
        return;
    recorder_offer_bulk(recorder, &open->call, BULK_CODE, diff);
    add_open_touch(recorder, open, path, kind, diff);
}

void recorder_call_edits(struct recorder *recorder, const char *id, const char *path, const char *before,
                         const char *after)
{
    struct open_call *open = find_open(recorder, id);
    if (!open)
        return;
    recorder_offer_bulk(recorder, &open->call, BULK_CODE, after);
    struct buf diff = {0};
    if (recorder->detail >= DETAIL_EDITS)
        diff_of_replacement(&diff, before, after);
    add_open_touch(recorder, open, path, before ? TOUCH_EDIT : TOUCH_CREATE, diff.data);
    buf_release(&diff);
}

void recorder_call_corrects_diff(struct recorder *recorder, const char *id, const char *path, const char *diff)
{
    struct open_call *open = find_open(recorder, id);
    if (!open || !text_or(diff, NULL) || (!path && open->touches.count != 1))
        return;
    recorder_offer_bulk(recorder, &open->call, BULK_CODE, diff);
    if (recorder->detail < DETAIL_EDITS)
        return;
    const char *resolved = path ? arena_adopt(&open->arena, path_resolve(recorder->session.cwd, path)) : NULL;
    LIST_EACH (struct touch, touch, open->touches)
        if (!resolved || text_equal(touch->path, resolved))
            touch->diff = arena_strdup(&open->arena, diff);
}

static const char *kept_output(const struct recorder *recorder, struct open_call *open, const char *output)
{
    size_t size = (size_t)open->call.output_size;
    if (recorder->detail != DETAIL_WHOLE && open->call.status == CALL_OK)
        return NULL;
    if (recorder->detail == DETAIL_WHOLE || size <= FAILURE_HEAD + FAILURE_TAIL)
        return output;
    return arena_printf(&open->arena, "%.*s\n" ELLIPSIS "\n%s", (int)text_floor(output, FAILURE_HEAD), output,
                        output + text_floor(output, size - FAILURE_TAIL));
}

static bool is_told_change(const struct open_call *open, const char *path)
{
    LIST_EACH (const struct touch, touch, open->touches)
        if (touch->kind != TOUCH_READ && text_equal(touch->path, path))
            return true;
    return false;
}

/* What the command's text says that it changed, and then the commits that it made. */
static void infer_changes(struct recorder *recorder, const struct open_call *open, const char *output)
{
    const struct call *call = &open->call;
    if (!open->command || !(call->status == CALL_OK || (call->status == CALL_FAILED && call->exit_code)))
        return;
    struct history *batch = &recorder->batch;
    struct shell_changes changes =
        shell_changes_of(open->command, open->folder, call->status == CALL_OK ? NULL : text_or(output, ""));
    struct touch touch = {.turn = call->turn, .call = call->number, .time_ms = call->time_ms, .inferred = true};
    LIST_EACH (const struct shell_change, change, changes.files) {
        if (is_told_change(open, change->path))
            continue;
        struct buf diff = {0};
        if (change->content && recorder->detail >= DETAIL_EDITS)
            diff_of_replacement(&diff, NULL, change->content);
        touch.path = arena_strdup(&batch->arena, change->path);
        touch.tool = arena_strdup(&batch->arena, call->name);
        touch.kind = (int)change->kind;
        touch.diff = diff.data ? arena_take(&batch->arena, &diff) : NULL;
        recorder_add_touch(recorder, &touch);
    }
    touch.kind = TOUCH_OF_COMMIT;
    touch.diff = NULL;
    const char *git_folder = text_or(changes.git_folder, open->folder);
    struct history made = {0};
    struct call whole = *call;
    whole.subject = open->command;
    if (git_folder && strstr(open->command, "git "))
        refs_from_call(&made, &whole, output, &(int64_t){0});
    LIST_EACH (const struct ref, ref, made.refs)
        if (ref->type == REF_COMMIT && ref->made) {
            touch.path = arena_strdup(&batch->arena, ref->value);
            touch.tool = arena_strdup(&batch->arena, git_folder);
            LIST_ADD(batch->touches, touch);
        }
    history_release(&made);
    shell_changes_release(&changes);
}

static void store_touches(struct recorder *recorder, const struct open_call *open)
{
    for (size_t i = 0; i < open->touches.count; i++) {
        struct touch touch = open->touches.items[i];
        fields_copy_text(TOUCH_FIELDS, &touch, &recorder->batch.arena);
        recorder_add_touch(recorder, &touch);
    }
}

void recorder_result_is_unlogged(struct recorder *recorder, const char *id)
{
    struct open_call *open = find_open(recorder, id);
    if (!open)
        return;
    store_touches(recorder, open);
    /* A command's changes are a guess in any case, and are marked so. */
    open->call.status = CALL_OK;
    infer_changes(recorder, open, NULL);
    open->call.status = CALL_PENDING;
    give_up_on(recorder, open);
}

void recorder_result(struct recorder *recorder, const struct call_result *result)
{
    struct open_call *open = find_open(recorder, result->id);
    if (!open)
        return;
    struct call *call = &open->call;
    bool failed = result->status == CALL_OK && result->exit_code;
    call->status = failed ? CALL_FAILED : (int)result->status;
    call->exit_code = result->exit_code;
    call->end_ms = result->time_ms;
    call->end_offset = recorder->offset;
    call->output_size = result->output ? (int64_t)strlen(result->output) : 0;
    call->output = result->output ? kept_output(recorder, open, result->output) : NULL;
    recorder_offer_bulk(recorder, call, BULK_OUTPUT, result->output);
    refs_from_call(&recorder->batch, call, result->output, &recorder->branch_pr);
    if (call->status == CALL_OK)
        store_touches(recorder, open);
    infer_changes(recorder, open, result->output);
    open->stored = false;
    give_up_on(recorder, open);
    recorder_note_activity(recorder, result->time_ms);
}
