#include "src/demo/demo_home.h"

#include "src/demo/demo.h"
#include "src/demo/demo_machine.h"
#include "store/live/machines.h"
#include "store/util/file.h"
#include "store/util/path.h"
#include "store/util/timestamp.h"

#include <unistd.h>

char *demo_home_enter(bool into_repository, struct error *err)
{
    /* Whatever could lead back to the user's own history. */
    static const char *const PLACES[] = {"XDG_CONFIG_HOME",   "XDG_CACHE_HOME", "XDG_DATA_HOME",    "COPILOT_HOME",
                                         "CLAUDE_CONFIG_DIR", "CODEX_HOME",     "AGENTLOG_DB_PATH", "VSCODE_PORTABLE"};
    char *home = folder_make_temporary("demo", err);
    if (!home)
        return NULL;
    setenv("HOME", home, 1);
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        unsetenv(PLACES[i]);
    char *machine = path_join(home, DEMO_MACHINE_FILE);
    setenv(RECORDED_MACHINE_VARIABLE, machine, 1);
    free(machine);
    char *repository = path_join(home, "src/acme/shop");
    bool ok = demo_write(home, time_now(), err) && folder_make(repository, err) &&
              (!into_repository || chdir(repository) == 0 || error_from_errno(err, "enter", repository));
    free(repository);
    if (ok)
        return home;
    demo_home_leave(home);
    return NULL;
}

void demo_home_leave(char *home)
{
    if (home)
        folder_remove(home);
    free(home);
}
