/* Secrets that are known by what stands before them: a name and its operator, a header, or a program's option. */
#include "store/record/secret_shapes.h"
#include "store/record/secret_values.h"
#include "store/record/secrets.h"

#include <strings.h>

enum {
    LONGEST_NAME = 64,
    LONGEST_GAP = 40, /* of spaces that align a value */
    LONGEST_SCHEME = 16,
    SHORTEST_KEY = 32, /* of base64 that is taken for one however its letters fall */
    COMMIT_LENGTH = 40,
    AWS_KEY_LENGTH = 40,
    LONGEST_COMMAND = 1024
};

static const char *skip_blanks(const char *at)
{
    for (int i = 0; i < LONGEST_GAP; i++) {
        size_t step = text_starts_with(at, "\\t") ? 2 : *at == ' ' || *at == '\t';
        if (!step)
            break;
        at += step;
    }
    return at;
}

/* The length of a quote that stands here, with the backslashes that JSON inside JSON puts before it; else 0. */
static size_t quote_length(const char *at)
{
    size_t escapes = 0;
    while (escapes < 3 && at[escapes] == '\\')
        escapes++;
    return is_one_of(at[escapes], "\"'`") ? escapes + 1 : 0;
}

static bool is_line_end(const char *at)
{
    return !*at || *at == '\n' || *at == '\r';
}

/* False if the quote is not closed on its line, and so may be the end of something else. */
static bool read_quoted(const char *opening, size_t quote, struct setting_value *out)
{
    const char *text = opening + quote, *at = text;
    while (at - text < LOOK_AHEAD && !is_line_end(at) && strncmp(at, opening, quote) != 0 &&
           !text_starts_with(at, ELLIPSIS))
        at += quote == 1 && *at == '\\' && at[1] ? 2 : 1;
    *out = (struct setting_value){text, (size_t)(at - text), VALUE_QUOTED, text_starts_with(at, ELLIPSIS)};
    return out->is_cut || strncmp(at, opening, quote) == 0;
}

/* In a URL's query and in a connection string, the next `name=` ends the value. */
static bool begins_next_setting(const char *at, bool in_query)
{
    if (*at != ';' && !(*at == '&' && in_query))
        return false;
    size_t name = run_length(at + 1, "_ ", LONGEST_NAME);
    return name > 1 && at[1 + name] == '=';
}

static bool ends_bare_value(const char *at)
{
    unsigned char byte = (unsigned char)*at;
    /* Past the alphabets, as in Chinese, no space parts a value from the words after it. */
    return byte <= ' ' || byte >= 0xe0 || quote_length(at) || text_starts_with(at, "\\n") ||
           text_starts_with(at, "\\r") || text_starts_with(at, "</");
}

/* Up to the next space, without the punctuation of the code or the sentence around it. */
static struct setting_value read_bare(const char *text, enum value_form form, bool in_query, size_t limit)
{
    size_t length = 0;
    int open = 0;
    for (; length < limit && !ends_bare_value(text + length) && !begins_next_setting(text + length, in_query); length++)
        open += is_one_of(text[length], "([{") - is_one_of(text[length], ")]}");
    bool is_cut = text_starts_with(text + length, ELLIPSIS);
    while (!is_cut && length &&
           (is_one_of(text[length - 1], ",;.\\") || (open < 0 && is_one_of(text[length - 1], ")]}"))))
        open += is_one_of(text[--length], ")]}");
    return (struct setting_value){text, length, form, is_cut};
}

/* Drops the "Basic" or "Bearer" before a header's credential. */
static const char *skip_scheme(const char *at)
{
    size_t length = run_length(at, "-", LONGEST_SCHEME);
    return length && at[length] == ' ' && !count_of(at, length, is_digit) ? skip_blanks(at + length) : at;
}

static bool has_known_scheme(const char *at)
{
    for (const char *const *scheme = NAMES("basic ", "bearer ", "token "); *scheme; scheme++)
        if (strncasecmp(at, *scheme, strlen(*scheme)) == 0)
            return true;
    return false;
}

