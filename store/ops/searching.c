#include "store/ops/searching.h"

#include "store/live/roll_call.h"
#include "store/util/text.h"

bool search_with_states(struct query *query, const struct search_request *request, struct search_result *out,
                        struct error *err)
{
    *out = (struct search_result){0};
    struct roll_call roll = {0};
    bool ok = !text_contains_folded(request->text, "is:") || roll_call_take(query, 0, &roll, err);
    struct search_request told = *request;
    told.running = roll_call_ids(&roll, &roll.arena);
    ok = ok && query_search(query, &told, out, err);
    roll_call_release(&roll);
    return ok;
}
