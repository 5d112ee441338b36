/* Which issues a piece of work was about. */
#include "store/report/standup/standup_work.h"

#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_ISSUES = 3,
    LONGEST_ISSUE_NUMBER = 9, /* digits */
};

static void add_issue(struct standup_piece *piece, struct standup_issue issue)
{
    LIST_EACH (struct standup_issue, known, piece->item.issues)
        if (known->number == issue.number && (!known->url || !issue.url || text_equal(known->url, issue.url))) {
            *known = known->url ? *known : issue;
            return;
        }
    if (piece->item.issues.count <= MOST_ISSUES)
        LIST_ADD(piece->item.issues, issue);
}

static bool follows_issue_word(const char *text, const char *at)
{
    for (const char *const *word = NAMES("issue ", "fix ", "fixes ", "fixed ", "close ", "closes ", "closed ",
                                         "resolve ", "resolves ", "resolved ");
         *word; word++) {
        size_t length = strlen(*word);
        if ((size_t)(at - text) >= length && strncasecmp(at - length, *word, length) == 0)
            return true;
    }
    return false;
}

/* "Fixes #17", "issue #17". A number alone may as well be a pull request's. */
static void add_named_issues(struct standup_piece *piece, const char *text, struct standup_place place)
{
    for (const char *at = text; at && (at = strchr(at, '#')); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (digits && digits <= LONGEST_ISSUE_NUMBER && at[1] != '0' && !isalnum((unsigned char)at[1 + digits]) &&
            follows_issue_word(text, at))
            add_issue(piece, (struct standup_issue){strtoll(at + 1, NULL, 10), NULL, place});
    }
}

/* The host is known only from a link, so an issue without one borrows that of a pull request of the same repository. */
static const char *issue_url(const struct standup_piece *piece, int64_t number, struct arena *arena)
{
    LIST_EACH (const struct standup_pr, entry, piece->item.prs) {
        const char *repository = pr_repository_of_url(entry->pr.url, arena);
        if (repository && piece->item.repository && text_ends_with(repository, piece->item.repository))
            return arena_printf(arena, "%.*s/issues/%" PRId64, (int)(strstr(entry->pr.url, "/pull/") - entry->pr.url),
                                entry->pr.url, number);
    }
    return NULL;
}

static void add_logged_issues(struct standup_piece *piece, bool made)
{
    LIST_EACH (const struct work *const, work, piece->works)
        LIST_EACH (const struct issue_event, logged, (*work)->issues)
            if (logged->made == made)
                add_issue(piece, logged->issue);
}

/* Those that it opened or names are certain. Those that it was shown or looked at count while they are few: more are a
 * survey of the tracker. */
void piece_find_issues(struct standup_piece *piece, struct arena *arena)
{
    add_logged_issues(piece, true);
    LIST_EACH (const struct standup_pr, entry, piece->item.prs)
        add_named_issues(piece, entry->pr.title, entry->place);
    LIST_EACH (const struct work *const, work, piece->works) {
        add_named_issues(piece, (*work)->session->title, (struct standup_place){(*work)->id, (*work)->first_turn});
        LIST_EACH (const struct event, commit, (*work)->commits)
            add_named_issues(piece, commit->title, commit->place);
    }
    size_t certain = piece->item.issues.count;
    add_logged_issues(piece, false);
    if (piece->item.issues.count > MOST_ISSUES)
        piece->item.issues.count = MIN(certain, MOST_ISSUES);
    LIST_EACH (struct standup_issue, issue, piece->item.issues)
        issue->url = issue->url ? issue->url : issue_url(piece, issue->number, arena);
}
