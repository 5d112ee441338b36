/* Something that a question can be given, declared once for an option of a command and a parameter of an MCP tool. */
#pragma once

#include "store/util/arena.h"

enum parameter_flag {
    PARAMETER_OPERAND = 1 << 0,     /* on the command line it stands by itself, in the order of the list */
    PARAMETER_REST = 1 << 1,        /* an operand that takes all the words that are left */
    PARAMETER_REQUIRED = 1 << 2,    /* for MCP only; a command counts its operands */
    PARAMETER_COUNT = 1 << 3,       /* a whole number from 1 to PARAMETER_MOST_COUNT */
    PARAMETER_LIST = 1 << 4,        /* given again, it adds to its value after a comma */
    PARAMETER_FOR_PERSONS = 1 << 5, /* MCP does not offer it */
    PARAMETER_FOR_AGENTS = 1 << 6,  /* the command does not offer it */
};

enum {
    PARAMETER_MOST_COUNT = 1000000000
};

/* Write these with designated initialisers. A NULL name ends a list. */
struct parameter {
    const char *name;       /* without dashes */
    const char *value;      /* its name in the help, or choices as "day|week", which are enforced; NULL for a flag */
    const char *help;       /* without a full stop; agents_fill_in completes it */
    const char *agent_help; /* where an agent needs other words */
    unsigned flags;
};
