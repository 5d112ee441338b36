#pragma once

#include <pthread.h>

/* Starts a thread with every signal blocked, so that the main thread gets them all, and with a stack deep enough for
 * the most nested JSON. Failing is taken as running out of memory. */
pthread_t thread_start(void *(*run)(void *context), void *context);
/* One for each core. */
int threads_for_this_machine(int most);
