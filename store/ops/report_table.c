#include "store/ops/report.h"

/* X(name) stands for `const struct report name_report`, in reports/. */
/* clang-format off */
#define EACH_REPORT(X) \
    X(status) \
    X(limits) \
    X(standup) \
    X(cost) \
    X(tips) \
    X(cost_tips) \
    X(improve) \
    X(diff) \
    X(blame) \
    X(commit)
/* clang-format on */

#define DECLARE(name) extern const struct report name##_report;
#define ADDRESS(name) &name##_report,

EACH_REPORT(DECLARE)

const struct report *const REPORTS[] = {EACH_REPORT(ADDRESS) NULL};
