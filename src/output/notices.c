#include "src/output/notices.h"

#include "src/output/output.h"
#include "store/util/number.h"

void print_notices(const struct notices *notices)
{
    LIST_EACH (const char *, notice, notices->first)
        print_warning("%s", *notice);
    int64_t more = notices->count - (int64_t)notices->first.count;
    if (more)
        print_warning("and %s more like these", number_grouped(more).text);
}
