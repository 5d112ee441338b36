/* Every view that a key opens. */
#pragma once

#include "ui/core/view.h"

extern const struct view_row VIEWS[];
