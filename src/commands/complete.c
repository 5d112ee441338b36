#include "src/command.h"
#include "src/output/output.h"

#include "store/ops/session_id.h"
#include "store/util/map.h"
#include "store/util/text.h"

#include <string.h>

enum {
    MOST_CANDIDATES = 200,
    TITLE_CHARACTERS = 60
};

static const char *candidate_of(const struct session *session, const char *kind)
{
    if (text_equal(kind, "DEVICE"))
        return session->device;
    return text_equal(kind, "ID") ? session->id : text_equal(kind, "BRANCH") ? session->branch : session->repository;
}

/* A candidate lands on a command line, where bash does not quote it. */
static bool needs_no_quotes(const char *word)
{
    return word && *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-./_")];
}

static bool run(struct invocation *invocation, struct error *err)
{
    const char *kind = invocation->operands.items[0], *start = invocation_text(invocation, 1);
    if (!text_is_one_of(kind, (const char *const[]){"ID", "REPOSITORY", "BRANCH", "DEVICE", NULL}))
        return error_set(err, ERROR_USAGE, "complete takes %s", invocation->command->operands);
    struct session_list sessions = {0};
    struct map seen = {0};
    bool ok = query_sessions(invocation->query, &invocation->filter, &sessions, err);
    if (sessions.count && text_equal(kind, "ID") && *start && text_starts_with(LAST_SESSION, start))
        print_text(LAST_SESSION "\tThe newest session\n");
    for (size_t i = 0; i < sessions.count && seen.count < MOST_CANDIDATES; i++) {
        const char *word = candidate_of(&sessions.items[i], kind);
        if (!needs_no_quotes(word) || !text_starts_with(word, start) || !map_add(&seen, hash_text(word)))
            continue;
        char *title = text_line(text_equal(kind, "ID") ? sessions.items[i].title : NULL, TITLE_CHARACTERS);
        print_styled(STYLE_PLAIN, "%s%s%s\n", word, *title ? "\t" : "", title);
        free(title);
    }
    map_release(&seen);
    session_list_release(&sessions);
    return ok;
}

const struct command complete_command = {
    .name = "complete",
    .operands = "ID|REPOSITORY|BRANCH|DEVICE [START]",
    .summary = "List the newest words of a kind for a shell's completion, ids with a tab and their title",
    .flags = UNLISTED | READS_HISTORY,
    .fewest_operands = 1,
    .most_operands = 2,
    .run = run,
};
