#include "store/record/secrets.h"

#include "store/util/text.h"

#include <string.h>
#include <strings.h>

/* In bytes. A shape that has not shown itself within LOOK_AHEAD is none, which keeps the search linear. */
enum {
    LOOK_AHEAD = 256,
    KEY_LINE = 40,
    KEY_GAP = 120,
    SHORTEST_SETTING = 8
};

static const struct token_shape {
    const char *prefix;
    const char *punctuation; /* that it may hold, beside letters and digits */
    size_t shortest;         /* after the prefix */
    bool common;             /* ordinary words start so too, so it must begin a word and look random */
} TOKEN_SHAPES[] = {
    {"ghp_", "", 20, false},
    {"gho_", "", 20, false},
    {"ghu_", "", 20, false},
    {"ghs_", "", 20, false},
    {"ghr_", "", 20, false},
    {"github_pat_", "_", 20, false},
    {"glpat-", "_-.", 20, false},
    {"sk-ant-", "_-", 20, false},
    {"sk-proj-", "_-", 20, false},
    {"sk-", "_-", 20, true},
    {"sk_live_", "", 16, false},
    {"sk_test_", "", 16, false},
    {"rk_live_", "", 16, false},
    {"whsec_", "+/=", 24, false},
    {"AKIA", "", 16, true},
    {"ASIA", "", 16, true},
    {"AIza", "_-", 30, true},
    {"ya29.", "_-.", 20, false},
    {"GOCSPX-", "_-", 20, false},
    {"xoxb-", "-", 10, false},
    {"xoxp-", "-", 10, false},
    {"xoxa-", "-", 10, false},
    {"xoxr-", "-", 10, false},
    {"xoxs-", "-", 10, false},
    {"xapp-1-", "-", 10, false},
    {"npm_", "", 30, true},
    {"pypi-AgE", "_-", 30, false},
    {"hf_", "", 30, true},
    {"SG.", "_-.", 50, true},
    {"dop_v1_", "", 40, false},
    {"shpat_", "", 30, false},
    {"dckr_pat_", "_-", 20, false},
    {"AGE-SECRET-KEY-1", "", 40, false},
    {"hooks.slack.com/services/", "/", 20, false},
};

static const char *const SECRET_NAMES[] = {"password",  "passwd",      "secret",     "token",      "api_key",
                                           "api-key",   "apikey",      "access_key", "secret_key", "secretkey",
                                           "accesskey", "private_key", "accountkey", NULL};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_alphanumeric(char byte)
{
    return is_digit(byte) || is_upper(byte) || (byte >= 'a' && byte <= 'z');
}

static bool is_among(char byte, const char *punctuation)
{
    return is_alphanumeric(byte) || (byte && strchr(punctuation, byte));
}

/* A report is masked after it was written as Markdown. */
static bool is_markdown_escape(const char *at)
{
    return *at == '\\' && at[1] && strchr("*_~&", at[1]);
}

static size_t run_length(const char *at, const char *punctuation, size_t limit)
{
    size_t length = 0;
    while (length < limit && is_among(at[length + is_markdown_escape(at + length)], punctuation))
        length++;
    return length;
}

static size_t count_of(const char *at, size_t length, bool (*is_wanted)(char))
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += is_wanted(at[i]);
    return count;
}

static bool has_letters_and_digits(const char *at, size_t length)
{
    size_t digits = count_of(at, length, is_digit);
    return digits && digits < count_of(at, length, is_alphanumeric);
}

static bool looks_random(const char *at, size_t length)
{
    return has_letters_and_digits(at, length) || count_of(at, length, is_upper) * 4 >= length;
}

/* Titles and long arguments are cut, and the start of a secret is one too. */
static bool is_cut(const char *at)
{
    return text_starts_with(at + (*at == '\n'), ELLIPSIS) || text_starts_with(at, "...");
}

static bool begins_word(const char *text, const char *at)
{
    bool after_escape = at - text >= 2 && at[-2] == '\\', after_percent = at - text >= 3 && at[-3] == '%';
    return at == text || !is_alphanumeric(at[-1]) || after_escape || after_percent;
}

/* Each of these looks at one place. They return the secret's end, or NULL, and move `start` if it lies elsewhere. */

static const char *match_token(const char *text, const char *at)
{
    for (const struct token_shape *shape = TOKEN_SHAPES; shape < TOKEN_SHAPES + COUNT_OF(TOKEN_SHAPES); shape++) {
        const char *body =
            at[0] == shape->prefix[0] && at[1] == shape->prefix[1] ? text_after(at, shape->prefix) : NULL;
        if (!body)
            continue;
        size_t length = run_length(body, shape->punctuation, LOOK_AHEAD);
        bool cut = is_cut(body + length) || (!body[length] && !shape->common); /* some clients leave no mark */
        if ((length >= shape->shortest || (length && cut)) &&
            (!shape->common || (begins_word(text, at) && looks_random(body, length))))
            return body + run_length(body, shape->punctuation, SIZE_MAX);
    }
    return NULL;
}

static const char *match_web_token(const char *text, const char *at)
{
    if (!text_starts_with(at, "eyJ") || !begins_word(text, at))
        return NULL;
    const char *claims = text_after(at + run_length(at, "_-", 4 * LOOK_AHEAD), ".eyJ");
    if (!claims)
        return NULL;
    const char *end = claims + run_length(claims, "_-", SIZE_MAX);
    return *end == '.' ? end + 1 + run_length(end + 1, "_-", SIZE_MAX) : end;
}

