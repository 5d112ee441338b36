/* Copilot CLI's signs of life. */
#pragma once

#include "store/source/kit/life.h"

void copilot_look(struct life_look *look, const char *root);
