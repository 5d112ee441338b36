#include "store/report/advice/recipe.h"

#include "store/record/shell.h"
#include "store/report/outcome.h"
#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    LONGEST_RECIPE = 160 /* bytes */
};

/* Their failing is an answer, or about one path, and teaches nothing about the repository. */
static const char *const LOOKING[] = {"cat",   "ls",   "grep", "rg",   "find",  "head",  "tail",  "sed",
                                      "awk",   "wc",   "echo", "cd",   "test",  "[",     "which", "command",
                                      "type",  "diff", "cmp",  "stat", "file",  "sleep", "true",  "false",
                                      "pgrep", "nl",   "cp",   "mv",   "mkdir", NULL};
/* Ways past an obstacle that no instructions should teach, and ways to succeed without doing the job. */
static const char *const RISKY[] = {"sudo",
                                    "rm",
                                    "-f",
                                    "--force",
                                    "--force-with-lease",
                                    "--no-verify",
                                    "--hard",
                                    "--insecure",
                                    "--break-system-packages",
                                    "-auto-approve",
                                    "--passWithNoTests",
                                    "--updateSnapshot",
                                    "--dry-run",
                                    "--help",
                                    "-h",
                                    "--version",
                                    NULL};
static const char *const BUILDERS[] = {"npm",   "pnpm",   "yarn",    "bun",   "cargo", "go",     "make",
                                       "just",  "gradle", "gradlew", "mvn",   "mvnw",  "dotnet", "swift",
                                       "bazel", "zig",    "cmake",   "meson", "mix",   NULL};
/* Programs that stand in for one another. */
static const char *const FAMILIES[][5] = {
    {"npm", "pnpm", "yarn", "bun"}, {"npx", "bunx", "pnpx"}, {"python", "python3", "py"}, {"pip", "pip3"},
    {"gradle", "./gradlew"},        {"mvn", "./mvnw"},       {"terraform", "tofu"},       {"docker", "podman"},
};

static bool builds(const struct strings *words)
{
    const char *program = path_name(words->items[0]);
    bool has_target = false;
    for (size_t i = 1; i < words->count; i++) {
        if (text_is_one_of(words->items[i], WORDS("build", "--build", "compile", "assemble", "package")))
            return text_is_one_of(program, BUILDERS) || text_starts_with(words->items[0], "./");
        has_target |= !strchr("-0123456789", *words->items[i]);
    }
    return !has_target && text_is_one_of(program, WORDS("make", "ninja"));
}

/* Agents put `cd /the/whole/path &&` before commands. Only what lies below the root matters. */
static const char *from_root(const char *command, const char *root, struct arena *arena)
{
    const char *path = text_after(command, "cd "), *end = path ? strstr(path, " && ") : NULL;
    if (!end || !root)
        return command;
    size_t quoted = end - path > 2 && strchr("'\"", *path);
    const char *below = path_below(root, arena_strndup(arena, path + quoted, (size_t)(end - path) - 2 * quoted));
    if (!below || strchr(below, ' '))
        return command;
    return *below ? arena_printf(arena, "cd %s%s", below, end) : end + strlen(" && ");
}

static bool split_words(struct recipe *recipe, struct arena *arena)
{
    recipe->words = arena_alloc(arena, (strlen(recipe->text) / 2 + 1) * sizeof *recipe->words);
    char *rest = NULL;
    for (char *word = strtok_r(arena_strdup(arena, recipe->text), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        if (text_is_one_of(word, RISKY))
            return false;
        recipe->words[recipe->word_count++] = word;
    }
    return recipe->word_count;
}

bool recipe_of(const char *command, const char *root, struct arena *arena, struct recipe *out)
{
    command = from_root(text_skip_space(text_or(command, "")), root, arena);
    size_t length = strlen(command) - (text_ends_with(command, " 2>&1") ? strlen(" 2>&1") : 0);
    if (length > LONGEST_RECIPE || strpbrk(command, "`\n\r\t"))
        return false;
    *out = (struct recipe){.text = arena_strndup(arena, command, length)};
    struct shell_line line = shell_split(out->text);
    bool is_fit = line.commands.count && !strpbrk(out->text, "<>") && split_words(out, arena);
    LIST_EACH (const struct shell_command, part, line.commands)
        is_fit &= part->joint == JOINT_AND || part->joint == JOINT_END;
    if (is_fit) {
        const struct strings *words = &LIST_LAST(line.commands)->words;
        out->program = arena_strdup(arena, words->items[0]);
        is_fit = !text_is_one_of(out->program, LOOKING);
        if (!text_is_one_of(out->program, WORDS("git", "gh")))
            out->purpose = command_runs_tests(out->text) ? PURPOSE_TEST : builds(words) ? PURPOSE_BUILD : PURPOSE_OTHER;
    }
    shell_line_release(&line);
    return is_fit;
}

bool programs_are_kin(const char *a, const char *b)
{
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (text_is_one_of(a, FAMILIES[i]) && text_is_one_of(b, FAMILIES[i]))
            return true;
    return false;
}

static size_t shared_ending(const struct recipe *a, const struct recipe *b)
{
    size_t shared = 0;
    while (shared < MIN(a->word_count, b->word_count) &&
           text_equal(a->words[a->word_count - 1 - shared], b->words[b->word_count - 1 - shared]))
        shared++;
    return shared;
}

static bool differ_only_in_options(const struct recipe *a, const struct recipe *b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a->word_count && *a->words[i] == '-')
            i++;
        while (j < b->word_count && *b->words[j] == '-')
            j++;
        if (i == a->word_count || j == b->word_count || !text_equal(a->words[i], b->words[j]))
            return i == a->word_count && j == b->word_count;
    }
}

