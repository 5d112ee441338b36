/* The table of reports as tools and prompts: what clients are told of each, and answering one. */
#include "src/mcp/call.h"

#include "store/record/agents.h"
#include "store/util/text.h"
#include "store/util/timestamp.h"

#include <string.h>

static void put_choices(struct buf *out, const char *choices)
{
    json_begin_array(out, "enum");
    while (*choices) {
        size_t length = strcspn(choices, "|");
        json_put_bytes(out, NULL, choices, length);
        choices += length + (choices[length] == '|');
    }
    json_end_array(out);
}

/* A prompt's arguments are always text. */
static void put_type(struct buf *out, const struct parameter *parameter, bool as_text)
{
    if (!parameter->value && !as_text) {
        json_put_text(out, "type", "boolean");
    } else if ((parameter->flags & PARAMETER_COUNT) && !as_text) {
        json_put_text(out, "type", "integer");
        json_put_int(out, "minimum", 1);
        json_put_int(out, "maximum", PARAMETER_MOST_COUNT);
    } else {
        json_put_text(out, "type", "string");
    }
    if (parameter->value && strchr(parameter->value, '|'))
        put_choices(out, parameter->value);
}

static cJSON *parse_own_json(struct buf *json)
{
    cJSON *value = json_parse(json->data, NULL);
    if (!value)
        out_of_memory();
    buf_release(json);
    return value;
}

void mcp_describe_parameters(cJSON *entry, const struct parameter *parameter, bool as_text)
{
    cJSON *schema = json_object(entry, "inputSchema");
    for (; parameter && parameter->name; parameter++) {
        if (parameter->flags & PARAMETER_FOR_PERSONS)
            continue;
        char *help = agents_fill_in(text_or(parameter->agent_help, parameter->help));
        char *description = xformat("%s.", help);
        struct buf json = {0};
        json_begin_object(&json, NULL);
        put_type(&json, parameter, as_text);
        json_put_text(&json, "description", description);
        json_end_object(&json);
        free(description);
        free(help);
        cJSON_AddItemToObject(json_object(schema, "properties"), parameter->name, parse_own_json(&json));

        if (!(parameter->flags & PARAMETER_REQUIRED))
            continue;
        if (!json_array(schema, "required"))
            cJSON_AddArrayToObject(schema, "required");
        cJSON_AddItemToArray(json_array(schema, "required"), cJSON_CreateString(parameter->name));
    }
}

cJSON *mcp_describe_report(const struct report *report, bool as_prompt)
{
    struct buf json = {0};
    json_begin_object(&json, NULL);
    json_put_text(&json, "title", as_prompt ? report->prompt.title : report->tool.title);
    json_put_text(&json, "description", as_prompt ? report->prompt.description : report->tool.description);
    json_put_raw(&json, "inputSchema", "{\"type\":\"object\",\"properties\":{},\"additionalProperties\":false}");
    json_begin_object(&json, "annotations");
    json_put_bool(&json, "readOnlyHint", true);
    json_put_bool(&json, "openWorldHint", report->flags & REPORT_USES_GH);
    json_end_object(&json);
    json_end_object(&json);
    cJSON *entry = parse_own_json(&json);
    mcp_describe_parameters(entry, report->parameters, as_prompt);
    return entry;
}

/* As the command line would give it. */
static const char *value_of(struct mcp_call *call, const struct parameter *parameter)
{
    if (parameter->flags & PARAMETER_FOR_PERSONS)
        return NULL;
    if (!parameter->value) {
        bool is_on = json_true(call->arguments, parameter->name) || json_is(call->arguments, parameter->name, "true");
        return is_on ? "" : NULL;
    }
    if (!(parameter->flags & PARAMETER_COUNT))
        return mcp_argument(call, parameter->name);
    int64_t count = json_int(call->arguments, parameter->name, 0);
    return count > 0 ? arena_printf(&call->arena, "%lld", (long long)MIN(count, PARAMETER_MOST_COUNT)) : NULL;
}

bool mcp_answer_report(struct mcp_call *call, struct error *err)
{
    struct question question = {.query = call->query, .filter = call->filter, .now_ms = time_now(), .by_agent = true};
    for (const struct parameter *each = call->report->parameters; each && each->name; each++) {
        const char *value = value_of(call, each);
        if (value)
            LIST_ADD(question.arguments, (struct argument){each->name, value});
    }
    struct answer answer = {0};
    bool ok = report_ask(call->report, &question, &answer, err);
    buf_puts(&call->text, answer.text.data);
    LIST_EACH (const char *const, notice, answer.notices) {
        buf_puts(&call->text, "\nNote: ");
        text_add_line(&call->text, *notice, SIZE_MAX);
        buf_putc(&call->text, '\n');
    }
    answer_release(&answer);
    LIST_RELEASE(question.arguments);
    return ok;
}
