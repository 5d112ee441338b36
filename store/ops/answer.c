#include "store/ops/answer.h"

void answer_add_styled(struct answer *answer, enum style style, const char *format, ...)
{
    size_t start = answer->text.length;
    va_list args;
    va_start(args, format);
    buf_vprintf(&answer->text, format, args);
    va_end(args);
    if (style != STYLE_PLAIN)
        LIST_ADD(answer->runs, (struct styled_run){style, start, answer->text.length});
}

void answer_add_notice(struct answer *answer, const char *format, ...)
{
    struct buf notice = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&notice, format, args);
    va_end(args);
    LIST_ADD(answer->notices, arena_take(&answer->arena, &notice));
}

void answer_release(struct answer *answer)
{
    buf_release(&answer->text);
    LIST_RELEASE(answer->runs);
    LIST_RELEASE(answer->notices);
    arena_release(&answer->arena);
}
