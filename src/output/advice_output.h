/* What tips, cost-tips and improve share. */
#pragma once

#include "src/command.h"
#include "store/report/advice/advice.h"

/* Release `out` even after a failure. */
bool advice_for_invocation(struct invocation *invocation, enum advice_topic topic, struct advice_report *out,
                           struct error *err);
/* Builds the report and prints it as Markdown or JSON. */
bool print_advice(struct invocation *invocation, enum advice_topic topic, struct error *err);
