#include "ui/browser.h"

bool browser_run(const struct settings *settings, const struct browser_options *options, struct error *err)
{
    (void)settings, (void)options;
    return error_set(err, ERROR_FAILED, "the browser is not built yet");
}

bool browser_check_config(const struct settings *settings, struct error *err)
{
    (void)settings, (void)err;
    return true;
}
