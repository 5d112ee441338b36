/* What tips, cost-tips and improve share. */
#pragma once

#include "store/ops/report.h"
#include "store/report/advice/advice.h"

/* Release `out` even after a failure. */
bool advice_for_question(const struct question *question, enum advice_topic topic, struct advice_report *out,
                         struct error *err);
bool answer_advice(const struct question *question, enum advice_topic topic, struct answer *answer, struct error *err);
