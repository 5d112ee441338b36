/* Under the cost view's totals: the change from the period before, and the budgets. */
#pragma once

#include "store/report/cost/budget.h"
#include "store/report/cost/cost_change.h"
#include "ui/terminal/canvas.h"

/* Cuts what it draws on off the top of the area. `change` is NULL while it is being worked out. */
void cost_outlook_draw(const struct cost_change *change, const struct budgets *budgets, struct rect *area);
