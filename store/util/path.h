/* Paths as text. Recorded paths may come from another machine, Windows included, so nothing here looks at the disk. */
#pragma once

#include "store/util/buf.h"

bool path_is_windows(const char *path); /* C:\…, c:/… or \\server\… */
bool path_is_absolute(const char *path);
NEVER_NULL char *path_join(const char *folder, const char *name);
NEVER_NULL const char *path_name(const char *path);
NEVER_NULL char *path_folder(const char *path);
/* One spelling for a recorded path or `file:`/`vscode-remote:` URI: decoded, made absolute against `base` (which may
 * be NULL), without `.`, `..` or a trailing separator. Windows paths get backslashes and a capital drive letter. */
NEVER_NULL char *path_resolve(const char *base, const char *path);
/* The part of `path` below `folder`: "" for the folder itself, NULL if outside. Windows paths ignore case. */
const char *path_below(const char *folder, const char *path);
/* `path` relative to `folder` where it is below it, else all of it. */
NEVER_NULL const char *path_shorten(const char *folder, const char *path);
/* Percent-encodes all but letters, digits, `-`, `_`, `.` and the characters in `keep`. */
void path_add_encoded(struct buf *out, const char *text, const char *keep);
void path_add_decoded(struct buf *out, const char *text, size_t length);
