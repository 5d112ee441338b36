#include "store/util/error.h"

#include "store/util/text.h"

#include <errno.h>
#include <string.h>

bool error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    if (!err)
        return false;
    struct buf text = {0};
    va_list args;
    va_start(args, format);
    buf_vprintf(&text, format, args);
    va_end(args);
    size_t length = text_floor(buf_text(&text), MIN(text.length, sizeof err->message - 1));
    memcpy(err->message, buf_text(&text), length);
    err->message[length] = '\0';
    err->kind = kind;
    buf_release(&text);
    return false;
}

bool error_from_errno(struct error *err, const char *action, const char *path)
{
    enum error_kind kind = errno == ENOENT || errno == ENOTDIR ? ERROR_MISSING : ERROR_FAILED;
    return error_set(err, kind, "cannot %s %s: %s", action, path, strerror(errno));
}
