#include "store/record/secret_values.h"

#include "store/record/secret_shapes.h"
#include "store/record/secrets.h"

#include <strings.h>

enum {
    SHORTEST_PASSWORD = 6,
    SHORTEST_RANDOM = 16
};

static bool holds(const struct setting_value *value, const char *part)
{
    size_t length = strlen(part);
    for (size_t i = 0; i + length <= value->length; i++)
        if ((value->text[i] | ' ') == (*part | ' ') && strncasecmp(value->text + i, part, length) == 0)
            return true;
    return false;
}

static bool holds_any(const struct setting_value *value, const char *const parts[])
{
    while (*parts && !holds(value, *parts))
        parts++;
    return *parts != NULL;
}

/* Words change between letters and digits, or to a capital, once in many characters; random text does all the time. */
static bool is_jumbled(const char *text, size_t length)
{
    size_t changes = 0;
    for (size_t i = 1; i < length; i++)
        if (is_alphanumeric(text[i - 1]) && is_alphanumeric(text[i]))
            changes += is_digit(text[i - 1]) != is_digit(text[i]) || (is_lower(text[i - 1]) && is_upper(text[i]));
    return changes >= 3 && (changes * 5 >= length || count_of(text, length, is_digit) * 3 >= length);
}

static bool is_symbol(char byte)
{
    return !is_among(byte, "_-./: \\") && !(byte & 0x80);
}

static bool is_variable(const struct setting_value *value)
{
    const char *text = value->text;
    size_t name = run_length(text + 1, "_:.", value->length - 1);
    if (*text == '$')
        return is_one_of(text[1], "{(") || (name == value->length - 1 && !is_jumbled(text + 1, name));
    if (*text == '%')
        return is_one_of(text[1], "({") || name == 1 || (name == value->length - 2 && text[name + 1] == '%');
    return text_starts_with(text, "{{") || text_starts_with(text, "#{") || holds(value, "${");
}

static bool is_placeholder(const struct setting_value *value)
{
    const char *text = value->text, last = text[value->length - 1];
    bool is_bracketed = (*text == '<' && last == '>') || (*text == '{' && last == '}') || (*text == '[' && last == ']');
    bool is_path =
        text_starts_with(text, "./") || text_starts_with(text, "../") || text_starts_with(text, "~/") ||
        (*text == '/' && run_length(text, "/_-.", value->length) == value->length && !is_jumbled(text, value->length));
    return is_variable(value) || (is_bracketed && !is_jumbled(text, value->length)) || is_path || holds(value, "://") ||
           !count_of(text, value->length, is_alphanumeric) || strspn(text, "xX-") >= value->length;
}

static bool is_slash_or_dot(char byte)
{
    return byte == '/' || byte == '.';
}

/* Two in five characters of base64 are capitals. */
bool secret_value_is_path(const struct setting_value *value)
{
    const char *text = value->text;
    size_t length = value->length;
    if (value->is_cut || !memchr(text, '/', length) || count_of(text, length, is_slash_or_dot) < 2 ||
        run_length(text, "/_-.", length) < length)
        return false;
    size_t capitals = count_of(text, length, is_upper);
    return capitals * 8 < length || (capitals * 5 < length && !is_jumbled(text, length));
}

/* A call, a subscript, a generic type, or a name with members. */
static bool is_code(const struct setting_value *value)
{
    const char *text = value->text;
    size_t sigils = strspn(text, "&*!@([{"), length = sigils;
    while (length < value->length) {
        size_t step = text_starts_with(text + length, "->") || text_starts_with(text + length, "::") ||
                              text_starts_with(text + length, "?.")
                          ? 2
                          : is_among(text[length], "_.");
        if (!step)
            break;
        length += step;
    }
    if (length == sigils || is_digit(text[sigils]) || is_jumbled(text, length))
        return false;
    if (is_one_of(text[length], "([<"))
        return true;
    struct setting_value name = {text, MIN(length, value->length), VALUE_BARE, false};
    size_t digits = count_of(text, value->length, is_digit);
    bool is_whole = length >= value->length || is_one_of(text[length], ",;)]}!?|");
    return is_whole && (!digits || (digits == 1 && holds_any(&name, NAMES(".", "->", "::", "_", "Array"))));
}

static bool is_password(const struct setting_value *value)
{
    static const char *const STAND_INS[] = {"pass",      "pwd",      "string",   "required", "optional",
                                            "hidden",    "redacted", "example",  "changeme", "your",
                                            "undefined", "default",  "disabled", NULL};
    const char *text = value->text;
    size_t length = value->length;
    if (length < SHORTEST_PASSWORD)
        return false;
    if (has_letters_and_digits(text, length) || count_of(text, length, is_symbol))
        return true;
    return value->form != VALUE_BARE && count_of(text, length, is_alphanumeric) * 2 > length &&
           !holds_any(value, STAND_INS);
}

/* A message about a password has spaces too, so a phrase needs a word that no sentence has. */
static bool has_odd_word(const struct setting_value *value)
{
    for (size_t at = 0; at < value->length; at++) {
        size_t length = MIN(strcspn(value->text + at, " "), value->length - at);
        if (length >= SHORTEST_PASSWORD && has_letters_and_digits(value->text + at, length))
            return true;
        at += length;
    }
    return false;
}

bool secret_value_fits(enum name_kind kind, const struct setting_value *value)
{
    const char *text = value->text;
    size_t length = value->length;
    if (kind == NAME_PLAIN || !length)
        return false;
    /* Masking that knew less punctuation may have left the rest of it. */
    if (holds(value, "[masked"))
        return kind != NAME_HINT && length > strlen(MASK) && text_starts_with(text, MASK) &&
               !memchr(text, ' ', length) && count_of(text + strlen(MASK), length - strlen(MASK), is_alphanumeric);
    if (is_placeholder(value))
        return false;
    if (memchr(text, ' ', length))
        return kind == NAME_PASSWORD && has_odd_word(value);
    if (value->is_cut && kind != NAME_HINT)
        return true;
    if (value->form == VALUE_BARE && is_code(value))
        return false;
    bool is_random = length >= SHORTEST_RANDOM && is_jumbled(text, length);
    if (kind == NAME_HINT)
        return is_random && run_length(text, length < 2 * SHORTEST_RANDOM ? "_-+/=%~" : "_-+/=%~.", length) == length;
    if (kind == NAME_PASSWORD)
        return is_random || is_password(value);
    return is_random || (length >= SHORTEST_SETTING && has_letters_and_digits(text, length));
}
