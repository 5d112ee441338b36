/* Parses a log's record into cJSON's nodes. cJSON's own parser takes strings a byte at a time and twice, builds all
 * that it meets, and writes to a global from every thread; it was a third of a reader's work. */
#include "store/util/json.h"
#include "store/util/lanes.h"
#include "store/util/text.h"

#include <limits.h>
#include <utf8proc.h>

enum {
    NODES_AT_ONCE = 32,
    LONGEST_NUMBER = 63,
    EXACT_DIGITS = 15,
    MOST_UNREAD_PATHS = 32
};

struct json_parser {
    const char *at, *end;
    char *strings; /* where the next one goes. Decoded and ended, none is longer than it was with its quotes */
    struct arena *arena;
    cJSON *spare_nodes;
    int spare_count;
    int depth;
    const char *const *unread;
};

/* Where a value lies, as far as `unread` cares. */
struct json_place {
    uint32_t paths; /* a bit for each that leads into it */
    size_t matched; /* bytes of those, up to here */
    bool is_unread;
};

static char peek(struct json_parser *parser)
{
    while (parser->at < parser->end && (unsigned char)*parser->at <= ' ')
        parser->at++;
    return parser->at < parser->end ? *parser->at : '\0';
}

static bool take(struct json_parser *parser, char wanted)
{
    if (peek(parser) != wanted)
        return false;
    parser->at++;
    return true;
}

/* JavaScript cuts strings inside a surrogate pair. Such a half becomes U+FFFD, as does NUL. */
static int32_t take_escaped_character(struct json_parser *parser)
{
    int32_t unit = json_escaped_unit(parser->at, parser->end);
    parser->at += 6;
    int32_t low = (unit & ~0x3ff) == 0xd800 ? json_escaped_unit(parser->at, parser->end) : -1;
    if ((low & ~0x3ff) == 0xdc00) {
        parser->at += 6;
        return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
    }
    return unit == 0 || (unit & 0xf800) == 0xd800 ? 0xfffd : unit;
}