static const char *match_credential(const char *at, const char **start)
{
    *start = skip_scheme(at);
    size_t length = run_length(*start, "-._~+/=:", LOOK_AHEAD);
    struct setting_value value = {*start, length, VALUE_SHELL, is_cut(*start + length)};
    bool fits = secret_value_fits(NAME_SECRET, &value);
    if (has_known_scheme(at) && length >= SHORTEST_SETTING) /* base64 may have no digit, but a word has no capitals */
        fits |= count_of(*start + 1, length - 1, is_upper) && count_of(*start, length, is_lower);
    return fits ? *start + run_length(*start, "-._~+/=:", SIZE_MAX) : NULL;
}

static const char *match_value(enum name_kind kind, const char *at, enum value_form form, bool in_query,
                               const char **start)
{
    at += is_one_of(*at, "@brfu") && quote_length(at + 1); /* a string's prefix */
    size_t quote = quote_length(at);
    struct setting_value value;
    if (kind == NAME_HEADER)
        return match_credential(at + quote, start);
    bool is_closed = quote && read_quoted(at, quote, &value);
    if (!is_closed)
        value = read_bare(at + quote, form, in_query, LOOK_AHEAD);
    if (!secret_value_fits(kind, &value))
        return NULL;
    if (!is_closed)
        value = read_bare(at + quote, form, in_query, SIZE_MAX);
    *start = value.text;
    return value.text + value.length;
}

/* A declaration's type, as in `password: str = ` and `token: &str = `. */
static const char *skip_type(const char *at)
{
    const char *after = skip_blanks(at + run_length(at, "_&[]?.", LONGEST_SCHEME));
    return after > at && after[-1] == ' ' && *after == '=' && after[1] == ' ' ? skip_blanks(after + 1) : at;
}

struct assignment {
    const char *value;
    bool needs_quotes; /* without them it is a sentence or a call as often as not */
    bool is_tight;     /* name=value */
};

/* Finds what is assigned to the name that ends at `at`. */
static bool find_value(const char *at, struct assignment *out)
{
    static const char *const OPERATORS[] = {"::=", "===", "!==", ":=", "=>", "?=", "==", "!=", "=", ":", NULL};
    const char *next = at + quote_length(at);
    bool name_is_quoted = next > at;
    if (*next == '[' && next[1 + strspn(next + 1, "0123456789")] == ']')
        next = strchr(next, ']');
    next += *next == ']';
    next += text_starts_with(next, "**") ? 2 : 0;
    const char *sign = skip_blanks(next);
    for (const char *const *spelling = OPERATORS; is_one_of(*sign, ":=!?") && *spelling; spelling++) {
        const char *after = text_after(sign, *spelling);
        if (!after || *after == ':')
            continue;
        after += text_starts_with(after, "** ") ? 2 : 0;
        *out = (struct assignment){skip_blanks(after), (*spelling)[1] == '=' && is_one_of(**spelling, "=!"), false};
        out->is_tight = *sign == '=' && sign == at && out->value == after;
        if (text_equal(*spelling, ":"))
            out->value = skip_type(out->value);
        return true;
    }
    if (*at == '>')
        *out = (struct assignment){at + 1, false, false};
    else if (name_is_quoted && text_starts_with(sign, "value="))
        *out = (struct assignment){sign + strlen("value="), true, false};
    else if (*at == '(' || (name_is_quoted && *sign == ','))
        *out = (struct assignment){skip_blanks(sign + 1), true, false};
    else
        *out = (struct assignment){sign, true, false};
    return out->value > next;
}

static const char *start_of_name(const char *text, const char *end)
{
    const char *name = end;
    while (name > text && end - name < LONGEST_NAME &&
           (is_among(name[-1], "_-.") || is_markdown_escape(name - 1) || name[-1] & 0x80))
        name--;
    return name + (name > text && name[-1] == '\\' && is_one_of(*name, "nrt"));
}

/* Whether one of these stands just before `at`, in either case. */
static bool follows_one_of(const char *text, const char *at, const char *const *phrases)
{
    for (; *phrases; phrases++) {
        size_t length = strlen(*phrases);
        if ((size_t)(at - text) >= length && strncasecmp(at - length, *phrases, length) == 0)
            return true;
    }
    return false;
}

