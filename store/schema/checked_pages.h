/* SQLite checks the structure of a page but not the bytes of its rows, so a flipped bit in a prompt or a token count
 * reads as if nothing were wrong. The index's pages therefore each end in a hash, which is checked as they are read. */
#pragma once

enum {
    INDEX_PAGE_BYTES = 8192,
    PAGE_HASH_BYTES = 8 /* to be reserved in each page as the file is created */
};

/* The name of an SQLite VFS under which a page that is not as it was written fails with SQLITE_CORRUPT. */
const char *checked_pages_vfs(void);
