#include "store/source/kit/shell_changes.h"

#include "store/record/shell.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_CHANGES = 200,
    DEEPEST_SUBSHELL = 8
};

/* Where a command runs. After `cd "$DIR"` it is lost, and relative paths say nothing. */
struct whereabouts {
    const char *folder;
    bool lost;
};

struct walk {
    struct shell_changes *out;
    const char *first_folder;
    struct whereabouts here;
};

bool shell_may_change_files(const char *command)
{
    for (const char *const *sign = NAMES(">", "git ", "sed ", "rm ", "mv ", "cp ", "tee ", "touch ", "perl ");
         command && *sign; sign++)
        if (strstr(command, *sign))
            return true;
    return false;
}

static bool is_literal(const char *word)
{
    return *word && *word != '~' && !strpbrk(word, "$`*?{\n") && !text_ends_with(word, ELLIPSIS);
}

/* NULL where the text does not tell. */
static const char *resolved(const struct walk *walk, const char *word)
{
    if (!is_literal(word) || (walk->here.lost && !path_is_absolute(word)))
        return NULL;
    return arena_adopt(&walk->out->arena, path_resolve(walk->here.folder, word));
}

static bool is_scratch(const struct walk *walk, const char *path)
{
    if (text_equal(path_name(path), "nul") || strstr(path, "/.git/"))
        return true;
    if (text_is_one_of(strrchr(path_name(path), '.'), NAMES(".log", ".pid", ".sock")))
        return true;
    if (path_below(walk->first_folder, path) && !text_equal(walk->first_folder, "/"))
        return false;
    for (const char *const *folder = NAMES("/dev", "/tmp", "/private/tmp", "/var/tmp", "/var/folders", "/proc");
         *folder; folder++)
        if (path_below(*folder, path))
            return true;
    return false;
}

static void add_change(struct walk *walk, const char *word, enum touch_kind kind, const char *content)
{
    const char *path = resolved(walk, word);
    if (!path || text_ends_with(word, "/") || is_scratch(walk, path) || walk->out->files.count == MOST_CHANGES)
        return;
    LIST_ADD(walk->out->files, (struct shell_change){path, kind, arena_strdup(&walk->out->arena, content)});
}

/* The words after the program that are no options, nor the values of `options_with_value`. */
static struct strings operands_of(struct strings words, const char *const options_with_value[])
{
    struct strings operands = {0};
    bool options_ended = false;
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        if (options_ended || *word != '-')
            LIST_ADD(operands, word);
        else if (text_equal(word, "--"))
            options_ended = true;
        else if (text_is_one_of(word, options_with_value))
            i++;
    }
    return operands;
}

/* True if a run of short options, such as -rf or -pi.bak, has one of the letters. */
static bool has_short_option(struct strings words, const char *letters)
{
    for (size_t i = 1; i < words.count; i++)
        for (const char *at = *words.items[i] == '-' ? words.items[i] + 1 : ""; isalnum((unsigned char)*at); at++) {
            if (strchr(letters, *at))
                return true;
            if (*at == 'M' || *at == 'I') /* the rest is the option's value, as in perl -Mstrict */
                break;
        }
    return false;
}

static bool has_long_option(struct strings words, const char *start)
{
    LIST_EACH (const char *const, word, words)
        if (text_starts_with(*word, start))
            return true;
    return false;
}

static bool has_extension(const char *word)
{
    const char *name = path_name(word), *dot = strrchr(name, '.');
    return dot && dot > name && isalpha((unsigned char)dot[1]);
}

/* sed and perl take their script from an option, or else from the first operand. BSD's sed has a word after -i for
 * the backup's suffix, which is empty or starts with a dot. */
static void add_edits_in_place(struct walk *walk, struct strings words)
{
    if (!has_short_option(words, "i") && !has_long_option(words, "--in-place"))
        return;
    bool has_script = has_long_option(words, "--expression") || has_long_option(words, "--file");
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        bool is_short = word[0] == '-' && word[1] != '-' && !strchr(word, '.');
        if ((is_short && strchr("ef", word[strlen(word) - 1])) ||
            text_is_one_of(word, NAMES("--expression", "--file"))) {
            has_script = true;
            i++;
        } else if (*word == '-' || !*word || (*word == '.' && text_equal(words.items[i - 1], "-i") && !has_script)) {
            continue;
        } else if (has_script) {
            add_change(walk, word, TOUCH_EDIT, NULL);
        } else {
            has_script = true;
        }
    }
}

/* What `rm -r` removes is mostly a folder, and often one that a build made. */
static void add_removals(struct walk *walk, struct strings words)
{
    if (has_long_option(words, "--cached") || has_long_option(words, "--dry-run"))
        return;
    bool recursive = has_short_option(words, "rR") || has_long_option(words, "--recursive");
    struct strings files = operands_of(words, NAMES("--pathspec-from-file"));
    LIST_EACH (const char *const, file, files)
        if (!recursive || has_extension(*file))
            add_change(walk, *file, TOUCH_DELETE, NULL);
    LIST_RELEASE(files);
}

/* The disk is not asked whether the target is a folder: it is taken for one if it lacks the source's kind of name. */
static void add_transfers(struct walk *walk, struct strings words, bool moves)
{
    if (has_short_option(words, "trRa") || has_long_option(words, "--target") || has_long_option(words, "--recursive"))
        return;
    struct strings files = operands_of(words, NAMES("-S"));
    for (size_t i = 0; i + 1 < files.count; i++) {
        const char *from = files.items[i], *to = *LIST_LAST(files);
        bool into_folder = files.count > 2 || text_ends_with(to, "/") || text_is_one_of(to, NAMES(".", "..")) ||
                           (has_extension(from) && !strchr(path_name(to), '.'));
        if (moves)
            add_change(walk, from, TOUCH_DELETE, NULL);
        add_change(walk, into_folder ? arena_printf(&walk->out->arena, "%s/%s", to, path_name(from)) : to, TOUCH_CREATE,
                   NULL);
    }
    LIST_RELEASE(files);
}