/* `--password VALUE`, a command that sets a variable, and a line of .netrc or of a server's configuration. */
static bool takes_bare_word(const char *text, const char *name, const char *value)
{
    if (text_starts_with(name, "--"))
        return *value != '-';
    if (follows_one_of(text, name, NAMES("env ", "setx ", "set -x ", "set -gx ", "configure set ", "config set ")))
        return *value != '-';
    size_t before = MIN((size_t)(name - text), LONGEST_NAME);
    return text_starts_with(name, "password ") && memmem(name - before, before, "login ", strlen("login "));
}

/* Whether the program is named earlier in the command, which a backslash carries over lines. */
static bool is_in_command(const char *text, const char *at, const char *program)
{
    const char *first = at;
    while (first > text && at - first < LONGEST_COMMAND &&
           (first[-1] != '\n' || (first - text > 1 && first[-2] == '\\')))
        first--;
    return memmem(first, (size_t)(at - first), program, strlen(program)) != NULL;
}

/* Where the name says nothing, what stands before it may: SQL's IDENTIFIED BY, or the header of a cookie. */
static enum name_kind kind_by_context(const char *text, const char *name, const char *end)
{
    if (*end == ' ' && follows_one_of(text, end, NAMES("identified by")))
        return NAME_PASSWORD;
    if (*end == '=' && follows_one_of(text, name, NAMES("; ", ": ")) && is_in_command(text, name, "ookie: "))
        return NAME_HINT;
    return NAME_PLAIN;
}

/* Quick, since it is asked of every word. */
static bool is_unlike_a_word(const char *at)
{
    size_t length = 0;
    while (length < SHORTEST_KEY && (signed char)at[length] > ' ')
        length++;
    if (text_starts_with(at + length, ELLIPSIS))
        return count_of(at, length, is_lower) < length;
    return length == SHORTEST_KEY || (length >= SHORTEST_SETTING && count_of(at, length, is_digit));
}

static bool begins_line(const char *text, const char *at)
{
    while (at > text && is_one_of(at[-1], " \t"))
        at--;
    return at == text || at[-1] == '\n';
}

/* A hash after a word of a sentence. With nothing else on their line, the two are a setting. */
static bool is_commit(const char *text, const char *name, size_t length, const struct setting_value *value)
{
    return value->length == COMMIT_LENGTH && strspn(value->text, "0123456789abcdef") == COMMIT_LENGTH &&
           count_of(name + 1, length - 1, is_lower) == length - 1 &&
           !(begins_line(text, name) && is_line_end(value->text + COMMIT_LENGTH + (value->text[COMMIT_LENGTH] == ';')));
}

/* `name VALUE`, with only blanks between. A sentence is written so too, so the value has to show more. */
static const char *match_after_blanks(const char *text, const char *name, const char *end, const char *at,
                                      const char **start)
{
    size_t length = (size_t)(end - name);
    enum name_kind kind = is_unlike_a_word(at) ? secret_name_kind(name, length) : NAME_PLAIN;
    if ((kind != NAME_SECRET && kind != NAME_PASSWORD) || text_starts_with(name, "PASS ") || text_starts_with(at, "--"))
        return NULL;
    struct setting_value value = read_bare(at, VALUE_BARE, false, LOOK_AHEAD);
    /* Now and then one of AWS's keys falls like a path. */
    bool is_aws_key = value.length == AWS_KEY_LENGTH && follows_one_of(text, end, NAMES("secret_access_key"));
    if ((!is_aws_key && secret_value_is_path(&value)) || is_commit(text, name, length, &value))
        return NULL;
    bool is_last = is_line_end(at + value.length) && !memchr(at, ',', value.length);
    bool is_sure = run_length(at, "+/", SHORTEST_KEY) == SHORTEST_KEY;
    if (memchr(name, '_', length)) /* no word of a sentence */
        is_sure |= value.is_cut || (kind == NAME_PASSWORD && is_last);
    return match_value(is_sure ? NAME_SECRET : NAME_HINT, at, VALUE_BARE, false, start);
}

