/* For tests that need one of this machine's programs, which a test's PATH leaves out. */
#pragma once

/* Puts the program in $HOME/bin. Fails the test if it is not installed. */
void home_add_program(const char *name);
