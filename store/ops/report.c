#include "store/ops/report.h"

#include "store/util/text.h"

const char *question_argument(const struct question *question, const char *name)
{
    LIST_EACH (const struct argument, argument, question->arguments)
        if (text_equal(argument->name, name))
            return argument->value;
    return NULL;
}

int question_first_turn(const struct question *question)
{
    return question->by_agent ? 0 : 1;
}

int64_t question_count(const struct question *question, const char *name, int64_t absent)
{
    int64_t count;
    return text_to_int(question_argument(question, name), &count) ? count : absent;
}

bool report_ask(const struct report *report, const struct question *question, struct answer *answer, struct error *err)
{
    if (!question->query)
        return report->answer(question, answer, err);
    query_hold(question->query);
    bool ok = report->answer(question, answer, err);
    query_let_go(question->query);
    return ok;
}
