#include "store/source/kit/pr_merges.h"

#include "store/util/json.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_OBJECTS = 50
};

static bool has_argument(const struct gh_run *run, const char *const choices[])
{
    LIST_EACH (const char *const, word, run->arguments)
        if (text_is_one_of(*word, choices))
            return true;
    return false;
}

static bool says_any(const char *output, const char *const phrases[])
{
    for (; *phrases; phrases++)
        if (strstr(output, *phrases))
            return true;
    return false;
}

/* How many of the line's commands are `pr VERB`. Only if it is one is all such output this command's. */
static int count_runs(const struct shell_line *line, const char *verb)
{
    int count = 0;
    LIST_EACH (const struct shell_command, command, line->commands)
        for (size_t i = 1; i < command->words.count; i++)
            count += text_equal(command->words.items[i - 1], "pr") && text_equal(command->words.items[i], verb);
    return count;
}

/* On a terminal: "✓ Squashed and merged pull request acme/shop#12 (Round tax)". */
static bool announces_merge(const char *output, const char *number)
{
    static const char PHRASE[] = "erged pull request ";
    for (const char *at = output; (at = strstr(at, PHRASE));) {
        at += strlen(PHRASE);
        const char *after = text_after(text_after(at + strcspn(at, "# \n"), "#"), number);
        if (after && !isdigit((unsigned char)*after))
            return true;
    }
    return false;
}

/* A line's exit status is its last command's, and vouches for all that && leads up to it. One that follows || may
 * never have run. */
static bool exited_well(const struct gh_run *run)
{
    const struct shell_command *command = run->command;
    ptrdiff_t place = command - run->line->commands.items;
    if (place > 0 && command[-1].joint == JOINT_OR)
        return false;
    while (command->joint == JOINT_AND)
        command++;
    return run->line_succeeded && command->joint == JOINT_END;
}

/* Without a terminal gh merges in silence. It succeeds without a method only by joining a merge queue, and with one it
 * warns that the queue decides. It deletes branches only after the merge, so failing at that still tells of one. */
static bool merge_went_through(const struct gh_run *run, const char *number)
{
    if (announces_merge(run->output, number))
        return true;
    if (has_argument(run, NAMES("--auto", "--auto=true", "--disable-auto", "--help", "-h")) ||
        says_any(run->output, NAMES("merge queue", "queued to merge", "automatically merged")))
        return false;
    if (count_runs(run->line, "merge") == 1 &&
        says_any(run->output, NAMES("was already merged", "failed to delete local branch")))
        return true;
    return exited_well(run) && has_argument(run, NAMES("--merge", "--squash", "--rebase", "-m", "-s", "-r", "-md",
                                                       "-sd", "-rd", "-dm", "-ds", "-dr"));
}

static bool has_word(const char *line, const char *word)
{
    const char *at = strstr(line, word);
    return at && (at == line || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)]);
}

/* True if the user's own --jq or --template picks the state, and no text that others wrote. */
static bool prints_bare_state(const struct gh_run *run)
{
    bool asks_state = false, asks_prose = false;
    LIST_EACH (const char *const, word, run->arguments) {
        asks_state |= has_word(*word, "state");
        asks_prose |= says_any(*word, NAMES("title", "body", "comments", "reviews", "commits"));
    }
    return asks_state && !asks_prose;
}

enum printed_state {
    NO_STATE,
    NOT_MERGED,
    MERGED,
};

static enum printed_state state_in_json(const char *text, const char *number, bool is_alone, int64_t *merged_ms)
{
    /* Indented, it runs to the next brace that starts a line. */
    const char *close = text_starts_with(text, "{\n") || text_starts_with(text, "{\r\n") ? strstr(text, "\n}") : NULL;
    char *object = xstrndup(text, close ? (size_t)(close - text) + 2 : strcspn(text, "\n"));
    cJSON *pr = json_parse(object, NULL);
    free(object);
    int64_t wanted = 0, time_ms = json_time(pr, "mergedAt");
    text_to_int(number, &wanted);
    enum printed_state state = NO_STATE;
    if (json_int(pr, "number", is_alone ? wanted : 0) == wanted && (time_ms || json_text(pr, "state")))
        state = time_ms || json_is(pr, "state", "MERGED") ? MERGED : NOT_MERGED;
    if (state == MERGED && time_ms)
        *merged_ms = time_ms;
    cJSON_Delete(pr);
    return state;
}

/* The first state that is printed decides, since the description that follows may say anything. */
static bool view_says_merged(const struct gh_run *run, const char *number, int64_t *merged_ms)
{
    if (!says_any(run->output, NAMES("MERGED", "mergedAt")))
        return false;
    bool is_alone = count_runs(run->line, "view") == 1, is_bare = is_alone && prints_bare_state(run);
    enum printed_state state = NO_STATE;
    const char *rest = run->output, *start;
    int objects = 0;
    for (size_t length; !state && objects < MOST_OBJECTS && text_next_line(&rest, &start, &length);) {
        objects += *start == '{';
        char *line = xstrndup(start, length);
        if (*line == '{')
            state = state_in_json(start, number, is_alone, merged_ms);
        else if (is_alone && text_starts_with(line, "state:\t"))
            state = has_word(line, "MERGED") ? MERGED : NOT_MERGED;
        else if (is_bare && has_word(line, "MERGED"))
            state = MERGED;
        free(line);
    }
    return state == MERGED;
}

bool gh_run_shows_merge(const struct gh_run *run, const char *number, int64_t *merged_ms)
{
    if (text_equal(run->arguments.items[1], "merge"))
        return merge_went_through(run, number);
    return text_equal(run->arguments.items[1], "view") && view_says_merged(run, number, merged_ms);
}
