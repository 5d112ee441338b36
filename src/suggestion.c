#include "src/suggestion.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    LONGEST_WORD = 32,
    FAR = 1000,
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Letters added, dropped or changed, and neighbours swapped, which is the commonest slip of all. */
static size_t count_slips(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    if (a_length > LONGEST_WORD || b_length > LONGEST_WORD)
        return FAR;
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                slips[i][j] = i + j;
                continue;
            }
            size_t fewest = MIN(slips[i - 1][j], slips[i][j - 1]) + 1;
            fewest = MIN(fewest, slips[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                fewest = MIN(fewest, slips[i - 2][j - 2] + 1);
            slips[i][j] = fewest;
        }
    return slips[a_length][b_length];
}

const char *suggest_word(const char *typed, const struct strings *candidates)
{
    size_t length = strlen(typed), allowed = length < 5 ? 1 : 2;
    const char *nearest = NULL;
    size_t fewest = allowed + 1;
    LIST_EACH (const char *const, candidate, *candidates) {
        size_t slips = count_slips(typed, *candidate);
        if (length >= 3 && strncasecmp(*candidate, typed, length) == 0)
            slips = MIN(slips, 1); /* a word left unfinished */
        if (slips < fewest) {
            fewest = slips;
            nearest = *candidate;
        }
    }
    return nearest;
}
