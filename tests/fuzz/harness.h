/* What the fuzz targets share. They use the tests' helpers and cmocka's assertions, which abort here. */
#pragma once

#include "store/record/history.h"
#include "tests/support/support.h"

/* An input that stands for several files or texts has this between them. */
#define PART_SEPARATOR '\f'

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct bytes {
    const char *data;
    size_t length;
};

/* harness.c */
/* An empty scratch HOME, with no program on its PATH. */
void fuzz_enter_home(void);
void fuzz_leave_home(void);
/* One with a small history, indexed, for all inputs of the run. */
const struct settings *fuzz_lasting_home(void);
/* Takes the first part off `rest`. */
struct bytes fuzz_next_part(struct bytes *rest);
/* The same as a string, to be freed. */
NEVER_NULL char *fuzz_next_text(struct bytes *rest);

/* history_checks.c */
/* Valid UTF-8 with no control character but line ends and tabs. */
void check_safe_for_terminal(const char *text, size_t length);
/* The promises of history.h, and those of every form in which a history leaves. It masks the history. */
void check_history(struct history *history);
/* Finds every session in the HOME, reads it whole and checks it. */
void check_sources(const struct settings *settings);
/* The index must equal a fresh one, and every report must be made from it. */
void check_index_and_reports(void);

/* scratch_history.c */
/* True for a fixed share of inputs: those that get the checks too slow for all. */
bool fuzz_goes_deep(const uint8_t *data, size_t size);
/* Writes the input's parts to these files below HOME, the logs first, and checks what is read from them. The list ends
 * with NULL. The part for a `.db` has a line for each table: {"table": NAME, "rows": [{COLUMN: VALUE}]}. */
int fuzz_agent_files(const char *const paths[], const uint8_t *data, size_t size);
