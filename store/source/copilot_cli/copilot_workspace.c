#include "store/source/copilot_cli/copilot_workspace.h"

#include "store/util/file.h"
#include "store/util/text.h"

#include <strings.h>
#include <yaml.h>

enum {
    DEEPEST_NESTING = 100
};

static const char *scalar_text(const yaml_event_t *event, struct arena *arena)
{
    static const char *const NULLS[] = {"", "~", "null", "Null", "NULL", NULL};
    if (event->type != YAML_SCALAR_EVENT)
        return NULL;
    const char *text = (const char *)event->data.scalar.value;
    bool is_null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && text_is_one_of(text, NULLS);
    return is_null ? NULL : arena_strdup(arena, text);
}

/* Puts the scalars of the top mapping in `fields`. False if the text is not YAML from some point on. */
static bool parse_top_level(yaml_parser_t *parser, cJSON *fields, struct arena *arena)
{
    const char *key = NULL;
    yaml_event_t event;
    for (int depth = 0; depth < DEEPEST_NESTING;) {
        if (!yaml_parser_parse(parser, &event))
            return false;
        yaml_event_type_t type = event.type;
        const char *text = depth == 1 ? scalar_text(&event, arena) : NULL;
        yaml_event_delete(&event);
        if (type == YAML_STREAM_END_EVENT)
            return true;
        if (depth == 1 && key && text)
            cJSON_AddStringToObject(fields, key, text);
        if (depth == 1)
            key = key ? NULL : text;
        depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    }
    return false;
}

static void take_fields(const cJSON *fields, struct history *out)
{
    struct arena *arena = &out->arena;
    const char *name = arena_strdup(arena, json_text(fields, "name"));
    const char *summary = arena_strdup(arena, json_text(fields, "summary"));
    bool user_named = strcasecmp(text_or(json_text(fields, "user_named"), ""), "true") == 0;
    out->session = (struct session){
        .cwd = arena_strdup(arena, json_text(fields, "cwd")),
        .git_root = arena_strdup(arena, json_text(fields, "git_root")),
        .repository = arena_strdup(arena, json_text(fields, "repository")),
        .branch = arena_strdup(arena, json_text(fields, "branch")),
        .host_type = arena_strdup(arena, json_text(fields, "host_type")),
        .name = user_named ? name : NULL,
        .generated_title = user_named ? NULL : text_or(name, summary),
        .summary = text_or(summary, name),
        .created_ms = json_time(fields, "created_at"),
        .updated_ms = json_time(fields, "updated_at"),
    };
}

void copilot_workspace_load(struct reading *reading, const char *path, struct history *out)
{
    struct buf bytes = {0};
    struct error cause;
    if (!file_read(path, JSON_RECORD_LIMIT, &bytes, &cause))
        reading_try_again(reading, path, &cause);
    yaml_parser_t parser;
    cJSON *fields = cJSON_CreateObject();
    if (!fields || !yaml_parser_initialize(&parser))
        out_of_memory();
    yaml_parser_set_input_string(&parser, (const unsigned char *)buf_text(&bytes), bytes.length);
    if (!parse_top_level(&parser, fields, &out->arena))
        reading_problem(reading, path, parser.error == YAML_READER_ERROR ? 0 : (int64_t)parser.problem_mark.line + 1,
                        "not valid YAML: %s", text_or(parser.problem, "nested too deeply"));
    take_fields(fields, out);
    yaml_parser_delete(&parser);
    cJSON_Delete(fields);
    buf_release(&bytes);
}