/* From after the opening quote. It copies whole lanes, and then steps back to the first quote or backslash in them. */
static char *parse_string(struct json_parser *parser)
{
    static const char MEANT[UCHAR_MAX + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};
    const char *at = parser->at, *end = parser->end;
    char *start = parser->strings, *out = start;
    while (at < end) {
        lanes bytes = lanes_load(at, end);
        memcpy(out, &bytes, LANES);
        size_t plain = lanes_first((bytes == '"') | (bytes == '\\'));
        if (plain == LANES) {
            at += MIN(LANES, end - at);
            out += LANES;
            continue;
        }
        at += plain;
        out += plain;
        if (*at == '"') {
            *out = '\0';
            parser->strings = out + 1;
            parser->at = at + 1;
            return start;
        }
        unsigned char escape = at + 1 < end ? (unsigned char)at[1] : 0;
        if (MEANT[escape]) {
            *out++ = MEANT[escape];
            at += 2;
            continue;
        }
        parser->at = at;
        if (json_escaped_unit(at, end) < 0)
            return NULL;
        out += utf8proc_encode_char(take_escaped_character(parser), (utf8proc_uint8_t *)out);
        at = parser->at;
    }
    return NULL;
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_of_number(char byte)
{
    return is_digit(byte) || byte == '.' || byte == '-' || byte == '+' || byte == 'e' || byte == 'E';
}

static bool parse_number(struct json_parser *parser, cJSON *node)
{
    const char *text = parser->at;
    size_t most = MIN((size_t)(parser->end - text), LONGEST_NUMBER), length = 0;
    int64_t whole = 0;
    for (; length < MIN(most, EXACT_DIGITS) && is_digit(text[length]); length++)
        whole = whole * 10 + (text[length] - '0');
    double number = (double)whole;
    if (length < most && is_of_number(text[length])) {
        char copy[LONGEST_NUMBER + 1] = {0}, *stop;
        for (length = 0; length < most && is_of_number(text[length]); length++)
            copy[length] = text[length];
        number = strtod(copy, &stop);
        length = (size_t)(stop - copy);
    }
    parser->at += length;
    node->type = cJSON_Number;
    node->valuedouble = number;
    node->valueint = (int)MAX(MIN(number, (double)INT_MAX), (double)INT_MIN);
    return length > 0;
}

static bool parse_word(struct json_parser *parser, cJSON *node, const char *word, int type)
{
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    node->type = type;
    node->valueint = type == cJSON_True;
    return true;
}

static cJSON *new_node(struct json_parser *parser)
{
    if (!parser->spare_count) {
        parser->spare_nodes = arena_reserve(parser->arena, NODES_AT_ONCE * sizeof(cJSON));
        parser->spare_count = NODES_AT_ONCE;
    }
    parser->spare_count--;
    *parser->spare_nodes = (cJSON){0};
    return parser->spare_nodes++;
}

static struct json_place place_of_member(const struct json_parser *parser, struct json_place outer, const char *name)
{
    struct json_place inner = {.is_unread = outer.is_unread};
    for (uint32_t rest = outer.paths; rest; rest &= rest - 1) {
        int number = __builtin_ctz(rest);
        const char *path = parser->unread[number] + outer.matched;
        const char *after = *path == *name ? text_after(path, name) : NULL;
        if (after && *after == '.') {
            inner.paths |= UINT32_C(1) << number;
            inner.matched = (size_t)(after + 1 - parser->unread[number]);
        }
        inner.is_unread |= after && !*after;
    }
    return inner;
}

static void link_child(cJSON *parent, cJSON *child)
{
    if (!parent->child)
        parent->child = child;
    else
        parent->child->prev->next = child;
    child->prev = parent->child->prev;
    parent->child->prev = child;
}

static bool parse_value(struct json_parser *parser, cJSON *node, struct json_place place);

/* What is unread must still be JSON, or a torn line could pass. But it gets no nodes, and its text is written over. */
static bool parse_child(struct json_parser *parser, cJSON *parent, struct json_place place)
{
    char *name = NULL;
    if (parent->type == cJSON_Object && !(take(parser, '"') && (name = parse_string(parser)) && take(parser, ':')))
        return false;
    struct json_place inner = name ? place_of_member(parser, place, name) : place;
    if (inner.is_unread) {
        char *strings = name ? name : parser->strings;
        bool ok = parse_value(parser, &(cJSON){0}, inner);
        parser->strings = strings;
        return ok;
    }
    cJSON *child = new_node(parser);
    child->string = name;
    link_child(parent, child);
    return parse_value(parser, child, inner);
}

static bool parse_children(struct json_parser *parser, cJSON *node, struct json_place place)
{
    bool is_object = *parser->at == '{';
    char closing = is_object ? '}' : ']';
    node->type = is_object ? cJSON_Object : cJSON_Array;
    if (++parser->depth > CJSON_NESTING_LIMIT)
        return false;
    parser->at++;
    if (!take(parser, closing)) {
        do {
            if (!parse_child(parser, node, place))
                return false;
        } while (take(parser, ','));
        if (!take(parser, closing))
            return false;
    }
    parser->depth--;
    return true;
}

static bool parse_value(struct json_parser *parser, cJSON *node, struct json_place place)
{
    char first = peek(parser);
    switch (first) {
    case '"':
        parser->at++;
        node->type = cJSON_String;
        return (node->valuestring = parse_string(parser)) != NULL;
    case '{':
    case '[':
        return parse_children(parser, node, place);
    case 't':
        return parse_word(parser, node, "true", cJSON_True);
    case 'f':
        return parse_word(parser, node, "false", cJSON_False);
    case 'n':
        return parse_word(parser, node, "null", cJSON_NULL);
    default:
        return (first == '-' || is_digit(first)) && parse_number(parser, node);
    }
}

static cJSON *parse_valid_record(struct arena *arena, const char *text, size_t length, const char *const unread[],
                                 struct error *err)
{
    struct json_parser parser = {text, text + length, arena_reserve(arena, length + LANES), arena, .unread = unread};
    struct json_place top = {0};
    for (int number = 0; unread && number < MOST_UNREAD_PATHS && unread[number]; number++)
        top.paths |= UINT32_C(1) << number;
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        parser.at += 3;
    cJSON *value = new_node(&parser);
    if (parse_value(&parser, value, top) && !peek(&parser))
        return value;
    if (parser.depth > CJSON_NESTING_LIMIT)
        error_set(err, ERROR_LIMIT, JSON_TOO_DEEP);
    else
        error_set(err, ERROR_CORRUPT, JSON_NOT_VALID, parser.at - text + 1);
    return NULL;
}

cJSON *json_parse_record(struct arena *arena, const char *text, size_t length, const char *const unread[],
                         struct error *err)
{
    json_use_our_allocator();
    if (text_is_valid(text, length) && !memchr(text, '\0', length))
        return parse_valid_record(arena, text, length, unread, err);
    struct buf repaired = {0};
    text_add_valid(&repaired, text, length);
    cJSON *value = parse_valid_record(arena, repaired.data, repaired.length, unread, err);
    buf_release(&repaired);
    return value;
}
