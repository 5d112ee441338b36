/* The three reports: which sessions each looks at, and which of the detectors' candidates it shows. */
#pragma once

#include "store/report/advice/survey.h"

/* Each drops the sessions that are not about its subject, and names that in the report. */
void scope_cost_tips(const struct filter *filter, struct session_list *sessions, struct advice_report *report);
bool scope_improve(struct query *query, const struct advice_request *request, struct session_list *sessions,
                   struct advice_report *report, struct error *err);

void select_tips(struct survey *survey, struct advice_report *report);
void select_cost_tips(struct survey *survey, struct advice_report *report);
void select_proposals(struct survey *survey, struct advice_report *report);
