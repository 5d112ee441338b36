/* What a tag is called. */
#pragma once

/* People write #bug for the tag `bug`, and some tags are stored so. Points into `text`. */
const char *tag_name(const char *text);
