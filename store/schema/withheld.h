#pragma once

/* Why a unit that was read has no session in the index. */
enum withheld {
    WITHHELD_NOT,
    WITHHELD_HIDDEN,
    WITHHELD_EXCLUDED,
    WITHHELD_MARKS_ONLY,
};
