/* What the examples in C share: inputs, a comparison and a stopwatch. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline void randomise(void *buffer, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((uint8_t *)buffer)[i] = (uint8_t)(rand() >> 7);
}

static inline void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
}

static inline int wants_times(int argc, char **argv) {
    return argc > 1 && !strcmp(argv[1], "--time");
}

/* Several calls, so that reading the clock counts for little. */
static inline double nanoseconds(void (*loop)(void)) {
    enum { CALLS = 8 };
    void (*volatile call)(void) = loop;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < CALLS; i++) call();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec)) / CALLS;
}

/* The sides take turns, so that both meet the same noise, and each keeps its least time. */
static inline void race(const char *host, const char *loop, const char *target,
                        void (*theirs)(void), void (*ours)(void)) {
    double least[2] = {1e18, 1e18}, spent = 0;
    for (int turn = 0; turn < 200 || spent < 1e8; turn++) {
        double time = nanoseconds(turn % 2 ? ours : theirs);
        if (time < least[turn % 2]) least[turn % 2] = time;
        spent += time;
    }
    printf("%s\t%s\t%s\t%.1f\t%.1f\n", host, loop, target, least[0], least[1]);
}
