#include "src/marking.h"

#include "src/output/output.h"
#include "store/journal/journal.h"
#include "store/query/last_copy.h"
#include "store/util/timestamp.h"

static bool list_hidden(struct invocation *invocation, struct error *err)
{
    struct history journal = {0};
    bool ok = journal_read_marks(&invocation->settings, &journal, err), as_text = invocation->format == FORMAT_TEXT;
    const char *columns[] = {"id", "hidden_at"};
    struct row_writer rows = {0};
    if (ok && !as_text) {
        rows = rows_begin(invocation->format);
        rows_name_columns(&rows, &(struct strings){.items = columns, .count = COUNT_OF(columns)});
    }
    size_t count = 0;
    LIST_EACH (const struct mark, mark, journal.marks) {
        if (!ok || mark->kind != MARK_HIDDEN || count == invocation->limit)
            continue;
        count++;
        if (as_text) {
            print_styled(STYLE_PLAIN, "%s  ", mark->session_id);
            print_styled(STYLE_MUTED, "hidden %s\n", time_local(mark->time_ms, "%Y-%m-%d %H:%M").text);
        } else {
            row_text(&rows, "id", mark->session_id);
            row_time(&rows, "hidden_at", mark->time_ms);
            row_end(&rows);
        }
    }
    if (ok && !as_text)
        rows_end(&rows);
    else if (ok && !count)
        print_text("No session is hidden.\n");
    history_release(&journal);
    return ok;
}

/* An excluded session is in no list, but the archive may still have it. */
static bool find_sessions(struct invocation *invocation, struct session_list *out, struct error *err)
{
    for (size_t i = 0; i < invocation->operands.count; i++) {
        struct session session;
        if (!query_find_excluded(invocation->query, invocation->operands.items[i], &session) &&
            !operand_session(invocation, i, &session, err))
            return false;
        LIST_ADD(*out, session);
    }
    return true;
}

static bool may_hide(struct invocation *invocation, const struct session_list *sessions, struct error *err)
{
    bool last_copies = false;
    LIST_EACH (const struct session, session, *sessions) {
        bool is_last;
        if (!query_is_last_copy(invocation->query, session, &is_last, err))
            return false;
        if (is_last)
            print_warning("only the archive has %s, or some of it, and hiding deletes that for good", session->id);
        else if (!session->key)
            print_warning("%s is excluded, so the archive may have the only copy of its subagents", session->id);
        last_copies |= is_last || !session->key;
    }
    return !last_copies || user_agrees(invocation, "Hide it all the same?", "hidden", err);
}

static bool run(struct invocation *invocation, struct error *err)
{
    bool listing = invocation_option(invocation, "list");
    if (listing == (invocation->operands.count > 0))
        return error_set(err, ERROR_USAGE, "give either the sessions to hide or --list");
    if (listing)
        return list_hidden(invocation, err);
    if (invocation->format != FORMAT_TEXT || invocation->limit != SIZE_MAX)
        return error_set(err, ERROR_USAGE, "--limit, --json and --csv go with --list");
    struct session_list sessions = {0};
    bool ok = find_sessions(invocation, &sessions, err) && may_hide(invocation, &sessions, err) &&
              hide_sessions(invocation, &sessions, err);
    session_list_release(&sessions);
    return ok;
}

const struct command hide_command = {
    .name = "hide",
    .operands = "[ID…]",
    .summary = "Take sessions out of every view, table and export",
    .details =
        "Their text leaves the index file and the archive too, with any copies that were set aside. The agent's own "
        "files are not touched, and hide "
        "says where they are. It asks first if the archive holds the only copy.",
    .options =
        (const struct option_info[]){
            {"list", NULL, "List the ids of the hidden sessions"},
            {"yes", NULL, "Do not ask"},
            {0},
        },
    .flags = READS_HISTORY | TAKES_LIMIT | PRINTS_JSON | PRINTS_CSV,
    .most_operands = ANY_NUMBER,
    .run = run,
};
