#include "store/source/refs.h"

#include "store/util/json.h"
#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    SHORTEST_HASH = 7,
    LONGEST_HASH = 64,
    MOST_LINKS_IN_A_PROMPT = 20
};

#define HEX "0123456789abcdef"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static size_t hash_length(const char *text)
{
    size_t length = strspn(text, HEX);
    return length >= SHORTEST_HASH && length <= LONGEST_HASH && !isalnum((unsigned char)text[length]) ? length : 0;
}

static void add_ref(struct history *history, struct ref ref, const char *value, size_t length)
{
    char *copy = xstrndup(value, length);
    ref.value = copy;
    history_add_ref(history, &ref);
    free(copy);
}

struct link {
    enum ref_type type;
    const char *start, *value, *end;
};

/* The next https://HOST/OWNER/NAME/{pull,issues,commit}/VALUE. */
static bool next_link(const char **text, struct link *link)
{
    static const char *const PARTS[] = {[REF_COMMIT] = "commit/", [REF_PR] = "pull/", [REF_ISSUE] = "issues/"};
    while (*text && (*text = link->start = strstr(*text, "https://"))) {
        const char *at = *text += strlen("https://");
        int names = 0;
        for (size_t length; names < 3 && (length = strspn(at, NAME_CHARACTERS)) && at[length] == '/'; names++)
            at += length + 1;
        for (link->type = REF_COMMIT; names == 3 && link->type <= REF_ISSUE; link->type++) {
            link->value = text_after(at, PARTS[link->type]);
            size_t length = !link->value               ? 0
                            : link->type == REF_COMMIT ? hash_length(link->value)
                                                       : strspn(link->value, DIGITS);
            if (length) {
                *text = link->end = link->value + length;
                return true;
            }
        }
    }
    return false;
}

static void add_link(struct history *history, struct ref ref, const struct link *link)
{
    char *url = xstrndup(link->start, (size_t)(link->end - link->start));
    ref.type = (int)link->type;
    ref.url = url;
    add_ref(history, ref, link->value, (size_t)(link->end - link->value));
    free(url);
}

void refs_from_prompt(struct history *history, const struct turn *turn)
{
    const char *text = turn->prompt;
    struct link link;
    for (int count = 0; count < MOST_LINKS_IN_A_PROMPT && next_link(&text, &link); count++)
        add_link(history, (struct ref){.turn = turn->index, .time_ms = turn->time_ms}, &link);
}

/* What follows `PROGRAM [options] VERB` where the command line runs that, else NULL. */
static const char *after_verb(const char *command, const char *program, const char *verb)
{
    for (const char *at = command; (at = strstr(at, program)); at++) {
        const char *word = at + strlen(program);
        if (at > command && !strchr(" \t\n;&|(/`'\"", at[-1]))
            continue;
        while (*word == ' ' && word[1] == '-') {
            bool takes_value = word[2] && strchr("CcR", word[2]) && word[3] == ' ';
            word += takes_value ? 4 : 1;
            word += strcspn(word, " ");
        }
        const char *rest = *word == ' ' ? text_after(word + 1, verb) : NULL;
        if (rest && !isalnum((unsigned char)*rest) && *rest != '-')
            return rest;
    }
    return NULL;
}

/* git prints "[main (root-commit) 780e6dc] subject". After -q, agents print the hash with a command of their own. */
static void find_commits(struct history *history, struct ref ref, const struct call *call, const char *output)
{
    const char *rest = after_verb(call->subject, "git", "commit");
    if (!rest && !after_verb(call->subject, "git", "cherry-pick") && !after_verb(call->subject, "git", "revert"))
        return;
    bool found = false;
    const char *first_bare = NULL, *line;
    for (size_t length; text_next_line(&output, &line, &length);) {
        const char *close = *line == '[' ? memchr(line, ']', length) : NULL, *hash = close;
        while (hash && hash > line && hash[-1] != ' ')
            hash--;
        if (hash && hash > line && hash_length(hash) == (size_t)(close - hash)) {
            add_ref(history, ref, hash, hash_length(hash));
            found = true;
        }
        const char *bare = text_starts_with(line, "commit ") ? line + strlen("commit ") : line;
        first_bare = first_bare || !hash_length(bare) ? first_bare : bare;
    }
    bool then_printed =
        rest && strstr(rest, "&&") &&
        (after_verb(rest, "git", "log") || after_verb(rest, "git", "rev-parse") || after_verb(rest, "git", "show"));
    if (!found && first_bare && then_printed && call->status == CALL_OK)
        add_ref(history, ref, first_bare, hash_length(first_bare));
}

