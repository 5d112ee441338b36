/* "Did you mean": the word that a mistyped one most likely stands for. */
#pragma once

#include "store/util/memory.h"

/* One of the candidates, or NULL if none is near. Of equally near ones, the first. */
const char *suggest_word(const char *typed, const struct strings *candidates);