const char *match_setting(const char *text, const char *at, const char **start)
{
    struct assignment assignment;
    if (!is_one_of(*at, " \t:=\"'`\\[]>(!?*") || !find_value(at, &assignment))
        return NULL;
    const char *name = start_of_name(text, at), *value = assignment.value;
    bool is_quoted = quote_length(value + (*value == '@'));
    if (assignment.needs_quotes && !is_quoted && !(*at == ' ' && takes_bare_word(text, name, value)))
        return value == skip_blanks(at + quote_length(at)) ? match_after_blanks(text, name, at, value, start) : NULL;
    enum name_kind kind = secret_name_kind(name, (size_t)(at - name));
    if (kind == NAME_PLAIN)
        kind = kind_by_context(text, name, at);
    if (kind == NAME_PLAIN || text_starts_with(name, "PASS: ")) /* a test's verdict */
        return NULL;
    if (*at == '>' && (name == text || name[-1] != '<' ||
                       !text_starts_with(value + read_bare(value, VALUE_BARE, false, LOOK_AHEAD).length,
                                         "</"))) /* only <password>…</password> */
        return NULL;
    if (kind == NAME_HINT && assignment.needs_quotes && *name != '-')
        return NULL;
    /* In a list or a call, as in ("password", "username"), a plain word is no password. */
    if (kind == NAME_PASSWORD && assignment.needs_quotes && *name != '-')
        kind = NAME_SECRET;
    bool in_query = name > text && is_one_of(name[-1], "?&#");
    bool is_shell = assignment.is_tight && (*name == '-' || in_query || !count_of(name, (size_t)(at - name), is_lower));
    return match_value(kind, value, is_shell ? VALUE_SHELL : VALUE_BARE, in_query, start);
}

bool secrets_find_in_setting(const char *name, const char *value, struct secret *out)
{
    enum name_kind kind = name && value ? secret_name_kind(name, strlen(name)) : NAME_PLAIN;
    if (kind == NAME_PLAIN)
        return false;
    const char *start = value;
    size_t length = strlen(value);
    bool is_cut = text_ends_with(value, ELLIPSIS);
    struct setting_value quoted = {value, MIN(length - (is_cut ? strlen(ELLIPSIS) : 0), LOOK_AHEAD), VALUE_QUOTED,
                                   is_cut};
    bool fits = kind == NAME_HEADER ? match_credential(value, &start) != NULL : secret_value_fits(kind, &quoted);
    *out = (struct secret){(size_t)(start - value), length};
    return fits;
}

static const struct option {
    const char *program, *spelling;
    bool has_user; /* user:password */
} OPTIONS[] = {
    {"curl ", "-u", true},    {"curl ", "--user", true}, {"curl ", "--proxy-user", true}, {"mysql", "-p", false},
    {"mariadb", "-p", false}, {"sshpass", "-p ", false}, {" login", "-p ", false},        {"redis-cli", "-a ", false},
};

static const char *match_user_and_password(const char *at, const char **start)
{
    at = skip_blanks(at + (*at == '='));
    size_t quote = quote_length(at);
    struct setting_value pair;
    if (!quote || !read_quoted(at, quote, &pair))
        pair = read_bare(at + quote, VALUE_SHELL, false, LOOK_AHEAD);
    const char *colon = memchr(pair.text, ':', pair.length), *end = pair.text + pair.length;
    if (!colon)
        return NULL;
    /* Some services take the key as the user's name, with no password. */
    if (colon + 1 == end && (quote || !quote_length(end))) {
        *start = pair.text;
        pair.length--;
        return secret_value_fits(NAME_HINT, &pair) ? colon : NULL;
    }
    if (colon + 1 == end)
        return match_value(NAME_PASSWORD, end, VALUE_SHELL, false, start);
    struct setting_value password = {colon + 1, (size_t)(end - colon - 1), VALUE_SHELL, pair.is_cut};
    *start = password.text;
    return secret_value_fits(NAME_PASSWORD, &password) ? end : NULL;
}

const char *match_option(const char *text, const char *at, const char **start)
{
    if (at == text || !is_one_of(at[-1], " \t"))
        return NULL;
    for (const struct option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        const char *after = text_after(at, option->spelling);
        if (!after || (at[1] == '-' && !is_one_of(*after, " =")) || !is_in_command(text, at, option->program))
            continue;
        if (option->has_user)
            return match_user_and_password(after, start);
        return match_value(NAME_PASSWORD, after, VALUE_SHELL, false, start);
    }
    return NULL;
}
