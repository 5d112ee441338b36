/* Cuts members that nobody reads out of a JSON text before it is parsed. It checks nothing: that is the parser's job.
 */
#pragma once

#include "store/util/buf.h"

/* Copies the text to `out` with null for the value at each of the paths, which are as for json_get but pass through
 * arrays, and end with NULL. False, and `out` is not to be used, if there was nothing to cut. */
bool json_cut(const char *text, size_t length, const char *const paths[], struct buf *out);
