#include "ui/core/actions.h"

#include "store/util/text.h"

#include <string.h>
#include <strings.h>

const struct action_info ACTIONS[ACTION_COUNT] = {
    [ACTION_BROWSE] = {"browse", "b 1", SCOPE_ALL, "Show the sessions", "Views"},
    [ACTION_STANDUP] = {"standup", "s 2", SCOPE_ALL, "Show the standup", NULL},
    [ACTION_COST] = {"cost", "c 3", SCOPE_ALL, "Show tokens and cost", NULL},
    [ACTION_TIPS] = {"tips", "t 4", SCOPE_ALL, "Show tips, cost tips and improve", NULL},
    [ACTION_SQL] = {"sql", ": 5", SCOPE_ALL, "Query the history with SQL", NULL},
    [ACTION_NOW] = {"now", "u 6", SCOPE_ALL, "Show the agents that are running", NULL},
    [ACTION_DIFF] = {"diff", "d", SCOPE_ALL, "Show all that the session changed", NULL},
    [ACTION_HELP] = {"help", "? F1", SCOPE_ALL, "List the keys", NULL},
    [ACTION_SOURCES] = {"sources", "!", SCOPE_ALL, "Show where daybook looked and what it skipped", NULL},
    [ACTION_REINDEX] = {"reindex", "R", SCOPE_ALL, "Read all history again", NULL},
    [ACTION_BACK] = {"back", "Esc", SCOPE_ALL, "Go back, or clear the search", NULL},
    [ACTION_REDRAW] = {"redraw", "Ctrl-L", SCOPE_ALL, "Draw the screen again", NULL},
    [ACTION_SUSPEND] = {"suspend", "Ctrl-Z", SCOPE_ALL, "Suspend to the shell", NULL},
    [ACTION_QUIT] = {"quit", "q Ctrl-C", SCOPE_ALL, "Quit", NULL},

    [ACTION_DOWN] = {"down", "j Down Ctrl-N", SCOPE_ALL, "Move down", "Moving"},
    [ACTION_UP] = {"up", "k Up Ctrl-P", SCOPE_ALL, "Move up", NULL},
    [ACTION_PAGE_DOWN] = {"page-down", "PgDn Ctrl-F", SCOPE_ALL, "Move down a page", NULL},
    [ACTION_PAGE_UP] = {"page-up", "PgUp Ctrl-B", SCOPE_ALL, "Move up a page", NULL},
    [ACTION_HALF_DOWN] = {"half-page-down", "Ctrl-D", SCOPE_ALL, "Move down half a page", NULL},
    [ACTION_HALF_UP] = {"half-page-up", "Ctrl-U", SCOPE_ALL, "Move up half a page", NULL},
    [ACTION_TOP] = {"top", "g Home", SCOPE_ALL, "Go to the top", NULL},
    [ACTION_BOTTOM] = {"bottom", "G End", SCOPE_ALL, "Go to the bottom", NULL},
    [ACTION_LEFT] = {"left", "h Left", SCOPE_ALL, "Scroll left, or go to the pane on the left", NULL},
    [ACTION_RIGHT] = {"right", "l Right", SCOPE_ALL, "Scroll right, or go to the pane on the right", NULL},
    [ACTION_NEXT_PANE] = {"next-pane", "Tab", SCOPE_ALL, "Go to the next pane", NULL},
    [ACTION_PREVIOUS_PANE] = {"previous-pane", "Shift-Tab", SCOPE_ALL, "Go to the previous pane", NULL},
    [ACTION_NEXT_TAB] = {"next-tab", "]", SCOPE_ALL, "Go to the view's next tab, repository or file", NULL},
    [ACTION_PREVIOUS_TAB] = {"previous-tab", "[", SCOPE_ALL, "Go to the previous tab, repository or file", NULL},
    [ACTION_OPEN] = {"open", "Enter", SCOPE_ALL, "Open what is under the cursor", NULL},
    [ACTION_COPY] = {"copy", "y", SCOPE_ALL, "Copy what is under the cursor, or a report as Markdown", NULL},

    [ACTION_SEARCH] = {"search", "/", SCOPE_ALL, "Search the sessions, or within the session or page", "Finding"},
    [ACTION_NEXT_MATCH] = {"next-match", "n", SCOPE_ALL, "Go to the next match", NULL},
    [ACTION_PREVIOUS_MATCH] = {"previous-match", "N", SCOPE_ALL, "Go to the previous match", NULL},
    [ACTION_AGENT] = {"agent", "a", SCOPE_LIST | SCOPE_REPORTS, "Show one agent at a time, then all", NULL},
    [ACTION_HERE] = {"here", ".", SCOPE_LIST | SCOPE_REPORTS, "Show only the repository that you started in", NULL},
    [ACTION_ORDER] = {"order", "o", SCOPE_LIST, "Order by newest or by best match", NULL},
    [ACTION_FLAT] = {"flat", "f", SCOPE_LIST, "Switch between one flat list and a list by repository", NULL},
    [ACTION_ONE_LINE] = {"one-line", "v", SCOPE_LIST, "Switch between one and two lines for each session", NULL},
    [ACTION_SHOW_EMPTY] = {"show-empty", "E", SCOPE_LIST, "Show empty sessions too", NULL},
    [ACTION_TAGS] = {"tags", "#", SCOPE_LIST, "List the tags, with counts", NULL},

    [ACTION_NEXT_TURN] = {"next-turn", "J", SCOPE_SESSION, "Go to the next turn, or hunk", "Reading"},
    [ACTION_PREVIOUS_TURN] = {"previous-turn", "K", SCOPE_SESSION, "Go to the previous turn, or hunk", NULL},
    [ACTION_FOLD] = {"fold", "Space", SCOPE_SESSION | SCOPE_STANDUP | SCOPE_COST,
                     "Fold or unfold what is under the cursor", NULL},
    [ACTION_FOLD_ALL] = {"fold-all", "Z", SCOPE_SESSION, "Fold or unfold every repository, or all of a turn", NULL},
    [ACTION_ZOOM] = {"zoom", "z", SCOPE_SESSION, "Give the pane the whole screen", NULL},
    [ACTION_RAW] = {"raw", "M", SCOPE_SESSION, "Show replies as Markdown source", NULL},
    [ACTION_PAGER] = {"pager", "p", SCOPE_SESSION, "Open the session or the tool call in $PAGER", NULL},
    [ACTION_EDIT_FILE] = {"edit-file", "e", SCOPE_SESSION, "Open the file in $EDITOR", NULL},
    [ACTION_RESUME] = {"resume", "r", SCOPE_SESSION | SCOPE_NOW, "Resume the session, or go to where it runs", NULL},
    [ACTION_COPY_RESUME] = {"copy-resume", "Y", SCOPE_SESSION, "Copy the command that resumes it", NULL},
    [ACTION_HAND_OFF] = {"hand-off", "H", SCOPE_SESSION | SCOPE_NOW, "Carry on in another agent, or copy a brief",
                         NULL},

    [ACTION_STAR] = {"star", "*", SCOPE_SESSION, "Star the session, or take the star away", "Journal"},
    [ACTION_TAG] = {"tag", "T", SCOPE_SESSION, "Add or remove tags", NULL},
    [ACTION_NOTE] = {"note", "m", SCOPE_SESSION, "Add a note, or edit the one under the cursor", NULL},
    [ACTION_NAME] = {"name", "C F2", SCOPE_SESSION, "Give it a name", NULL},
    [ACTION_BIND] = {"bind", "B", SCOPE_SESSION, "Bind it to a commit", NULL},
    [ACTION_UNBIND] = {"unbind", "U", SCOPE_SESSION, "Say that it is not behind a commit", NULL},
    [ACTION_HIDE] = {"hide", "X", SCOPE_SESSION, "Hide it everywhere", NULL},

    [ACTION_WIDEN] = {"widen", "w + =", SCOPE_REPORTS, "Cover a longer time", "Reports"},
    [ACTION_NARROW] = {"narrow", "W -", SCOPE_REPORTS, "Cover a shorter time", NULL},
    [ACTION_SORT] = {"sort", "o", SCOPE_COST, "Sort the cost table by the next column", NULL},
    [ACTION_REVERSE] = {"reverse", "O", SCOPE_COST, "Reverse its order", NULL},
    [ACTION_FORMAT] = {"format", "f", SCOPE_STANDUP, "Change the standup's format: full, short or Slack", NULL},
    [ACTION_LEAVE_OUT] = {"leave-out", "x", SCOPE_STANDUP, "Leave the item out of the copy, or take it back", NULL},
    [ACTION_TICK] = {"tick", "Space x", SCOPE_TIPS, "Tick a proposed instruction", NULL},
    [ACTION_APPLY] = {"apply", "A", SCOPE_TIPS, "Write the ticked instructions", NULL},

    [ACTION_EDIT_QUERY] = {"edit-query", "e i", SCOPE_SQL, "Edit the query", "SQL"},
    [ACTION_HISTORY] = {"history", "H", SCOPE_SQL, "List earlier queries", NULL},
    [ACTION_EXAMPLES] = {"examples", "x", SCOPE_SQL, "List example queries", NULL},
    [ACTION_SCHEMA] = {"schema", "T", SCOPE_SQL, "List the tables and columns", NULL},
    [ACTION_DIALECT] = {"dialect", "D", SCOPE_SQL, "Switch between SQLite and the cloud dialect", NULL},
};

