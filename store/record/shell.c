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

static const char *skip_here_document(const char *rest, const char *end_mark)
{
    const char *line;
    for (size_t length; text_next_line(&rest, &line, &length);) {
        size_t indent = strspn(line, "\t");
        if (length == indent + strlen(end_mark) && text_starts_with(line + indent, end_mark))
            break;
    }
    return text_or(rest, "");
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

static void end_command(struct shell_line *line, struct strings *words, enum shell_joint joint)
{
    if (words->count)
        LIST_ADD(line->commands, (struct shell_command){*words, joint});
    *words = (struct strings){0};
}

struct shell_line shell_split(const char *text)
{
    struct shell_line line = {0};
    struct strings words = {0};
    const char *end_mark = NULL;
    for (const char *at = text_or(text, ""); *(at += strspn(at, " \t\r()"));) {
        const char *arrow = at + (*at == '&' ? 1 : strspn(at, "0123456789"));
        if (*arrow == '<' || *arrow == '>') {
            bool here_document = strspn(arrow, "<") == 2;
            at = arrow + strspn(arrow, here_document ? "<- " : "<>& ");
            const char *target = take_word(&at, &line.arena);
            end_mark = here_document ? target : end_mark;
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (text_starts_with(at, "\\\n")) {
            at += 2;
        } else if (strchr("\n;&|", *at)) {
            bool starts_document = end_mark && *at == '\n';
            end_command(&line, &words, take_joint(&at));
            at = starts_document ? skip_here_document(at, end_mark) : at;
            end_mark = starts_document ? NULL : end_mark;
        } else {
            const char *word = take_word(&at, &line.arena);
            if (words.count || !is_prelude(word))
                LIST_ADD(words, word);
        }
    }
    end_command(&line, &words, JOINT_END);
    if (line.commands.count)
        LIST_LAST(line.commands)->joint = JOINT_END;
    return line;
}

void shell_line_release(struct shell_line *line)
{
    LIST_EACH (struct shell_command, command, line->commands)
        LIST_RELEASE(command->words);
    LIST_RELEASE(line->commands);
    arena_release(&line->arena);
}
