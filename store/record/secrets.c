#include "store/record/secrets.h"

#include "store/record/secret_shapes.h"
#include "store/util/colour_code.h"

#include <strings.h>

/* In bytes. */
enum {
    KEY_LINE = 40,
    KEY_GAP = 120,
    SHORTEST_BEARER = 20
};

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
    *start = match_token(user, user) ? user : colon + 1; /* as in https://TOKEN:x-oauth-basic@host */
    return end && end > colon + 1 && !text_starts_with(colon + 1, "${") ? end : NULL;
}

static const char *match_bearer(const char *at, const char **start)
{
    if (strncasecmp(at, "bearer ", strlen("bearer ")) != 0)
        return NULL;
    size_t length = run_length(*start = at + strlen("bearer "), "-._~+/=", LOOK_AHEAD);
    bool is_long = length >= SHORTEST_BEARER || (length && is_cut(*start + length));
    return is_long && looks_random(*start, length) ? *start + run_length(*start, "-._~+/=", SIZE_MAX) : NULL;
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

static const char *match_at_letter(const char *text, const char *at, const char **start)
{
    const char *end = NULL;
    /* Inside a word, only after something such as a terminal's colour code, which ends in "m". */
    if (at == text || !is_alphanumeric(at[-1]) || at[-1] == 'm' || is_one_of(*at, "gsx") || begins_word(text, at))
        end = match_token(text, at);
    if (!end && *at == 'e')
        end = match_web_token(text, at);
    if (!end && (*at == 'b' || *at == 'B') && begins_word(text, at))
        end = match_bearer(at, start);
    return end;
}

static const char *match_secret(const char *text, const char *floor, const char *at, const char **start)
{
    const char *end = NULL;
    *start = at;
    if (is_one_of(*at, ":.-Q") && (end = match_token_by_inside(floor, at, start)))
        return end;
    if (is_alphanumeric(*at))
        return match_at_letter(text, at, start);
    if (*at == '-' && ((end = match_private_key(at)) || (end = match_option(text, at, start))))
        return end;
    if (*at == '-')
        return match_end_of_key(floor, at, start);
    if (*at == ':' && at[1] == '/' && at[2] == '/')
        return match_url_password(at, start);
    return at > floor && is_alphanumeric(at[-1]) ? match_setting(text, at, start) : NULL;
}

static void find_as_written(const char *text, struct secrets *out)
{
    for (const char *at = text, *floor = text, *start; at && *at;) {
        const char *end = match_secret(text, floor, at, &start);
        if (end)
            LIST_ADD(*out, (struct secret){(size_t)(start - text), (size_t)(end - text)});
        at = end ? (floor = end) : at + 1;
    }
}

/* Moves `at` on over so many bytes that are no colour code. */
static const char *past_plain_bytes(const char *at, size_t count)
{
    while (count) {
        size_t code = colour_code_length(at);
        at += MAX(code, 1);
        count -= !code;
    }
    return at;
}

/* grep and jq put colour codes inside a token, and between a name and its value. */
static void find_as_shown(const char *text, struct secrets *out)
{
    struct buf plain = {0};
    struct secrets shown = {0};
    colour_codes_strip(&plain, text);
    find_as_written(plain.data, &shown);
    const char *at = text;
    size_t done = 0;
    LIST_EACH (const struct secret, secret, shown) {
        const char *start = past_plain_bytes(at, secret->start + 1 - done) - 1;
        at = past_plain_bytes(start, secret->end - secret->start);
        done = secret->end;
        LIST_ADD(*out, (struct secret){(size_t)(start - text), (size_t)(at - text)});
    }
    LIST_RELEASE(shown);
    buf_release(&plain);
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct secret *)a)->start, ((const struct secret *)b)->start);
}

/* A code may also be all that parts a token from the word before it, so coloured text is read both ways. */
void secrets_find(const char *text, struct secrets *out)
{
    if (!text || !strchr(text, '\033')) {
        find_as_written(text, out);
        return;
    }
    struct secrets all = {0};
    find_as_written(text, &all);
    find_as_shown(text, &all);
    LIST_SORT(all, by_start);
    LIST_EACH (const struct secret, secret, all) {
        struct secret *last = secret > all.items ? LIST_LAST(*out) : NULL;
        if (last && secret->start < last->end)
            last->end = MAX(last->end, secret->end);
        else
            LIST_ADD(*out, *secret);
    }
    LIST_RELEASE(all);
}
