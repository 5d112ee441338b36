#include "store/source/kit/tools.h"

#include "store/source/kit/message.h"
#include "store/util/text.h"

#include <string.h>

const struct tool *tool_named(const struct tool *table, const char *name)
{
    while (table->name && !text_equal(table->name, name))
        table++;
    return table;
}

bool tool_next_key(const char **rest, struct buf *key)
{
    if (!*rest || !**rest)
        return false;
    size_t length = strcspn(*rest, " ");
    buf_truncate(key, 0);
    buf_add(key, *rest, length);
    *rest = text_skip_space(*rest + length);
    return true;
}

const cJSON *tool_argument(const struct tool *tool, const cJSON *arguments)
{
    struct buf key = {0};
    const cJSON *found = NULL;
    for (const char *rest = tool->subject; !found && tool_next_key(&rest, &key);) {
        const cJSON *value = json_get(arguments, buf_text(&key));
        if (cJSON_IsString(value) || cJSON_IsArray(value))
            found = value;
    }
    buf_release(&key);
    return found;
}

/* Each client has its own word for the text of an item. */
static const char *item_key(const cJSON *items)
{
    static const char *const KEYS[] = {"content", "step", "title", "description", "text"};
    for (const cJSON *item = items->child; item; item = item->next)
        for (size_t i = 0; i < COUNT_OF(KEYS); i++)
            if (json_text(item, KEYS[i]))
                return KEYS[i];
    return KEYS[0];
}

const char *tool_subject(const struct tool *tool, const cJSON *arguments, struct buf *scratch)
{
    const cJSON *value = tool_argument(tool, arguments);
    if (!cJSON_IsArray(value))
        return cJSON_GetStringValue(value);
    buf_truncate(scratch, 0);
    if (tool->kind == CALL_PLAN) {
        message_add_checklist(scratch, value, item_key(value));
        return buf_text(scratch);
    }
    for (const cJSON *item = value->child; item; item = item->next)
        buf_join(scratch, "\n", text_or(json_text(item, ""), json_text(item, "question")));
    return buf_text(scratch);
}
