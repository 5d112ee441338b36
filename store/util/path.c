#include "store/util/path.h"

#include "store/util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool has_drive(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':' && (!path[2] || path[2] == '\\' || path[2] == '/');
}

bool path_is_windows(const char *path)
{
    return path && (has_drive(path) || text_starts_with(path, "\\\\"));
}

bool path_is_absolute(const char *path)
{
    return path && (*path == '/' || path_is_windows(path));
}

char *path_join(const char *folder, const char *name)
{
    struct buf path = {0};
    buf_puts(&path, folder);
    if (path.length && path.data[path.length - 1] != '/')
        buf_putc(&path, '/');
    buf_puts(&path, name);
    return buf_detach(&path);
}

const char *path_name(const char *path)
{
    bool windows = path_is_windows(path);
    const char *name = text_or(path, "");
    for (const char *at = name; *at; at++)
        if ((*at == '/' || (windows && *at == '\\')) && at[1])
            name = at + 1;
    return name;
}

char *path_folder(const char *path)
{
    size_t length = (size_t)(path_name(path) - path);
    return length ? xstrndup(path, length - (length > 1)) : xstrndup(".", 1);
}

void path_add_encoded(struct buf *out, const char *text, const char *keep)
{
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if ((byte < 0x80 && isalnum(byte)) || strchr("-_.", byte) || strchr(keep, byte))
            buf_putc(out, *text);
        else
            buf_printf(out, "%%%02X", byte);
    }
}

void path_add_decoded(struct buf *out, const char *text, size_t length)
{
    if (!length || !memchr(text, '%', length)) {
        text_add_valid(out, text, length);
        return;
    }
    struct buf bytes = {0};
    for (size_t at = 0; at < length; at++) {
        char byte = text[at];
        if (byte == '%' && at + 2 < length && isxdigit((unsigned char)text[at + 1]) &&
            isxdigit((unsigned char)text[at + 2])) {
            byte = (char)strtol((char[]){text[at + 1], text[at + 2], '\0'}, NULL, 16);
            at += 2;
        }
        buf_putc(&bytes, byte);
    }
    text_add_valid(out, buf_text(&bytes), bytes.length);
    buf_release(&bytes);
}

static void add_without_scheme(struct buf *out, const char *path)
{
    const char *local = text_after(path, "file://"), *authority = local ? local : text_after(path, "vscode-remote://");
    if (!authority) {
        buf_puts(out, path);
        return;
    }
    const char *rest = authority + strcspn(authority, "/");
    bool network_share = local && rest > authority && !text_starts_with(authority, "localhost/");
    buf_puts(out, network_share ? "\\\\" : "");
    rest = network_share ? authority : rest;
    path_add_decoded(out, rest, strlen(rest));
}

static char *normalize(const char *path)
{
    bool windows = path_is_windows(path);
    const char *separators = windows ? "/\\" : "/";
    struct buf out = {0};
    if (windows && has_drive(path)) {
        buf_printf(&out, "%c:\\", toupper((unsigned char)*path));
        path += 2;
    } else {
        buf_puts(&out, windows ? "\\\\" : *path == '/' ? "/" : "");
    }
    size_t root = out.length, floor = root;
    for (size_t length; *(path += strspn(path, separators)); path += length) {
        length = strcspn(path, separators);
        bool up = length == 2 && path[0] == '.' && path[1] == '.';
        if (up && out.length > floor) {
            size_t cut = out.length - 1;
            while (cut > floor && !strchr(separators, out.data[cut]))
                cut--;
            buf_truncate(&out, cut);
        } else if (!(length == 1 && *path == '.') && !(up && root)) {
            buf_puts(&out, out.length == root ? "" : windows ? "\\" : "/");
            buf_add(&out, path, length);
            floor = up ? out.length : floor;
        }
    }
    buf_puts(&out, out.length ? "" : ".");
    return buf_detach(&out);
}

char *path_resolve(const char *base, const char *path)
{
    struct buf plain = {0};
    add_without_scheme(&plain, path);
    const char *text = buf_text(&plain);
    text += *text == '/' && has_drive(text + 1);
    if (strstr(text, "://"))
        return buf_detach(&plain);
    char *whole = base && !path_is_absolute(text) ? path_join(base, text) : xstrdup(text);
    char *resolved = normalize(whole);
    free(whole);
    buf_release(&plain);
    return resolved;
}

const char *path_below(const char *folder, const char *path)
{
    if (!folder || !*folder || !path)
        return NULL;
    bool windows = path_is_windows(folder);
    size_t length = strlen(folder);
    length -= folder[length - 1] == '/' || (windows && folder[length - 1] == '\\');
    if ((windows ? strncasecmp(folder, path, length) : strncmp(folder, path, length)) != 0)
        return NULL;
    const char *rest = path + length;
    return !*rest ? rest : *rest == '/' || (windows && *rest == '\\') ? rest + 1 : NULL;
}

const char *path_shorten(const char *folder, const char *path)
{
    return text_or(path_below(folder, path), text_or(path, ""));
}
