#include "store/record/handoff_mark.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

/* Logs hold these for good, so they must always be recognised. */
static const char TITLE[] = HANDOFF_TITLE_START;
static const char ORIGIN[] = "\nHanded off by daybook from session ";

void handoff_mark_add(struct buf *out, const char *title, const char *session_id)
{
    buf_printf(out, "%s%s\n%s", TITLE, title, ORIGIN);
    path_add_encoded(out, session_id, ":");
}

char *handoff_mark_origin(const char *prompt)
{
    const char *id = text_after(strstr(text_or(prompt, ""), ORIGIN), ORIGIN);
    size_t length = id ? strcspn(id, " \r\n") : 0;
    if (!length)
        return NULL;
    struct buf decoded = {0}, valid = {0};
    path_add_decoded(&decoded, id, length);
    text_add_valid(&valid, buf_text(&decoded), decoded.length);
    buf_release(&decoded);
    return buf_detach(&valid);
}

size_t handoff_mark_title_length(const char *prompt)
{
    return text_starts_with(prompt, TITLE) && strstr(prompt, ORIGIN) ? strcspn(prompt, "\n") : 0;
}
