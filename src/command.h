/* A command is one file in commands/ and one line in command_table.c. Help, the manual page and completions walk the
 * table. A report's command is made from its row in store/ops/report_table.c. */
#pragma once

#include "store/ops/rows.h"
#include "store/query/filter.h"
#include "store/query/query.h"

enum command_flag {
    READS_HISTORY = 1 << 0, /* the index is refreshed first (unless --no-refresh) and `query` is open */
    TAKES_FILTERS = 1 << 1, /* --repo --branch --agent --device --since --until */
    PRINTS_JSON = 1 << 2,
    PRINTS_CSV = 1 << 3,
    UNLISTED = 1 << 4,        /* for daybook's own use */
    TAKES_PATHS = 1 << 5,     /* of the user's own files, so --demo does not move it into the demo's repository */
    TAKES_LIMIT = 1 << 6,     /* --limit, for a list */
    SKIPS_REFRESH = 1 << 7,   /* with READS_HISTORY: as if --no-refresh were given */
    SERVES_A_CLIENT = 1 << 8, /* no person reads its errors: it runs on a broken config too, and leaves the news */
};

struct option_info {
    const char *name;  /* without dashes; NULL ends a list */
    const char *value; /* its name in the help, or choices as "md|html|jsonl", which are enforced; NULL for a flag */
    const char *help;
};

struct given_option {
    const char *name, *value;
};

struct invocation {
    const struct command *command;
    struct strings operands;
    LIST(struct given_option) options;
    enum output_format format;
    struct filter filter; /* `all` is set by an option of that name */
    size_t limit;         /* SIZE_MAX without --limit */
    struct settings settings;
    struct query *query;
    bool must_refresh;  /* even with --no-refresh: the index was thrown away */
    struct arena arena; /* lives until the command ends */
};

enum {
    ANY_NUMBER = 1 << 30
};

struct command {
    const char *name;
    const char *operands;              /* for the usage line: "ID TAG…" */
    const char *summary;               /* one line, without a full stop */
    const char *details;               /* more for --help and the manual page; may be NULL */
    const struct option_info *options; /* its own; may be NULL */
    unsigned flags;
    int fewest_operands, most_operands;
    /* On false, main prints the message and exits with 2 for ERROR_USAGE, else 1. */
    bool (*run)(struct invocation *invocation, struct error *err);
    const struct report *report; /* that it was made from, or NULL */
};

/* Ends with NULL. The first is the browser, which runs when no command is named. */
const struct command *const *command_table(void);
/* Adds the command's own options, then those that its flags bring, then those of every command. */
struct option_list {
    const struct option_info **items;
    size_t count, capacity;
};
void command_options(const struct command *command, struct option_list *out);

/* The option's last value, "" for a flag that was given, or NULL. */
const char *invocation_option(const struct invocation *invocation, const char *name);
/* The value of an option such as --limit: a whole number from 1. Fails with ERROR_USAGE. */
bool count_parse(const char *option, const char *value, int64_t *out, struct error *err);
/* The operands from `first` on, joined by spaces. */
const char *invocation_text(struct invocation *invocation, size_t first);
/* For commands that decide themselves: refreshes as READS_HISTORY does, and opens `query` if it is not open.
 * After writing the journal, call it again for the index to follow. */
bool invocation_open_history(struct invocation *invocation, struct error *err);
