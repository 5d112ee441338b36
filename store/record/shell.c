#include "store/record/shell.h"

#include "store/util/text.h"

#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static const char *skip_quoted(const char *at, struct buf *word)
{
    char quote = *at++;
    for (; *at && *at != quote; at++) {
        at += quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]);
        buf_putc(word, *at);
    }
    return at + !!*at;
}

static const char *take_word(const char **rest, struct arena *arena)
{
    struct buf word = {0};
    const char *at = *rest;
    while (*at && !strchr(" \t\r\n;&|()<>", *at))
        if (*at == '\'' || *at == '"') {
            at = skip_quoted(at, &word);
        } else {
            at += *at == '\\' && at[1] && strchr(" \\'\"$;&|()<>", at[1]);
            buf_putc(&word, *at++);
        }
    *rest = at;
    return arena_take(arena, &word);
}

/* Gives the text up to the line that holds only `end_mark`, and steps past that. */
static const char *take_here_document(const char **rest, const char *end_mark, struct arena *arena)
{
    const char *start = *rest, *end = start, *line;
    for (size_t length; text_next_line(rest, &line, &length); end = text_or(*rest, line + length)) {
        size_t indent = strspn(line, "\t");
        if (length == indent + strlen(end_mark) && text_starts_with(line + indent, end_mark))
            break;
    }
    *rest = text_or(*rest, "");
    return arena_strndup(arena, start, (size_t)(end - start));
}

static enum shell_joint take_joint(const char **rest)
{
    const char *at = *rest;
    bool doubled = strchr("&|", *at) && at[1] == *at;
    *rest += 1 + (doubled || text_starts_with(at, "|&"));
    return *at == '|' ? (doubled ? JOINT_OR : JOINT_PIPE) : doubled ? JOINT_AND : JOINT_THEN;
}

static bool is_prelude(const char *word)
{
    size_t name = strspn(word, NAME_CHARACTERS);
    return (name && word[name] == '=') ||
           text_is_one_of(word, (const char *const[]){"{", "}", "if", "then", "else", "do", NULL});
}

struct splitting {
    struct shell_line line;
    struct shell_command command; /* the one being read */
    int depth, shallowest;        /* of parentheses: now, and the least since the last command began */
    const char *end_mark;         /* of a here-document that starts on the next line */
    size_t document_owner;
};

static void end_command(struct splitting *splitting, enum shell_joint joint)
{
    splitting->command.joint = joint;
    if (splitting->command.words.count)
        LIST_ADD(splitting->line.commands, splitting->command);
    splitting->command = (struct shell_command){0};
}

static void take_redirection(struct splitting *splitting, const char **rest, const char *arrow)
{
    bool here_document = strspn(arrow, "<") == 2;
    bool of_output = *arrow == '>' && (arrow == *rest || **rest == '&' || **rest == '1');
    size_t length = strspn(arrow, here_document ? "<- " : "<>& ");
    *rest = arrow + length;
    const char *target = take_word(rest, &splitting->line.arena);
    if (here_document) {
        splitting->end_mark = target;
        splitting->document_owner = splitting->line.commands.count;
    } else if (of_output && !memchr(arrow, '&', length)) {
        splitting->command.output = target;
    }
}

static void take_end_of_command(struct splitting *splitting, const char **rest)
{
    struct shell_line *line = &splitting->line;
    bool starts_document = splitting->end_mark && **rest == '\n';
    end_command(splitting, take_joint(rest));
    if (!starts_document)
        return;
    const char *document = take_here_document(rest, splitting->end_mark, &line->arena);
    if (splitting->document_owner < line->commands.count)
        line->commands.items[splitting->document_owner].document = document;
    splitting->end_mark = NULL;
}

static void add_word(struct splitting *splitting, const char *word)
{
    struct shell_command *command = &splitting->command;
    if (!command->words.count) {
        if (is_prelude(word))
            return;
        command->depth = splitting->depth;
        command->shared_depth = splitting->shallowest;
        splitting->shallowest = splitting->depth;
    }
    LIST_ADD(command->words, word);
}

struct shell_line shell_split(const char *text)
{
    struct splitting splitting = {0};
    for (const char *at = text_or(text, ""); *(at += strspn(at, " \t\r"));) {
        const char *arrow = at + (*at == '&' ? 1 : strspn(at, "0123456789"));
        if (*at == '(' || *at == ')') {
            splitting.depth = *at++ == '(' ? splitting.depth + 1 : MAX(splitting.depth - 1, 0);
            splitting.shallowest = MIN(splitting.shallowest, splitting.depth);
        } else if (*arrow == '<' || *arrow == '>') {
            take_redirection(&splitting, &at, arrow);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (text_starts_with(at, "\\\n")) {
            at += 2;
        } else if (strchr("\n;&|", *at)) {
            take_end_of_command(&splitting, &at);
        } else {
            add_word(&splitting, take_word(&at, &splitting.line.arena));
        }
    }
    end_command(&splitting, JOINT_END);
    if (splitting.line.commands.count)
        LIST_LAST(splitting.line.commands)->joint = JOINT_END;
    return splitting.line;
}

void shell_line_release(struct shell_line *line)
{
    LIST_EACH (struct shell_command, command, line->commands)
        LIST_RELEASE(command->words);
    LIST_RELEASE(line->commands);
    arena_release(&line->arena);
}
