#include "store/report/slack.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>

static bool is_alphanumeric(char byte)
{
    return (unsigned char)byte < 0x80 && isalnum((unsigned char)byte);
}

/* NULL for a character that can stay. A line is made of several texts, so no mark is safe for lack of a partner. */
static const char *stand_in(const char *line, const char *at)
{
    bool follows_word = at > line && is_alphanumeric(at[-1]);
    switch (*at) {
    case '*':
        return "∗";
    case '`':
        return "'";
    case '~':
        return "∼";
    case '_':
        return follows_word && is_alphanumeric(at[1]) ? NULL : "＿";
    case '@':
        return follows_word ? NULL : "＠";
    case '<':
        return at[1] == ' ' ? NULL : "‹";
    case ']':
        return at[1] == '(' ? "] " : NULL;
    default:
        return NULL;
    }
}

void slack_add_text(struct buf *out, const char *text, size_t limit)
{
    char *line = text_line(text, limit);
    for (const char *at = line; *at; at++) {
        const char *other = stand_in(line, at);
        if (other)
            buf_puts(out, other);
        else
            buf_putc(out, *at);
    }
    free(line);
}

void slack_add_link(struct buf *out, const char *label, const char *url)
{
    if (text_starts_with(url, "https://") || text_starts_with(url, "http://"))
        path_add_encoded(out, url, ":/?#=&%+,");
    else
        slack_add_text(out, label, SIZE_MAX);
}
