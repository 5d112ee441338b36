/* Reads a recorded shell command far enough to tell which programs it ran. Nothing is expanded or run. */
#pragma once

#include "store/util/arena.h"

enum shell_joint {
    JOINT_END,
    JOINT_THEN, /* a line end, ; or & */
    JOINT_AND,
    JOINT_OR,
    JOINT_PIPE,
};

struct shell_command {
    struct strings words;   /* at least one; without quotes, redirections, here-documents or leading NAME=value */
    enum shell_joint joint; /* to the next */
    const char *output;     /* the file that > or >> sends its standard output to, or NULL */
    const char *document;   /* the text of its here-document, or NULL */
    int depth;              /* of the parentheses around it */
    int shared_depth;       /* how many of those it shares with the command before */
};

struct shell_line {
    struct arena arena;
    LIST(struct shell_command) commands;
};

/* `text` may be NULL, or cut short. */
struct shell_line shell_split(const char *text);
void shell_line_release(struct shell_line *line);
