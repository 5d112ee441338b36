#include "store/record/retelling.h"

#include "store/util/text.h"

#include <string.h>

#define MASK_MARK "[masked]"
#define PARAGRAPH_BREAK "\n\n"

/* Nothing tells how much a mask covers, so only what comes before the first one is compared. */
static bool agree_up_to_a_mask(const char *a, const char *b)
{
    const char *in_a = strstr(a, MASK_MARK), *in_b = strstr(b, MASK_MARK);
    if (!in_a && !in_b)
        return false;
    size_t length = MIN(in_a ? (size_t)(in_a - a) : SIZE_MAX, in_b ? (size_t)(in_b - b) : SIZE_MAX);
    return strncmp(a, b, length) == 0;
}

enum retelling retelling_of_text(const char *ours, const char *other)
{
    if (!other || !*other)
        return RETELLING_NO_MORE;
    if (!ours)
        return RETELLING_MORE;
    return text_equal(ours, other) || agree_up_to_a_mask(ours, other) ? RETELLING_NO_MORE : RETELLING_DIFFERS;
}

/* Steps over one paragraph, and gives its length. */
static size_t take_paragraph(const char **rest)
{
    const char *start = *rest, *end = strstr(start, PARAGRAPH_BREAK);
    size_t length = end ? (size_t)(end - start) : strlen(start);
    *rest = start + length + (end ? strlen(PARAGRAPH_BREAK) : 0);
    return length;
}

static size_t count_paragraphs(const char *text)
{
    size_t count = 0;
    for (; *text; count++)
        take_paragraph(&text);
    return count;
}

/* In their order, though others may stand between them: a log can lose lines from its middle. */
static bool has_paragraphs(const char *whole, const char *part)
{
    while (*part) {
        const char *wanted = part;
        size_t length = take_paragraph(&part);
        bool found = false;
        while (*whole && !found) {
            const char *candidate = whole;
            found = take_paragraph(&whole) == length && memcmp(candidate, wanted, length) == 0;
        }
        if (!found)
            return false;
    }
    return true;
}

enum retelling retelling_of_reply(const char *ours, const char *other)
{
    ours = text_or(ours, "");
    other = text_or(other, "");
    if (text_starts_with(ours, other) || has_paragraphs(ours, other))
        return RETELLING_NO_MORE;
    if (has_paragraphs(other, ours))
        return RETELLING_MORE;
    if (!agree_up_to_a_mask(ours, other))
        return RETELLING_DIFFERS;
    return count_paragraphs(other) > count_paragraphs(ours) ? RETELLING_MORE : RETELLING_NO_MORE;
}
