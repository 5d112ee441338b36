#include "store/record/secret_names.h"

#include "store/record/secret_shapes.h"

#include <strings.h>

struct word {
    const char *text;
    size_t length;
};

/* These count at the end of a longer word too, as in PGPASSWORD. */
static const char *const PASSWORD_ENDINGS[] = {"password", "passwd", "passphrase", "contraseña", "contrasena", NULL};
static const char *const SECRET_ENDINGS[] = {"secret",     "token",      "apikey",  "accesskey", "secretkey",
                                             "privatekey", "accountkey", "authkey", NULL};

static const char *const PASSWORD_WORDS[] = {"pass", "pwd", "pw", "dbpass", "keypass", "storepass", NULL};
static const char *const KINDS_OF_KEY[] = {"api",      "access",  "secret",     "private", "priv",         "auth",
                                           "service",  "account", "client",     "master",  "signing",      "db",
                                           "database", "app",     "encryption", "license", "subscription", NULL};
static const char *const HINTS[] = {"key",    "auth",      "credential", "credentials", "creds", "api",
                                    "access", "sessionid", "cookie",     "sig",         "pat",   NULL};
/* A last word that makes it something about the secret, or no secret. */
static const char *const HARMLESS[] = {
    "id",  "ids",     "hash", "digest",      "file", "path",   "dir",    "url",   "uri",      "name",    "type", "ref",
    "arn", "version", "sha",  "fingerprint", "uuid", "prefix", "format", "regex", "endpoint", "pattern", NULL};
static const char *const HARMLESS_KINDS[] = {"public", "pub",       "cache",       "primary",      "foreign",
                                             "sort",   "partition", "idempotency", "object",       "row",
                                             "unique", "gpg",       "page",        "continuation", NULL};

/* Steps `end` back over one word, and over what parts it from the next. Digits are no part of it. */
static struct word word_before(const char *name, const char **end)
{
    while (*end > name && (is_digit((*end)[-1]) || is_one_of((*end)[-1], "_-.\\")))
        --*end;
    const char *last = *end;
    while (*end > name && (is_lower((*end)[-1]) || (*end)[-1] & 0x80))
        --*end;
    if (*end<last && * end> name && is_upper((*end)[-1]))
        --*end;
    else
        while (*end > name && is_upper((*end)[-1]))
            --*end;
    return (struct word){*end, (size_t)(last - *end)};
}

static bool matches(struct word word, const char *const choices[], bool as_ending)
{
    for (const char *const *choice = choices; *choice; choice++) {
        size_t length = strlen(*choice);
        if ((as_ending ? length <= word.length : length == word.length) &&
            strncasecmp(word.text + word.length - length, *choice, length) == 0)
            return true;
    }
    return false;
}

static bool is_secret_word(struct word word)
{
    return matches(word, PASSWORD_ENDINGS, true) || matches(word, SECRET_ENDINGS, true);
}

enum name_kind secret_name_kind(const char *name, size_t length)
{
    const char *end = name + length;
    struct word last = word_before(name, &end), before = word_before(name, &end);
    if (matches(last, HARMLESS, false) ||
        (matches(last, NAMES("key", "token"), false) && matches(before, HARMLESS_KINDS, false)))
        return NAME_PLAIN;
    if (matches(last, NAMES("authorization"), false))
        return NAME_HEADER;
    if (matches(last, PASSWORD_ENDINGS, true))
        return NAME_PASSWORD;
    /* Alone, these are a test's verdict or the working folder as often as not. */
    if (matches(last, PASSWORD_WORDS, false))
        return before.length ? NAME_PASSWORD : NAME_SECRET;
    if (matches(last, SECRET_ENDINGS, true) ||
        (matches(last, NAMES("key"), false) && matches(before, KINDS_OF_KEY, false)))
        return NAME_SECRET;
    if (matches(last, HINTS, false) || matches(before, NAMES("key"), false))
        return NAME_HINT;
    for (; before.length; before = word_before(name, &end))
        if (is_secret_word(before))
            return NAME_HINT;
    return NAME_PLAIN;
}
