/* The parts of the benchmark that need C: writing corpora, the baseline that only parses them, and peak memory. */
#include "store/util/json.h"
#include "store/util/process.h"
#include "store/util/text.h"
#include "tests/bench/corpus.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/resource.h>

static int parse_file(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    static char buffer[1 << 17];
    FILE *file = type == FTW_F && text_ends_with(path, ".jsonl") ? fopen(path, "r") : NULL;
    if (!file)
        return 0;
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0)
        cJSON_Delete(cJSON_Parse(line));
    free(line);
    return fclose(file);
}

/* A program's peak starts at the size of what started it, so the script, which grows large, cannot ask this itself. */
static bool print_peak_kilobytes(char **argv, struct error *err)
{
    struct process program = {.argv = (const char *const *)argv};
    struct rusage usage;
    bool ok = process_run(&program, err) && (!program.status || error_set(err, ERROR_FAILED, "%s failed", argv[0]));
    process_release(&program);
    return ok && getrusage(RUSAGE_CHILDREN, &usage) == 0 && printf("%ld\n", usage.ru_maxrss) > 0;
}

int main(int argc, char **argv)
{
    struct error err = {ERROR_USAGE,
                        "usage: bench corpus HOME SESSIONS | growing HOME CLIENT | parse FOLDER... | peak COMMAND..."};
    int64_t number = 0;
    bool numbered = argc == 4 && text_to_int(argv[3], &number), ok = false;
    if (numbered && text_equal(argv[1], "corpus"))
        ok = corpus_write(argv[2], (int)number, &err);
    else if (numbered && text_equal(argv[1], "growing"))
        ok = corpus_write_growing(argv[2], (int)number, &err);
    else if (argc > 2 && text_equal(argv[1], "peak"))
        ok = print_peak_kilobytes(argv + 2, &err);
    for (int i = 2; i < argc && text_equal(argv[1], "parse"); i++)
        ok = nftw(argv[i], parse_file, 16, FTW_PHYS) == 0;
    if (!ok)
        fprintf(stderr, "bench: %s\n", err.message);
    return !ok;
}
