/* What a number in a record may be. Files can say anything, and one absurd count would spoil every sum. */
#pragma once

#include "store/record/history.h"

/* `otherwise` if it is negative or beyond anything real. */
int64_t bounded_count(int64_t count, int64_t otherwise);
/* Makes each absurd count or charge unknown. False if that cost it a charge. */
bool bound_usage(struct usage *usage);
