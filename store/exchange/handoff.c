#include "store/exchange/handoff.h"

#include "store/exchange/brief.h"
#include "store/query/resume.h"
#include "store/util/process.h"
#include "store/util/text.h"

#include <string.h>
#include <strings.h>

const struct agent *handoff_agent(const char *name, struct error *err)
{
    const struct agent *found = NULL;
    int matches = 0;
    struct buf names = {0};
    agents_join_startable(&names, ", ");
    for (size_t i = 0; i < AGENT_COUNT; i++) {
        const struct agent *agent = AGENT_TABLE[i];
        if (!agent->start_command)
            continue;
        if (strncasecmp(agent->source, name, strlen(name)) == 0 || strcasecmp(agent->name, name) == 0 ||
            text_equal(agent->start_command[0], name)) {
            found = agent;
            matches++;
        }
    }
    if (matches != 1)
        error_set(err, ERROR_USAGE, "'%s' is not one of %s", name, buf_text(&names));
    buf_release(&names);
    return matches == 1 ? found : NULL;
}

static bool choose_folder(struct query *query, const struct session *session, struct handoff *out, struct error *err)
{
    const char *last = text_or(session->last_cwd, session->cwd);
    if (!last) {
        out->note = "this session names no folder, so the new one starts here";
        return true;
    }
    out->folder = query_session_folder(query, session, &out->arena);
    if (!out->folder)
        return error_set(err, ERROR_MISSING, "%s %s; go to the right folder and run `daybook handoff` with --here",
                         last,
                         session_local_folder(session) ? "does not exist" : "is known only from a copy of the session");
    if (!text_equal(out->folder, last))
        out->note = arena_printf(&out->arena, "starting in %s, in place of %s", out->folder, last);
    return true;
}

bool handoff_prepare(struct query *query, const struct session *session, const struct agent *to, bool here,
                     struct handoff *out, struct error *err)
{
    *out = (struct handoff){0};
    const char *const *word = to->start_command;
    if (!arena_adopt(&out->arena, process_find(*word)))
        return error_set(err, ERROR_MISSING, "cannot start %s: there is no `%s` on the PATH", to->name, *word);
    if (!here && !choose_folder(query, session, out, err))
        return false;

    for (; *word && !text_ends_with(*word, "="); word++)
        LIST_ADD(out->argv, *word);
    struct buf prompt = {0};
    buf_puts(&prompt, *word);
    bool ok = brief_write(query, session->id, &prompt, err);
    LIST_ADD(out->argv, arena_take(&out->arena, &prompt));
    LIST_ADD(out->argv, NULL);
    return ok;
}

bool handoff_run(const struct handoff *handoff, struct error *err)
{
    struct process client = {.argv = handoff->argv.items, .folder = handoff->folder};
    bool ok =
        process_run_attached(&client, err) &&
        (client.status == 0 || error_set(err, ERROR_FAILED, "%s ended with status %d", client.argv[0], client.status));
    process_release(&client);
    return ok;
}

void handoff_release(struct handoff *handoff)
{
    LIST_RELEASE(handoff->argv);
    arena_release(&handoff->arena);
}