static void find_gh_refs(struct history *history, struct ref ref, const struct call *call, const char *output)
{
    static const struct {
        const char *verb;
        enum ref_type type;
        bool makes;
    } VERBS[] = {
        {"pr create", REF_PR, true},       {"pr merge", REF_PR, true},          {"pr ready", REF_PR, true},
        {"pr view", REF_PR, false},        {"pr checkout", REF_PR, false},      {"pr edit", REF_PR, false},
        {"pr checks", REF_PR, false},      {"pr diff", REF_PR, false},          {"pr comment", REF_PR, false},
        {"pr review", REF_PR, false},      {"issue create", REF_ISSUE, true},   {"issue view", REF_ISSUE, false},
        {"issue close", REF_ISSUE, false}, {"issue comment", REF_ISSUE, false}, {"issue edit", REF_ISSUE, false},
    };
    for (size_t i = 0; i < COUNT_OF(VERBS); i++) {
        const char *operand = after_verb(call->subject, "gh", VERBS[i].verb), *rest = output;
        if (!operand)
            continue;
        operand += strspn(operand, " #");
        size_t digits = strspn(operand, DIGITS);
        digits =
            isalpha((unsigned char)operand[digits]) || operand[digits] == '>' || operand[digits] == '-' ? 0 : digits;
        ref.type = (int)VERBS[i].type;
        ref.made = VERBS[i].makes && call->status == CALL_OK;
        rest = text_starts_with(operand, "https://") ? operand : rest;
        struct link link;
        bool linked = false;
        while (!linked && next_link(&rest, &link))
            linked = link.type == VERBS[i].type &&
                     (!digits || ((size_t)(link.end - link.value) == digits && !memcmp(link.value, operand, digits)));
        if (linked)
            add_link(history, ref, &link);
        else if (digits && call->status == CALL_OK)
            add_ref(history, ref, operand, digits);
    }
}

static void find_mcp_refs(struct history *history, struct ref ref, const struct call *call, const char *output)
{
    bool about_pr = strstr(call->name, "pull_request");
    ref.type = about_pr ? REF_PR : strstr(call->name, "issue") ? REF_ISSUE : REF_COMMIT;
    ref.made = text_ends_with(call->name, "create_pull_request") || text_ends_with(call->name, "merge_pull_request") ||
               text_ends_with(call->name, "create_issue");
    cJSON *arguments = json_parse(call->arguments, NULL);
    int64_t number = json_int(arguments, about_pr ? "pullNumber" : "issue_number", 0);
    const char *sha = strstr(call->name, "commit") ? json_text(arguments, "sha") : NULL;
    const char *owner = json_text(arguments, "owner"), *name = json_text(arguments, "repo");
    struct link link;
    if (ref.type != REF_COMMIT && number > 0) {
        char *value = xformat("%" PRId64, number);
        char *url = owner && name
                        ? xformat("https://github.com/%s/%s/%s/%s", owner, name, about_pr ? "pull" : "issues", value)
                        : NULL;
        ref.url = url;
        add_ref(history, ref, value, strlen(value));
        free(url);
        free(value);
    } else if (ref.type == REF_COMMIT && sha && hash_length(sha)) {
        add_ref(history, ref, sha, hash_length(sha));
    } else if (ref.made && next_link(&output, &link) && (int)link.type == ref.type) {
        add_link(history, ref, &link);
    }
    cJSON_Delete(arguments);
}

void refs_from_call(struct history *history, const struct call *call, const char *output)
{
    struct ref ref = {.type = REF_COMMIT, .turn = call->turn, .time_ms = call->time_ms, .made = true};
    if (call->kind == CALL_SHELL && call->subject) {
        if (strstr(call->subject, "git "))
            find_commits(history, ref, call, output);
        if (strstr(call->subject, "gh "))
            find_gh_refs(history, ref, call, output);
    } else if (call->status == CALL_OK && call->name && strstr(call->name, "github")) {
        find_mcp_refs(history, ref, call, output);
    }
}