static void add_operands(struct walk *walk, struct strings words, const char *const options_with_value[],
                         const char *content)
{
    struct strings files = operands_of(words, options_with_value);
    LIST_EACH (const char *const, file, files)
        add_change(walk, *file, TOUCH_EDIT, content);
    LIST_RELEASE(files);
}

static void change_folder(struct walk *walk, const char *word)
{
    const char *folder = word && !text_equal(word, "-") ? resolved(walk, word) : NULL;
    walk->here = (struct whereabouts){folder, !folder};
}

static struct strings words_from(struct strings words, size_t first)
{
    return (struct strings){words.items + first, words.count - first, 0};
}

static void add_git_changes(struct walk *walk, struct strings words)
{
    struct whereabouts before = walk->here;
    size_t at = 1;
    for (; at + 2 < words.count && text_is_one_of(words.items[at], NAMES("-C", "-c")); at += 2)
        if (text_equal(words.items[at], "-C"))
            change_folder(walk, words.items[at + 1]);
    const char *verb = at < words.count ? words.items[at] : NULL;
    if (text_equal(verb, "rm"))
        add_removals(walk, words_from(words, at));
    else if (text_equal(verb, "mv"))
        add_transfers(walk, words_from(words, at), true);
    else if (text_is_one_of(verb, NAMES("commit", "cherry-pick", "revert")))
        walk->out->git_folder = walk->here.folder;
    walk->here = before;
}

static struct strings own_words(const struct shell_command *command)
{
    size_t first = 0;
    while (first + 1 < command->words.count && text_is_one_of(command->words.items[first], NAMES("sudo", "command")))
        first++;
    return words_from(command->words, first);
}

static void add_changes_of(struct walk *walk, const struct shell_command *command)
{
    struct strings words = own_words(command);
    const char *program = path_name(words.items[0]);
    if (text_is_one_of(program, NAMES("sed", "gsed", "perl")))
        add_edits_in_place(walk, words);
    else if (text_equal(program, "rm"))
        add_removals(walk, words);
    else if (text_is_one_of(program, NAMES("mv", "cp")))
        add_transfers(walk, words, text_equal(program, "mv"));
    else if (text_equal(program, "tee"))
        add_operands(walk, words, NAMES("--output-error"), command->document);
    else if (text_equal(program, "touch"))
        add_operands(walk, words, NAMES("-t", "-d", "-r"), NULL);
    else if (text_equal(program, "git"))
        add_git_changes(walk, words);
    /* In a test or a sum, > compares. */
    bool compares =
        text_equal(program, "[[") || (command->output && !command->output[strspn(command->output, "=0123456789")]);
    if (command->output && !compares)
        add_change(walk, command->output, TOUCH_EDIT,
                   text_equal(program, "cat") && words.count == 1 ? command->document : NULL);
}

static bool complains(const char *output, const char *name)
{
    for (const char *at = output; *name && (at = strstr(at, name)); at++)
        if ((at == output || strchr(" \n", at[-1])) && at[strlen(name)] == ':')
            return true;
    return false;
}

/* A line's exit status is its last command's, so after `sed -i … && make test` it is mostly the tests that failed.
 * Commands on the way there count as run if they are of the kind that says so when it fails, and none has. */
static size_t commands_that_ran(const struct shell_line *line, const char *failure)
{
    if (!failure)
        return line->commands.count;
    size_t last_list = line->commands.count ? line->commands.count - 1 : 0;
    while (last_list && line->commands.items[last_list - 1].joint != JOINT_THEN)
        last_list--;
    size_t ran = 0;
    for (size_t i = 0; i < line->commands.count; i++) {
        const struct shell_command *command = &line->commands.items[i];
        const char *program = path_name(own_words(command).items[0]);
        if (complains(failure, program) && !text_equal(program, "make") && i + 1 < line->commands.count)
            return i;
        if (command->output && complains(failure, command->output))
            return i;
        if (i >= last_list && !text_is_one_of(program, NAMES("cd", "mkdir", "cat", "echo", "printf", "sed", "perl",
                                                             "rm", "mv", "cp", "tee", "touch")))
            return i;
        ran = i < last_list ? i + 1 : last_list;
    }
    return ran;
}

struct shell_changes shell_changes_of(const char *command, const char *folder, const char *failure)
{
    struct shell_changes changes = {0};
    struct walk walk = {&changes, folder, {arena_strdup(&changes.arena, folder), false}};
    struct shell_line line = shell_split(command);
    struct whereabouts outside[DEEPEST_SUBSHELL] = {0};
    int depth = 0;
    size_t ran = commands_that_ran(&line, failure);
    for (size_t i = 0; i < ran; i++) {
        const struct shell_command *next = &line.commands.items[i];
        /* A subshell's `cd` ends with it. */
        while (depth > next->shared_depth)
            walk.here = outside[--depth];
        while (depth < MIN(next->depth, DEEPEST_SUBSHELL))
            outside[depth++] = walk.here;
        if (text_is_one_of(next->words.items[0], NAMES("cd", "pushd", "popd")))
            change_folder(&walk, next->words.count > 1 ? *LIST_LAST(next->words) : NULL);
        else if (i == 0 || next[-1].joint != JOINT_OR) /* what follows || seldom ran */
            add_changes_of(&walk, next);
    }
    shell_line_release(&line);
    return changes;
}

void shell_changes_release(struct shell_changes *changes)
{
    LIST_RELEASE(changes->files);
    arena_release(&changes->arena);
}
