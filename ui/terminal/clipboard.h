/* The clipboard, through the programs that own it. It waits for them, so it is for a job and not the input thread. */
#pragma once

/* Where the text went, such as "the clipboard (xclip)", or NULL if no program took it. */
const char *clipboard_put(const char *text);
