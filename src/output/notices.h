/* What export, import and sync could not do, on stderr. */
#pragma once

#include "store/exchange/notices.h"

void print_notices(const struct notices *notices);
