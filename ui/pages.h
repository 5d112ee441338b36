/* Views that open over another. */
#pragma once

#include "ui/view.h"

extern const struct view_ops help_view, sources_view;
