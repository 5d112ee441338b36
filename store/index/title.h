/* Tells a prompt that could be a session's title from one that could stand over any session. */
#pragma once

#include <stdbool.h>

/* False for a greeting, thanks, a go-ahead, a look around such as `ls`, and a picture without words. */
bool prompt_says_something(const char *prompt);
