#include "store/record/tag.h"

#include <string.h>

const char *tag_name(const char *text)
{
    if (!text || *text != '#')
        return text;
    const char *name = text + strspn(text, "# ");
    return *name ? name : text;
}
