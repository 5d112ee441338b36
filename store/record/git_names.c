#include "store/record/git_names.h"

#include "store/util/path.h"
#include "store/util/text.h"

#include <string.h>

bool git_is_commit_hash(const char *text)
{
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    return !text[length] && length >= 7 && length <= 64;
}

char *git_repository_of_remote(const char *remote)
{
    remote = text_skip_space(remote);
    const char *scheme = strstr(remote, "://"), *colon = strchr(remote, ':'), *start = remote;
    if (!*remote || *remote == '.' || path_is_absolute(remote) || text_starts_with(remote, "file:"))
        return NULL;
    if (scheme) {
        const char *credentials_end = strrchr(scheme, '@');
        start = credentials_end ? credentials_end : scheme + 3;
        start += strcspn(start, "/");
    } else if (colon) {
        start = colon + 1;
    }
    char *path = xstrndup(start, strcspn(start, "?# \t\r\n")), *state;
    const char *owner = NULL;
    char *name = NULL;
    for (char *part = strtok_r(path, "/", &state); part; part = strtok_r(NULL, "/", &state))
        if (strcmp(part, "_git") != 0) { /* Azure DevOps puts it between project and repository */
            owner = name;
            name = part;
        }
    if (name && strlen(name) > 4 && text_ends_with(name, ".git"))
        name[strlen(name) - 4] = '\0';
    char *repository = owner ? xformat("%s/%s", owner, name) : xstrdup(name);
    free(path);
    return repository;
}
