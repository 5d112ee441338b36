#include "store/ops/news.h"

#include "store/git/git.h"
#include "store/journal/journal_news.h"

void news_take(const struct settings *settings, struct arena *arena, struct strings *out)
{
    journal_news_take(settings, arena, out);
    const char *hang = git_take_warning();
    if (hang)
        LIST_ADD(*out, hang);
}

void news_put_back(const struct settings *settings, const char *message)
{
    journal_news_add(settings, "%s", message);
}
