/* The part of JSON Schema that the catalogue uses, so that what clients are told is what is checked. */
#include "src/mcp/call.h"

#include "store/util/text.h"

#include <math.h>

static bool has_type(const cJSON *value, const char *type)
{
    if (text_equal(type, "integer"))
        return cJSON_IsNumber(value) && value->valuedouble == floor(value->valuedouble);
    if (text_equal(type, "string"))
        return cJSON_IsString(value);
    if (text_equal(type, "number"))
        return cJSON_IsNumber(value);
    if (text_equal(type, "boolean"))
        return cJSON_IsBool(value);
    if (text_equal(type, "array"))
        return cJSON_IsArray(value);
    return !text_equal(type, "object") || cJSON_IsObject(value);
}

/* `names` is an array of strings, or an object whose keys are meant. */
static bool refuse_with_names(const char *name, const char *problem, const cJSON *names, struct error *err)
{
    struct buf list = {0};
    for (const cJSON *item = names->child; item; item = item->next)
        buf_join(&list, ", ", item->string ? item->string : item->valuestring);
    error_set(err, ERROR_USAGE, "%.100s %s %s", name, problem, buf_text(&list));
    buf_release(&list);
    return false;
}

static bool check_choice(const cJSON *value, const cJSON *choices, const char *name, struct error *err)
{
    for (const cJSON *choice = choices->child; choice; choice = choice->next)
        if (cJSON_Compare(value, choice, true))
            return true;
    return refuse_with_names(name, "must be one of", choices, err);
}

static bool check_value(const cJSON *value, const cJSON *schema, const char *name, struct error *err)
{
    if (!has_type(value, json_text(schema, "type")))
        return error_set(err, ERROR_USAGE, "%s must be of type %s", name, json_text(schema, "type"));
    double least = json_number(schema, "minimum", -INFINITY), most = json_number(schema, "maximum", INFINITY);
    if (cJSON_IsNumber(value) && value->valuedouble < least)
        return error_set(err, ERROR_USAGE, "%s must be at least %.0f", name, least);
    if (cJSON_IsNumber(value) && value->valuedouble > most)
        return error_set(err, ERROR_USAGE, "%s must be at most %.0f", name, most);
    if (json_array(schema, "enum"))
        return check_choice(value, json_array(schema, "enum"), name, err);
    if (json_object(schema, "items"))
        for (const cJSON *item = value->child; item; item = item->next)
            if (!check_value(item, json_object(schema, "items"), "each item of a list", err))
                return false;
    return !json_object(schema, "properties") || mcp_check_arguments(value, schema, err);
}

/* Models send null for what they mean to leave out. */
static bool is_given(const cJSON *value)
{
    return value && !cJSON_IsNull(value);
}

bool mcp_check_arguments(const cJSON *arguments, const cJSON *schema, struct error *err)
{
    const cJSON *properties = json_object(schema, "properties"), *required = json_array(schema, "required");
    for (const cJSON *name = required ? required->child : NULL; name; name = name->next)
        if (!is_given(json_get(arguments, name->valuestring)))
            return error_set(err, ERROR_USAGE, "%s is required", name->valuestring);
    for (const cJSON *given = arguments ? arguments->child : NULL; given; given = given->next) {
        const cJSON *property = cJSON_GetObjectItemCaseSensitive(properties, given->string);
        if (!property && cJSON_IsFalse(json_get(schema, "additionalProperties")))
            return refuse_with_names(given->string, "is no parameter; there are", properties, err);
        if (property && is_given(given) && !check_value(given, property, given->string, err))
            return false;
    }
    return true;
}
