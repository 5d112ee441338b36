#include "store/source/kit/refs.h"

#include "store/record/shell.h"
#include "store/source/kit/pr_merges.h"
#include "store/util/json.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    SHORTEST_HASH = 7,
    LONGEST_HASH = 64,
    LONGEST_TITLE = 200,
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
    /* A title is given as the text that starts with it. */
    char *first_line = xstrndup(text_or(ref.title, ""), strcspn(text_or(ref.title, ""), "\r\n"));
    char *title = text_line(first_line, LONGEST_TITLE);
    ref.title = text_or(title, NULL);
    history_add_ref(history, &ref);
    free(title);
    free(first_line);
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

/* The words after `PROGRAM [options]` where the command runs that, else none. */
static struct strings arguments_for(const struct shell_command *command, const char *program)
{
    static const char *const WRAPPERS[] = {"env", "command", "sudo", "time", "timeout", "xargs", "rtk", NULL};
    static const char *const OPTIONS_WITH_VALUE[] = {"-C", "-c", "-R", "--repo", "--git-dir", "--work-tree", NULL};
    const struct strings *words = &command->words;
    size_t at = 0;
    while (at < words->count && !text_equal(path_name(words->items[at]), program))
        at = text_is_one_of(words->items[0], WRAPPERS) ? at + 1 : words->count;
    for (at++; at < words->count && *words->items[at] == '-';)
        at += text_is_one_of(words->items[at], OPTIONS_WITH_VALUE) ? 2 : 1;
    return at < words->count ? (struct strings){words->items + at, words->count - at, 0} : (struct strings){0};
}

/* The first value of an option such as -m or --message, also in -am or after a "=". Agents often give it as
 * "$(cat <<'EOF' … EOF)". NULL for anything else that the shell would have expanded. */
static const char *option_text(struct strings arguments, char letter, const char *name)
{
    const char *value = NULL;
    for (size_t i = 1; i < arguments.count && !value; i++) {
        const char *word = text_or(arguments.items[i], ""), *after_name = text_after(word, name);
        bool is_short = word[0] == '-' && word[1] != '-' && word[strlen(word) - 1] == letter;
        if (after_name && *after_name == '=')
            value = after_name + 1;
        else if ((is_short || text_equal(word, name)) && i + 1 < arguments.count)
            value = arguments.items[i + 1];
    }
    if (!value)
        return NULL;
    if (text_starts_with(value, "$(cat <<"))
        return text_skip_space(strchr(value, '\n'));
    return strcspn(value, "$`") < strcspn(value, "\n") ? NULL : value;
}

/* git prints "[main (root-commit) 780e6dc] subject". False if there is no such line. */
static bool add_announced_commits(struct history *history, struct ref ref, const char *output)
{
    bool found = false;
    const char *line;
    for (size_t length; text_next_line(&output, &line, &length);) {
        const char *close = *line == '[' ? memchr(line, ']', length) : NULL, *hash = close;
        while (hash && hash > line && hash[-1] != ' ')
            hash--;
        if (hash && hash > line && hash < close && hash_length(hash) == (size_t)(close - hash)) {
            ref.title = close + 1;
            char *branch = xstrndup(line + 1, strcspn(line + 1, " "));
            ref.branch = text_starts_with(line, "[detached HEAD ") ? NULL : branch;
            add_ref(history, ref, hash, hash_length(hash));
            free(branch);
            found = true;
        }
    }
    return found;
}

static void add_first_hash(struct history *history, struct ref ref, const char *output)
{
    const char *line;
    for (size_t length; text_next_line(&output, &line, &length);) {
        const char *hash = text_or(text_after(line, "commit "), line);
        if (hash_length(hash)) {
            add_ref(history, ref, hash, hash_length(hash));
            return;
        }
    }
}

/* After `commit -q`, agents print the hash with a command of their own. It is the new commit's only if that command
 * ran on condition that the commit succeeded, and no other printed a hash before. */
