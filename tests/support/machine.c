#include "tests/support/machine.h"

#include "store/util/file.h"
#include "store/util/process.h"
#include "tests/support/support.h"

#include <unistd.h>

static char *machine_path;

/* Before the first test empties the environment. */
__attribute__((constructor)) static void remember_path(void)
{
    machine_path = xstrdup(getenv("PATH"));
}

void home_add_program(const char *name)
{
    const char *test_path = format("%s", getenv("PATH"));
    setenv("PATH", machine_path ? machine_path : "/usr/bin:/bin", 1);
    const char *program = arena_adopt(test_arena(), process_find(name));
    setenv("PATH", test_path, 1);
    assert_true(folder_make(home_path("bin"), NULL));
    if (program)
        assert_int_equal(symlink(program, home_path(format("bin/%s", name))), 0);
    else
        fail_msg("%s is not installed", name);
}
