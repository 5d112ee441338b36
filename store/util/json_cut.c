#include "store/util/json_cut.h"

#include <string.h>

enum {
    DEEPEST = 12, /* containers; nothing below them is cut */
    LONGEST_PATH = 64
};

struct cutter {
    const char *at, *end;
    const char *copied_to; /* the text before this is in `out`, or was cut */
    const char *const *paths;
    char path[LONGEST_PATH]; /* of the value in hand */
    struct buf *out;
};

enum fate {
    FATE_STAYS,
    FATE_HAS_CUTS,
    FATE_GOES
};

static char next_byte(struct cutter *cutter)
{
    while (cutter->at < cutter->end && *cutter->at == ' ')
        cutter->at++;
    if (cutter->at == cutter->end)
        return '\0';
    return *cutter->at;
}

/* From its opening quote. It ends at a quote with an even number of backslashes before it. */
static void pass_string(struct cutter *cutter)
{
    for (const char *quote = cutter->at; (quote = memchr(quote + 1, '"', (size_t)(cutter->end - quote - 1)));) {
        const char *run = quote;
        while (run[-1] == '\\')
            run--;
        if ((quote - run) % 2 == 0) {
            cutter->at = quote + 1;
            return;
        }
    }
    cutter->at = cutter->end;
}

/* Up to the comma or bracket that follows it. */
static void pass_value(struct cutter *cutter)
{
    for (size_t depth = 0; cutter->at < cutter->end;) {
        char byte = *cutter->at;
        bool closes = byte == '}' || byte == ']';
        if (!depth && (closes || byte == ','))
            return;
        depth += byte == '{' || byte == '[';
        depth -= closes;
        if (byte == '"')
            pass_string(cutter);
        else
            cutter->at++;
    }
}

static enum fate fate_of(const struct cutter *cutter, size_t path_length)
{
    enum fate fate = FATE_STAYS;
    for (const char *const *path = cutter->paths; *path; path++) {
        if (**path != *cutter->path || strncmp(*path, cutter->path, path_length) != 0)
            continue;
        if (!(*path)[path_length])
            return FATE_GOES;
        if ((*path)[path_length] == '.')
            fate = FATE_HAS_CUTS;
    }
    return fate;
}

static void cut_value(struct cutter *cutter)
{
    buf_add(cutter->out, cutter->copied_to, (size_t)(cutter->at - cutter->copied_to));
    buf_puts(cutter->out, "null");
    pass_value(cutter);
    cutter->copied_to = cutter->at;
}

static void look_into_value(struct cutter *cutter, size_t path_length, int depth);

static void look_at_member(struct cutter *cutter, size_t path_length, int depth)
{
    if (next_byte(cutter) != '"')
        return;
    const char *name = cutter->at + 1;
    pass_string(cutter);
    size_t name_length = (size_t)(cutter->at - name) - 1, name_at = path_length + (path_length > 0);
    if (next_byte(cutter) != ':' || !name_length || name_at + name_length > LONGEST_PATH ||
        memchr(name, '\0', name_length))
        return;
    cutter->at++;
    cutter->path[path_length] = '.';
    memcpy(cutter->path + name_at, name, name_length);
    enum fate fate = fate_of(cutter, name_at + name_length);
    if (fate == FATE_GOES)
        cut_value(cutter);
    else if (fate == FATE_HAS_CUTS)
        look_into_value(cutter, name_at + name_length, depth);
}

static void look_into_value(struct cutter *cutter, size_t path_length, int depth)
{
    char opening = next_byte(cutter);
    if ((opening != '{' && opening != '[') || depth == DEEPEST)
        return;
    do {
        cutter->at++;
        (opening == '{' ? look_at_member : look_into_value)(cutter, path_length, depth + 1);
        pass_value(cutter);
    } while (next_byte(cutter) == ',');
    cutter->at += cutter->at < cutter->end;
}

bool json_cut(const char *text, size_t length, const char *const paths[], struct buf *out)
{
    struct cutter cutter = {.at = text, .end = text + length, .copied_to = text, .paths = paths, .out = out};
    buf_truncate(out, 0);
    look_into_value(&cutter, 0, 0);
    if (cutter.copied_to == text)
        return false;
    buf_add(out, cutter.copied_to, (size_t)(cutter.end - cutter.copied_to));
    return true;
}