static const char *match_url_password(const char *at, const char **start)
{
    const char *user = text_after(at, "://"), *colon = NULL, *end = NULL, *next = user;
    for (size_t left = user ? run_length(user, "-._~%!$&'()*+,;=:@^{}#?", LOOK_AHEAD) : 0; left; left--, next++) {
        colon = !colon && *next == ':' ? next : colon;
        end = colon && *next == '@' ? next : end;
    }
    if (!colon)
        return NULL;
    bool could_be_port = next - colon <= 6 && colon + 1 + strspn(colon + 1, "0123456789") == next;
    if (!end && is_cut(next) && !could_be_port)
        end = next;
    *start = colon + 1;
    return end && end > colon + 1 && !text_starts_with(colon + 1, "${") ? end : NULL;
}

static const char *match_authorization(const char *text, const char *at, const char **start)
{
    static const char *const SCHEMES[] = {"bearer ", "basic ", "token "};
    for (size_t i = 0; i < COUNT_OF(SCHEMES); i++) {
        size_t scheme = strlen(SCHEMES[i]);
        if (strncasecmp(at, SCHEMES[i], scheme) != 0)
            continue;
        bool in_header = at - text >= 15 && strncasecmp(at - 15, "authorization: ", 15) == 0;
        size_t length = run_length(*start = at + scheme, "-._~+/=", LOOK_AHEAD);
        bool is_long = length >= (in_header ? SHORTEST_SETTING : 20) || (length && is_cut(*start + length));
        if (is_long && (in_header || (i == 0 && looks_random(*start, length))))
            return *start + run_length(*start, "-._~+/=", SIZE_MAX);
    }
    return NULL;
}

static bool ends_in_secret_name(const char *text, const char *end)
{
    for (const char *const *name = SECRET_NAMES; *name; name++) {
        size_t length = strlen(*name);
        if ((size_t)(end - text) >= length && strncasecmp(end - length, *name, length) == 0)
            return true;
    }
    return false;
}

/* Code assigns to such names all the time, so a value needs a digit, and must be no call, path or variable. */
static const char *end_of_setting(const char *value)
{
    static const char PUNCTUATION[] = "-._~+/=!@#$%^*";
    size_t length = run_length(value, PUNCTUATION, LOOK_AHEAD);
    bool fits = (length >= SHORTEST_SETTING && has_letters_and_digits(value, length)) ||
                (length && text_starts_with(value + length, ELLIPSIS));
    if (!fits || strchr("$.~=", *value) || value[length] == '(' || value[length] == '[')
        return NULL;
    return value + run_length(value, PUNCTUATION, SIZE_MAX);
}

static const char *match_setting(const char *text, const char *at, const char **start)
{
    const char *name_end = at;
    while (name_end > text && at - name_end < 8 && strchr(" \"'\\", name_end[-1]))
        name_end--;
    if (!ends_in_secret_name(text, name_end))
        return NULL;
    *start = at + 1 + strspn(at + 1, " \"'\\");
    return end_of_setting(*start);
}

bool secrets_is_setting(const char *name, const char *value)
{
    return name && ends_in_secret_name(name, name + strlen(name)) && end_of_setting(value);
}

/* The end of a line such as "-----BEGIN RSA PRIVATE KEY-----". */
static const char *after_key_marker(const char *at, const char *opening)
{
    const char *label = text_after(at, opening);
    size_t length = label ? run_length(label, " ", KEY_LINE) : 0;
    return label && memmem(label, length, "PRIVATE KEY", 11) ? text_after(label + length, "-----") : NULL;
}

/* Between a key's lines there may be anything short: escapes, quotes, line numbers, a diff's marks, headers. */
static const char *match_private_key(const char *at)
{
    const char *end = NULL, *next = after_key_marker(at, "-----BEGIN ");
    size_t longest = 0;
    for (const char *last = next; next && *next && next - last < KEY_GAP;) {
        const char *closed = after_key_marker(next, "-----END ");
        if (closed)
            return longest >= SHORTEST_SETTING ? closed : NULL;
        size_t length = run_length(next, "+/=", SIZE_MAX);
        longest = MAX(longest, length);
        next += MAX(length, 1);
        if (length >= KEY_LINE || (length && is_cut(next)))
            last = end = next;
    }
    return end;
}

/* The tail of a long output may hold only the end of a key. */
static const char *match_end_of_key(const char *floor, const char *at, const char **start)
{
    const char *end = after_key_marker(at, "-----END "), *first = at;
    for (const char *next = at; end && next > floor && first - next < KEY_GAP;) {
        const char *run_end = next;
        while (next > floor && is_among(next[-1], "+/="))
            next--;
        bool after_cut = next - floor >= 4 && is_cut(next - 4) && next < run_end;
        first = run_end - next >= KEY_LINE || after_cut ? next : first;
        next -= next == run_end;
    }
    *start = first;
    return first < at ? end : NULL;
}

static const char *match_secret(const char *text, const char *floor, const char *at, const char **start)
{
    const char *end = NULL;
    *start = at;
    if (*at == '-')
        return (end = match_private_key(at)) ? end : match_end_of_key(floor, at, start);
    if (*at == ':' && at[1] == '/')
        return match_url_password(at, start);
    if (*at == ':' || *at == '=')
        return match_setting(text, at, start);
    if (strchr("gsrwAyGxnphSd", *at) && (end = match_token(text, at)))
        return end;
    if (*at == 'e')
        return match_web_token(text, at);
    return strchr("bBtT", *at) && begins_word(text, at) ? match_authorization(text, at, start) : NULL;
}

void secrets_find(const char *text, struct secrets *out)
{
    for (const char *at = text, *floor = text, *start; at && *at;) {
        const char *end = match_secret(text, floor, at, &start);
        if (end)
            LIST_ADD(*out, (struct secret){(size_t)(start - text), (size_t)(end - text)});
        at = end ? (floor = end) : at + 1;
    }
}
