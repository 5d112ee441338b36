#include "store/git/commit_lookup.h"

#include "store/git/git.h"
#include "store/record/git_names.h"
#include "store/util/text.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_CHECKOUTS = 48 /* at two descriptors each, of the 256 that macOS allows a process */
};

/* diff-tree repeats a line that is no hash. No path of its own starts with a slash. */
#define END_MARK "/\n"

struct asked_checkout {
    char *folder;
    struct dialogue hashes, files; /* diff-tree takes only whole hashes */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int holders;
static struct asked_checkout checkouts[MOST_CHECKOUTS];
static size_t next_place;

static void leave(struct asked_checkout *checkout)
{
    dialogue_end(&checkout->hashes);
    dialogue_end(&checkout->files);
    xreplace(&checkout->folder, NULL);
}

void commit_lookup_hold(void)
{
    pthread_mutex_lock(&lock);
    holders++;
    pthread_mutex_unlock(&lock);
}

void commit_lookup_let_go(void)
{
    pthread_mutex_lock(&lock);
    holders--;
    for (size_t i = 0; !holders && i < MOST_CHECKOUTS; i++)
        leave(&checkouts[i]);
    pthread_mutex_unlock(&lock);
}

/* A new one takes the place of the oldest. */
static struct asked_checkout *checkout_at(const char *folder)
{
    for (size_t i = 0; i < MOST_CHECKOUTS; i++)
        if (text_equal(checkouts[i].folder, folder))
            return &checkouts[i];
    struct asked_checkout *checkout = &checkouts[next_place++ % MOST_CHECKOUTS];
    leave(checkout);
    checkout->folder = xstrdup(folder);
    return checkout;
}

static bool has_line(const struct buf *answer)
{
    return answer->length && answer->data[answer->length - 1] == '\n';
}

static bool has_end_mark(const struct buf *answer)
{
    if (answer->length < strlen(END_MARK))
        return false;
    size_t at = answer->length - strlen(END_MARK);
    return strcmp(answer->data + at, END_MARK) == 0 && (at == 0 || answer->data[at - 1] == '\0');
}

static bool find_whole_hash(struct asked_checkout *checkout, const char *hash, struct buf *out)
{
    char *question = xformat("%s^{commit}\n", hash);
    bool answered = git_converse(checkout->folder, NAMES(GIT_NO_FETCHING, "cat-file", "--batch-check=%(objectname)"),
                                 &checkout->hashes, question, has_line, out);
    free(question);
    if (!answered)
        return false;
    buf_truncate(out, out->length - 1);
    /* The answer may also be "… missing", or the commit of a branch that is named like a hash. */
    return git_is_commit_hash(out->data) && text_starts_with(out->data, hash);
}

static bool list_files(struct asked_checkout *checkout, const char *hash, struct buf *fields)
{
    struct buf question = {0};
    bool ok = git_is_commit_hash(hash) && find_whole_hash(checkout, hash, &question);
    buf_puts(&question, "\n" END_MARK);
    ok = ok && git_converse(checkout->folder,
                            NAMES(GIT_NO_FETCHING, "diff-tree", "--stdin", "-r", "--root", "--no-commit-id",
                                  "--no-renames", "--name-status", "-z"),
                            &checkout->files, question.data, has_end_mark, fields);
    buf_release(&question);
    return ok;
}

void commit_lookup_files(const char *checkout, const char *hash, struct buf *fields)
{
    commit_lookup_hold();
    pthread_mutex_lock(&lock);
    bool listed = list_files(checkout_at(checkout), hash, fields);
    pthread_mutex_unlock(&lock);
    commit_lookup_let_go();
    buf_truncate(fields, listed ? fields->length - strlen(END_MARK) : 0);
}
