/* How the Now view shows sessions. The rows borrow nothing: their ids are copied into the arena. */
#pragma once

#include "store/report/now/now.h"
#include "ui/text/rows.h"

struct now_page {
    const struct roll_call *roll;
    const struct now_facts *facts;
    int64_t now_ms;
    int width;
    struct arena *arena;
};

void now_add_running(struct rows *rows, const struct now_page *page);
/* Those that wrote just now, and whose client gives no sign of life. */
void now_add_active(struct rows *rows, const struct now_page *page);
void now_add_cut_off(struct rows *rows, const struct now_page *page, const char *resume_key);
