/* Sessions in our own JSONL form: the archive, and other devices' files in the sync folder. This source only reads;
 * store/archive/copies.h finds its files. */
#pragma once

#include "store/source/kit/source.h"

/* A device's files have its name as their text. */
enum copy_role {
    ROLE_ARCHIVE,
    ROLE_DEVICE_SESSION,
    ROLE_DEVICE_MARKS,
};

extern const struct source exported_source;