static void find_commits(struct history *history, struct ref ref, const struct shell_line *line, bool succeeded,
                         const char *output)
{
    static const char *const COMMITTING[] = {"commit", "cherry-pick", "revert", NULL};
    static const char *const PRINTING[] = {"log", "rev-parse", "show", NULL};
    bool commits = false, conditional = false, printed = false, prints_new_hash = false;
    LIST_EACH (const struct shell_command, command, line->commands) {
        struct strings arguments = arguments_for(command, "git");
        const char *verb = arguments.count ? arguments.items[0] : NULL;
        if (text_is_one_of(verb, COMMITTING)) {
            commits = conditional = true;
            if (!printed)
                ref.title = text_equal(verb, "commit") ? option_text(arguments, 'm', "--message") : NULL;
        } else if (text_is_one_of(verb, PRINTING) && !printed) {
            printed = true;
            prints_new_hash = conditional;
        }
        conditional &= command->joint == JOINT_AND;
    }
    if (commits && !add_announced_commits(history, ref, output) && prints_new_hash && succeeded)
        add_first_hash(history, ref, output);
}

static bool is_gh_switch(const char *option)
{
    return strchr(option, '=') ||
           text_is_one_of(option, NAMES("--squash", "--merge", "--rebase", "--auto", "--admin", "--delete-branch",
                                        "--approve", "--comments", "--watch", "--web", "-m", "-s", "-r", "-d"));
}

/* The number or link that a `gh pr` or `gh issue` command is about, or NULL. An option's value is neither. */
static const char *gh_operand(struct strings arguments)
{
    for (size_t i = 2; i < arguments.count; i++) {
        const char *word = arguments.items[i], *before = arguments.items[i - 1], *digits = word + (*word == '#');
        bool is_value = *before == '-' && !is_gh_switch(before);
        if (!is_value && (text_starts_with(word, "https://") || (*digits && !digits[strspn(digits, DIGITS)])))
            return digits;
    }
    return NULL;
}

/* What carries over from one gh command to the next. */
struct gh_reading {
    const struct call *call;
    const char *unclaimed; /* the output from which no earlier command of the line took its link */
    int64_t *branch_pr;
};

/* The link that the command was given or printed. */
static bool find_gh_link(struct gh_reading *reading, int type, const char *operand, bool creates, struct link *link)
{
    const char *number = text_starts_with(operand, "https://") ? NULL : operand;
    const char *rest = operand && !number ? operand : reading->unclaimed;
    while (next_link(&rest, link)) {
        size_t length = (size_t)(link->end - link->value);
        if ((int)link->type == type &&
            (!number || (strlen(number) == length && !memcmp(link->value, number, length)))) {
            reading->unclaimed = creates ? rest : reading->unclaimed;
            return true;
        }
    }
    return false;
}

/* False also where it names a branch or a variable, which gh_operand passes over. */
static bool is_about_own_branch(struct strings arguments)
{
    for (size_t i = 2; i < arguments.count; i++)
        if (*arguments.items[i] != '-' && (*arguments.items[i - 1] != '-' || is_gh_switch(arguments.items[i - 1])))
            return false;
    return true;
}

