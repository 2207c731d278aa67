/* Turns a crash or an endless loop in generated code into a report. */
#ifdef HARNESS_BARE
#include "harness-system.h"
typedef int sig_atomic_t;
#else
#define _DEFAULT_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#endif

#ifndef PATIENCE
#define PATIENCE 10 /* seconds for one call */
#endif

static volatile sig_atomic_t progressed; /* set after each call */
static void last_words(void);            /* says which call it was */

static inline void die(const char *why)
{
    last_words();
    fputs(why, stderr);
    _exit(1);
}

#ifdef HARNESS_BARE
static inline void watch(void) {} /* The emulator reports a crash. */
#else
/* Signals come while generated code runs, so stdio is in a state to be used. */
static inline void on_signal(int number)
{
    if (number != SIGPROF) {
        last_words();
        raise(number);
    } else if (!progressed) {
        die("did not return");
    }
    progressed = 0;
}

/* Counts CPU time, so a busy machine raises no false alarm. */
static inline void watch(void)
{
    static char stack[1 << 17];
    const stack_t spare = {.ss_sp = stack, .ss_size = sizeof stack};
    const struct itimerval timer = {{PATIENCE, 0}, {PATIENCE, 0}};
    const struct rlimit no_core = {0, 0};
    const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    setrlimit(RLIMIT_CORE, &no_core);
    sigaltstack(&spare, NULL);
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &timer, NULL);
    action.sa_flags |= SA_RESETHAND;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
}
#endif

static inline void receive(void *into, size_t size)
{
    if (fread(into, 1, size, stdin) != size) die("the request was cut short");
}

/* Numbers travel low byte first. Turns them into this machine's order, or back. */
static inline void little_endian(void *numbers, size_t size, size_t count)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    for (uint8_t *at = numbers; count--; at += size)
        for (size_t i = 0, j = size - 1; i < j; i++, j--) {
            const uint8_t first = at[i];
            at[i] = at[j], at[j] = first;
        }
#endif
    (void)numbers, (void)size, (void)count;
}
