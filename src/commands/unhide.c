#include "src/marking.h"

#include "src/output/output.h"
#include "store/journal/journal.h"
#include "store/util/text.h"

/* The index no longer knows a hidden session, so a prefix is looked for in the journal. */
static bool find_hidden(const struct history *journal, const char *prefix, struct strings *ids, struct error *err)
{
    const char *found = NULL;
    int count = 0;
    LIST_EACH (const struct mark, mark, journal->marks) {
        if (mark->kind != MARK_HIDDEN || !*prefix || !text_starts_with(mark->session_id, prefix))
            continue;
        found = mark->session_id;
        count = text_equal(found, prefix) ? 1 : count + 1;
        if (text_equal(found, prefix))
            break;
    }
    if (count != 1)
        return error_set(err, count ? ERROR_USAGE : ERROR_MISSING, "%s with %s; `daybook hide --list` shows them",
                         count ? "several hidden sessions start" : "no hidden session starts", prefix);
    LIST_ADD(*ids, found);
    return true;
}

static bool unhide(struct invocation *invocation, const struct strings *ids, struct error *err)
{
    struct mark_changes changes = {0};
    LIST_EACH (const char *, id, *ids)
        LIST_ADD(changes.removed, (struct mark){.session_id = *id, .kind = MARK_HIDDEN});
    if (!mark_changes_commit(&changes, invocation, err))
        return false;
    LIST_EACH (const char *, id, *ids) {
        struct session session;
        if (query_find_session(invocation->query, *id, &invocation->arena, &session, NULL))
            print_session_change(invocation, "Brought back", &session);
        else
            print_styled(STYLE_PLAIN, "%s is no longer hidden, but no source holds it now.\n", *id);
    }
    return true;
}

static bool run(struct invocation *invocation, struct error *err)
{
    bool all = invocation_option(invocation, "all");
    if (all == (invocation->operands.count > 0))
        return error_set(err, ERROR_USAGE, "give either the sessions to bring back or --all");
    struct history journal = {0};
    struct strings ids = {0};
    bool ok = journal_read_marks(&invocation->settings, &journal, err);
    LIST_EACH (const char *, prefix, invocation->operands)
        ok = ok && find_hidden(&journal, *prefix, &ids, err);
    LIST_EACH (const struct mark, mark, journal.marks)
        if (all && mark->kind == MARK_HIDDEN)
            LIST_ADD(ids, mark->session_id);
    if (ok && !ids.count)
        print_text("No session is hidden.\n");
    else
        ok = ok && unhide(invocation, &ids, err);
    LIST_RELEASE(ids);
    history_release(&journal);
    return ok;
}

const struct command unhide_command = {
    .name = "unhide",
    .operands = "[ID…]",
    .summary = "Bring hidden sessions back",
    .details = "They are read again from the agent's files, and have their tags and notes as before.",
    .options = (const struct option_info[]){{"all", NULL, "Bring back every hidden session"}, {0}},
    .most_operands = ANY_NUMBER,
    .run = run,
};