static void find_gh_ref(struct history *history, struct ref ref, const struct gh_run *run, struct gh_reading *reading)
{
    static const char *const MAKING[] = {"create", "merge", "ready", NULL};
    static const char *const VISITING[] = {"view",    "checkout", "edit",  "checks", "diff",
                                           "comment", "review",   "close", "reopen", NULL};
    const char *noun = run->arguments.items[0], *verb = run->arguments.items[1];
    bool is_pr = text_equal(noun, "pr"), makes = text_is_one_of(verb, MAKING), creates = text_equal(verb, "create");
    if (!(is_pr || text_equal(noun, "issue")) || !(makes || text_is_one_of(verb, VISITING)))
        return;
    const char *operand = creates ? NULL : gh_operand(run->arguments);
    bool of_own_branch = is_pr && !operand && (creates || is_about_own_branch(run->arguments));
    ref.type = is_pr ? REF_PR : REF_ISSUE;
    if (creates && run->line_succeeded)
        ref.title = option_text(run->arguments, 't', "--title");

    struct arena scratch = {0};
    struct link link;
    const char *number = text_starts_with(operand, "https://") ? NULL : operand;
    if (of_own_branch && !creates && *reading->branch_pr)
        operand = number = arena_printf(&scratch, "%" PRId64, *reading->branch_pr);
    if (find_gh_link(reading, ref.type, operand, creates, &link)) {
        number = arena_strndup(&scratch, link.value, (size_t)(link.end - link.value));
        ref.url = arena_strndup(&scratch, link.start, (size_t)(link.end - link.start));
    }
    int64_t merged_ms = reading->call->end_ms ? reading->call->end_ms : ref.time_ms;
    ref.merged = is_pr && number && gh_run_shows_merge(run, number, &merged_ms);
    ref.merged_ms = ref.merged ? merged_ms : 0;
    ref.made = makes && (run->line_succeeded || ref.merged);
    if (number && (ref.url || ref.merged || run->line_succeeded)) {
        add_ref(history, ref, number, strlen(number));
        if (of_own_branch || (is_pr && text_equal(verb, "checkout")))
            text_to_int(number, reading->branch_pr);
    }
    arena_release(&scratch);
}

static bool changes_branch(const struct shell_command *command)
{
    struct strings arguments = arguments_for(command, "git");
    return arguments.count && text_is_one_of(arguments.items[0], NAMES("checkout", "switch")) &&
           !strings_contain(&arguments, "--");
}

static void find_shell_refs(struct history *history, struct ref ref, const char *output, struct gh_reading *reading)
{
    struct shell_line line = shell_split(reading->call->subject);
    bool succeeded = reading->call->status == CALL_OK;
    find_commits(history, ref, &line, succeeded, output);
    LIST_EACH (const struct shell_command, command, line.commands) {
        struct gh_run run = {&line, command, arguments_for(command, "gh"), succeeded, text_or(output, "")};
        if (run.arguments.count >= 2)
            find_gh_ref(history, ref, &run, reading);
        else if (changes_branch(command))
            *reading->branch_pr = 0;
    }
    shell_line_release(&line);
}

static void find_mcp_refs(struct history *history, struct ref ref, const struct call *call, const char *output)
{
    bool about_pr = strstr(call->name, "pull_request");
    ref.type = about_pr ? REF_PR : strstr(call->name, "issue") ? REF_ISSUE : REF_COMMIT;
    ref.made = text_ends_with(call->name, "create_pull_request") || text_ends_with(call->name, "merge_pull_request") ||
               text_ends_with(call->name, "create_issue");
    cJSON *arguments = json_parse(call->arguments, NULL);
    int64_t number = about_pr ? json_int(arguments, "pullNumber", json_int(arguments, "pull_number", 0))
                              : json_int(arguments, "issue_number", 0);
    const char *sha = strstr(call->name, "commit") ? json_text(arguments, "sha") : NULL;
    const char *owner = json_text(arguments, "owner"), *name = json_text(arguments, "repo");
    if (strstr(call->name, "create_") && ref.made)
        ref.title = json_text(arguments, "title");
    if (text_ends_with(call->name, "merge_pull_request")) {
        cJSON *result = json_parse(output, NULL);
        ref.merged = json_true(result, "merged");
        ref.merged_ms = ref.merged ? MAX(call->time_ms, call->end_ms) : 0;
        cJSON_Delete(result);
    }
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

void refs_from_call(struct history *history, const struct call *call, const char *output, int64_t *branch_pr)
{
    struct ref ref = {.type = REF_COMMIT, .turn = call->turn, .time_ms = call->time_ms, .made = true};
    if (call->kind == CALL_SHELL && call->subject) {
        if (strstr(call->subject, "git ") || strstr(call->subject, "gh "))
            find_shell_refs(history, ref, output, &(struct gh_reading){call, output, branch_pr});
    } else if (call->status == CALL_OK && call->name && strstr(call->name, "github")) {
        find_mcp_refs(history, ref, call, output);
    }
}
