#include "src/command.h"
#include "src/output/output.h"

#include "src/output/session_lines.h"
#include "store/query/sessions.h"
#include "store/report/origin/origin.h"
#include "store/util/map.h"
#include "store/util/number.h"
#include "store/util/text.h"

static void print_groups(const struct session_list *sessions)
{
    struct map counts = {0}, id_widths = {0}, printed = {0};
    LIST_EACH (const struct session, session, *sessions) {
        ++*map_at(&counts, hash_text(session->repository), 0);
        int64_t *width = map_at(&id_widths, hash_text(session->repository), 0);
        *width = session_id_width((int)*width, session->id);
    }
    LIST_EACH (const struct session, newest, *sessions) {
        uint64_t repository = hash_text(newest->repository);
        if (!map_add(&printed, repository))
            continue;
        print_text(printed.count > 1 ? "\n" : "");
        size_t left = (size_t)*map_at(&counts, repository, 0);
        print_repository_heading(newest->repository, left);
        for (const struct session *session = newest; left; session++)
            if (text_equal(session->repository, newest->repository)) {
                print_session_line(session, (int)*map_at(&id_widths, repository, 0));
                left--;
            }
    }
    map_release(&counts);
    map_release(&id_widths);
    map_release(&printed);
}

static void print_rows(const struct session_list *sessions, enum output_format format)
{
    struct row_writer rows = rows_begin(format);
    rows_name_session_columns(&rows, NULL);
    LIST_EACH (const struct session, session, *sessions) {
        row_session_columns(&rows, session);
        row_end(&rows);
    }
    rows_end(&rows);
}

static bool run(struct invocation *invocation, struct error *err)
{
    struct session_list sessions = {0};
    bool unbound = invocation_option(invocation, "unbound");
    bool ok = query_sessions(invocation->query, &invocation->filter, &sessions, err) &&
              (!unbound || sessions_keep_unbound(invocation->query, &sessions, err));
    size_t found = sessions.count;
    sessions.count = MIN(found, invocation->limit);
    if (ok && invocation->format != FORMAT_TEXT)
        print_rows(&sessions, invocation->format);
    else if (ok && sessions.count)
        print_groups(&sessions);
    else if (ok && (unbound || filter_narrows(&invocation->filter)))
        print_text("No sessions match.\n");
    else if (ok)
        print_no_history_hint();
    if (ok && invocation->format == FORMAT_TEXT && found > sessions.count)
        print_styled(STYLE_MUTED, "\n" ELLIPSIS "and %s older\n",
                     number_grouped((int64_t)(found - sessions.count)).text);
    session_list_release(&sessions);
    return ok;
}

const struct command sessions_command = {
    .name = "sessions",
    .summary = "List sessions by repository, newest first",
    .options = (const struct option_info[]){{"all", NULL, "Subagents and empty sessions too"},
                                            {"unbound", NULL, "Only sessions whose edits reached no commit"},
                                            {0}},
    .flags = READS_HISTORY | TAKES_FILTERS | TAKES_LIMIT | PRINTS_JSON | PRINTS_CSV,
    .run = run,
};