static bool has_key(const struct keymap *keymap, int action, int32_t key)
{
    for (int i = 0; i < KEYS_PER_ACTION; i++)
        if (key && keymap->keys[action][i] == key)
            return true;
    return false;
}

enum action keymap_find(const struct keymap *keymap, int32_t key, unsigned scopes)
{
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        if ((ACTIONS[action].scopes & scopes) && has_key(keymap, action, key))
            return (enum action)action;
    return ACTION_NONE;
}

struct short_text keymap_key(const struct keymap *keymap, enum action action)
{
    return keymap->keys[action][0] ? key_label(keymap->keys[action][0]) : (struct short_text){""};
}

/* The error's message is the cause alone. */
static bool parse_keys(const char *names, int32_t keys[KEYS_PER_ACTION], struct error *err)
{
    memset(keys, 0, KEYS_PER_ACTION * sizeof *keys);
    if (strcasecmp(names, "none") == 0)
        return true;
    bool ok = true;
    for (int count = 0; ok && *(names = text_skip_space(names)); count++) {
        size_t length = strcspn(names, " \t");
        char *name = xstrndup(names, length - (length > 1 && names[length - 1] == ','));
        if (count == KEYS_PER_ACTION)
            ok = error_set(err, ERROR_USAGE, "an action takes at most %d keys", KEYS_PER_ACTION);
        else if (!(keys[count] = key_parse(name)))
            ok =
                error_set(err, ERROR_USAGE, "'%s' is not a key (such as x, X, Ctrl-X, Enter, Space, PgDn or F5)", name);
        free(name);
        names += length;
    }
    return ok;
}