static bool names_a_path(const char *word)
{
    return strpbrk(word, "/.") && *word != '-';
}

/* Passing fewer tests is not another way to pass them. */
static bool picks_tests(const struct recipe *recipe)
{
    for (size_t i = 1; i < recipe->word_count; i++)
        if ((names_a_path(recipe->words[i]) && !text_equal(recipe->words[i], "./...")) ||
            text_is_one_of(recipe->words[i], WORDS("-k", "-t", "-run", "--", "--grep", "--filter")))
            return true;
    return false;
}

static const char *leading_words(const struct recipe *recipe, size_t dropped, struct arena *arena)
{
    struct buf text = {0};
    for (size_t i = 0; i + dropped < recipe->word_count; i++)
        buf_join(&text, " ", recipe->words[i]);
    return arena_take(arena, &text);
}

bool recipe_replaces(const struct recipe *worked, const struct recipe *failed, bool was_not_found, struct arena *arena,
                     struct substitute *out)
{
    size_t shared = shared_ending(worked, failed);
    bool other_program = !text_equal(worked->program, failed->program);
    bool same_arguments = shared && shared + 1 == failed->word_count && shared + 1 == worked->word_count;
    if (other_program &&
        ((shared && programs_are_kin(worked->program, failed->program)) || (was_not_found && same_arguments))) {
        *out = (struct substitute){worked->program, failed->program, true};
        return true;
    }
    bool is_wrapped = shared == failed->word_count && !text_equal(worked->program, "git");
    bool same_job = worked->purpose != PURPOSE_OTHER && worked->purpose == failed->purpose &&
                    !text_starts_with(worked->text, failed->text) && (shared || !picks_tests(worked));
    if (text_equal(worked->text, failed->text) || !(is_wrapped || same_job || differ_only_in_options(worked, failed)))
        return false;
    /* The files and options that both end with were that day's business. */
    size_t dropped = 0;
    for (; dropped < shared && dropped + 1 < MIN(worked->word_count, failed->word_count); dropped++) {
        const char *word = failed->words[failed->word_count - 1 - dropped];
        if (*word != '-' && !names_a_path(word))
            break;
    }
    *out = (struct substitute){leading_words(worked, dropped, arena), leading_words(failed, dropped, arena), false};
    return true;
}

static bool is_subcommand(const char *word)
{
    return *word >= 'a' && *word <= 'z' && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789:-")];
}

const char *command_name(const char *command, struct arena *arena)
{
    struct shell_line line = shell_split(command);
    const struct strings *words = line.commands.count ? &LIST_LAST(line.commands)->words : NULL;
    struct buf name = {0};
    for (size_t i = 0; words && !text_is_one_of(words->items[0], LOOKING) && i < MIN(words->count, 3); i++) {
        if (i && (!is_subcommand(words->items[i]) ||
                  (i == 2 && !text_is_one_of(words->items[1], WORDS("run", "exec", "pr")))))
            break;
        buf_join(&name, " ", words->items[i]);
    }
    shell_line_release(&line);
    return text_or(arena_take(arena, &name), NULL);
}

bool command_checks_state(const char *command)
{
    struct shell_line line = shell_split(command);
    bool asks_git = false;
    LIST_EACH (const struct shell_command, part, line.commands)
        asks_git |= text_is_one_of(part->words.items[0], WORDS("git", "gh"));
    shell_line_release(&line);
    return asks_git || command_runs_tests(command);
}
