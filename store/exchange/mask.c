#include "store/exchange/mask.h"

#include "store/record/fields.h"
#include "store/util/text.h"

#include <string.h>

bool mask_is_on(const struct settings *settings)
{
    return config_flag(settings, "privacy", "mask", true);
}

static void add_masked(struct buf *out, const char *text, const struct secrets *secrets)
{
    size_t done = 0;
    LIST_EACH (const struct secret, secret, *secrets) {
        buf_add(out, text + done, secret->start - done);
        buf_puts(out, MASK);
        done = secret->end;
    }
    buf_puts(out, text + done);
}

size_t mask_text(struct buf *out, const char *text)
{
    struct secrets secrets = {0};
    secrets_find(text, &secrets);
    add_masked(out, text_or(text, ""), &secrets);
    size_t count = secrets.count;
    LIST_RELEASE(secrets);
    return count;
}

/* A member's value is masked as it would be after its name in a text. */
static size_t mask_tree_text(const char *name, char **text)
{
    struct secret setting;
    struct buf masked = {0};
    size_t count = 1;
    if (secrets_find_in_setting(name, *text, &setting))
        buf_printf(&masked, "%.*s" MASK, (int)setting.start, *text);
    else
        count = mask_text(&masked, *text);
    if (count)
        xreplace(text, buf_text(&masked));
    buf_release(&masked);
    return count;
}

static size_t mask_tree(cJSON *value)
{
    size_t count = mask_tree_text(NULL, &value->string);
    if (cJSON_IsString(value))
        count += mask_tree_text(value->string, &value->valuestring);
    for (cJSON *member = value->child; member; member = member->next)
        count += mask_tree(member);
    return count;
}

size_t mask_json(struct buf *out, const char *json)
{
    cJSON *value = json ? json_parse(json, NULL) : NULL;
    if (!value)
        return mask_text(out, json);
    struct buf masked = {0};
    size_t count = mask_tree(value);
    if (count)
        json_put_value(&masked, NULL, value, SIZE_MAX);
    buf_puts(out, count ? masked.data : json);
    buf_release(&masked);
    cJSON_Delete(value);
    return count;
}

static size_t mask_record(const struct field *fields, void *record, struct arena *arena)
{
    static const char *const IDS[] = {"id", "session_id", "parent_id", "forked_from", "handed_off_from", NULL};
    static const char *const JSON[] = {"arguments", "detail", NULL};
    size_t count = 0;
    struct buf masked = {0};
    for (const struct field *field = fields; field->name; field++) {
        if (field->type != FIELD_TEXT || !*field_text(field, record) || text_is_one_of(field->name, IDS))
            continue;
        const char **text = field_text(field, record);
        size_t found = text_is_one_of(field->name, JSON) ? mask_json(&masked, *text) : mask_text(&masked, *text);
        if (found)
            *text = arena_strdup(arena, masked.data);
        count += found;
        buf_truncate(&masked, 0);
    }
    buf_release(&masked);
    return count;
}

static int64_t masked_offset(int64_t offset, const struct secrets *secrets)
{
    int64_t moved = offset;
    LIST_EACH (const struct secret, secret, *secrets) {
        if (offset <= (int64_t)secret->start)
            break;
        moved -= MIN(offset, (int64_t)secret->end) - (int64_t)secret->start - (int64_t)strlen(MASK);
    }
    return moved;
}

static void move_reply_offsets(struct history *history, const struct turn *turn)
{
    struct secrets secrets = {0};
    secrets_find(turn->reply, &secrets);
    if (!secrets.count)
        return;
    int64_t length = (int64_t)strlen(turn->reply);
    LIST_EACH (struct call, call, history->calls)
        if (call->turn == turn->index)
            call->reply_offset = masked_offset(MIN(call->reply_offset, length), &secrets);
    LIST_EACH (struct thought, thought, history->thoughts)
        if (thought->turn == turn->index)
            thought->reply_offset = masked_offset(MIN(thought->reply_offset, length), &secrets);
    LIST_RELEASE(secrets);
}

size_t mask_session(struct session *session, struct arena *arena)
{
    return mask_record(SESSION_FIELDS, session, arena);
}

size_t mask_history(struct history *history)
{
    struct arena *arena = &history->arena;
    size_t count = mask_session(&history->session, arena);
    LIST_EACH (struct turn, turn, history->turns) {
        move_reply_offsets(history, turn);
        count += mask_record(TURN_FIELDS, turn, arena);
    }
    LIST_EACH (struct call, call, history->calls)
        count += mask_record(CALL_FIELDS, call, arena);
    LIST_EACH (struct thought, thought, history->thoughts)
        count += mask_record(THOUGHT_FIELDS, thought, arena);
    LIST_EACH (struct touch, touch, history->touches)
        count += mask_record(TOUCH_FIELDS, touch, arena);
    LIST_EACH (struct ref, ref, history->refs)
        count += mask_record(REF_FIELDS, ref, arena);
    LIST_EACH (struct checkpoint, checkpoint, history->checkpoints)
        count += mask_record(CHECKPOINT_FIELDS, checkpoint, arena);
    LIST_EACH (struct mark, mark, history->marks)
        count += mask_record(MARK_FIELDS, mark, arena);
    return count;
}