/* The session list is shown together with a session, so their keys meet. */
static bool share_a_view(int one, int other)
{
    unsigned scopes = ACTIONS[one].scopes, browsing = SCOPE_LIST | SCOPE_SESSION;
    return ((scopes & browsing) ? scopes | browsing : scopes) & ACTIONS[other].scopes;
}

static void remove_key(int32_t keys[KEYS_PER_ACTION], int32_t key)
{
    int kept = 0;
    for (int i = 0; i < KEYS_PER_ACTION; i++)
        if (keys[i] != key)
            keys[kept++] = keys[i];
    while (kept < KEYS_PER_ACTION)
        keys[kept++] = 0;
}

static bool rebind(struct keymap *keymap, const struct config_entry *entry, bool configured[], struct error *err)
{
    int action = ACTION_NONE + 1;
    while (action < ACTION_COUNT && !text_equal(ACTIONS[action].name, entry->key))
        action++;
    if (action == ACTION_COUNT)
        return error_set(err, ERROR_USAGE, "[keys] has no action '%s'; a line there is ACTION = KEYS", entry->key);
    if (!parse_keys(entry->value, keymap->keys[action], err))
        return false;
    configured[action] = true;
    for (int i = 0; i < KEYS_PER_ACTION; i++) {
        int32_t key = keymap->keys[action][i];
        for (int other = ACTION_NONE + 1; other < ACTION_COUNT; other++) {
            if (other == action || !share_a_view(action, other) || !has_key(keymap, other, key))
                continue;
            if (configured[other])
                return error_set(err, ERROR_USAGE, "%s is already the key of %s", key_label(key).text,
                                 ACTIONS[other].name);
            remove_key(keymap->keys[other], key);
        }
    }
    return true;
}

bool keymap_load(const struct settings *settings, struct keymap *out, struct error *err)
{
    *out = (struct keymap){0};
    for (int action = ACTION_NONE + 1; action < ACTION_COUNT; action++)
        parse_keys(ACTIONS[action].keys, out->keys[action], NULL);
    bool configured[ACTION_COUNT] = {0};
    struct error cause;
    LIST_EACH (const struct config_entry, entry, settings->config) {
        if (!text_equal(entry->section, "keys"))
            continue;
        if (!rebind(out, entry, configured, &cause))
            return config_error(settings, entry->line, err, "%s", cause.message);
        if (!out->keys[ACTION_QUIT][0])
            return config_error(settings, entry->line, err, "this leaves no key for quit");
    }
    return true;
}
