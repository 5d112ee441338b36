#include "store/util/thread.h"

#include "store/util/memory.h"

#include <signal.h>
#include <unistd.h>

enum {
    STACK_SIZE = 4 * 1024 * 1024
};

pthread_t thread_start(void *(*run)(void *context), void *context)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* These belong to the thread that caused them, and a crash must still reach its handler. */
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
        sigdelset(&blocked, FAULTS[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (failure)
        out_of_memory();
    return thread;
}

int threads_for_this_machine(int most)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return (int)MAX(1, MIN(cores, most));
}
