/* The input is a file in our JSONL form. */
#include "tests/fuzz/harness.h"

#include "store/exchange/history_file.h"
#include "store/exchange/import.h"

static void check_one(void *context, struct history *history)
{
    (void)context;
    check_history(history);
}

static struct import_result import_for_real(const char *path)
{
    struct import_result result = {0};
    struct error err;
    require(import_files(test_query(), &(struct strings){&path, 1, 1}, &result, &err), &err);
    notices_release(&result.notices);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_enter_home();
    const char *path = home_path("export.jsonl");
    write_bytes(path, data, size);
    struct notices notices = {0};
    struct error err;
    struct jsonl *file = jsonl_open(path, (struct jsonl_place){0}, &err);
    require(file && history_file_each(file, path, check_one, NULL, &notices, &err), &err);
    notices_release(&notices);
    if (fuzz_goes_deep(data, size)) {
        import_for_real(path);
        check_index_and_reports();
        struct import_result again = import_for_real(path);
        assert_int_equal(again.added + again.updated, 0);
    }
    fuzz_leave_home();
    return 0;
}
