/* The little of a C library that the harness's programs use, for a machine that has none.
 * The emulator serves harness_transfer: three usual files, and two that are signals. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef intptr_t ssize_t;
enum { stdin, stdout, stderr, EXIT, PENDING, PROT_NONE = 0, PROT_READ = 0, PROT_WRITE = 0, _IOFBF = 0 };
enum { MAP_PRIVATE, MAP_ANON = 0, HEAP_BYTES = 192 << 20 };
#define MAP_FAILED NULL
#define SYSTEM static inline __attribute__((unused))

#ifdef __wasm__
__attribute__((import_module("harness"), import_name("transfer")))
#endif
size_t harness_transfer(int file, const void *data, size_t size);

void *memcpy(void *to, const void *from, size_t n);
void *memset(void *to, int value, size_t n);

SYSTEM int memcmp(const void *a, const void *b, size_t n)
{
    while (n--)
        if (((const uint8_t *)a)[n] != ((const uint8_t *)b)[n]) return 1;
    return 0;
}

SYSTEM size_t strlen(const volatile char *text)
{
    size_t n = 0;
    while (text[n]) n++;
    return n;
}

SYSTEM ssize_t read(int file, void *data, size_t n) { return (ssize_t)harness_transfer(file, data, n); }
SYSTEM ssize_t write(int file, const void *data, size_t n) { return (ssize_t)harness_transfer(file, data, n); }

/* Each transfer is slow. The emulator sends what is left here, however the program ends. */
static struct {
    uint32_t used;
    uint8_t bytes[1 << 16];
} pending;

SYSTEM void fwrite(const void *data, size_t size, size_t n, int file)
{
    if (file != stdout || size * n > sizeof pending.bytes - pending.used) {
        write(stdout, pending.bytes, pending.used), pending.used = 0;
        write(file, data, size * n);
        return;
    }
    if (!pending.used) write(PENDING, &pending, 0);
    memcpy(pending.bytes + pending.used, data, size * n);
    pending.used += (uint32_t)(size * n);
}

SYSTEM void fputs(const char *text, int file) { write(file, text, strlen(text)); }
SYSTEM void puts(const char *text) { fputs(text, stdout), fputs("\n", stdout); }
SYSTEM __attribute__((noreturn)) void _exit(int status) { for (;;) write(EXIT, NULL, (size_t)status); }

SYSTEM size_t fread(void *data, size_t size, size_t n, int file)
{
    static uint8_t ahead[1 << 16];
    static size_t at, end;
    for (size_t i = 0; i < size * n; i++) {
        if (at == end && !(at = 0, end = harness_transfer(file, ahead, sizeof ahead))) return 0;
        ((uint8_t *)data)[i] = ahead[at++];
    }
    return n;
}

SYSTEM void *allocate(size_t size)
{
    static uint8_t heap[HEAP_BYTES] __attribute__((aligned(64)));
    static size_t used;
    return (used += size) > sizeof heap ? NULL : heap + used - size;
}

#define abort() __builtin_trap()
#define fflush(file) (void)0
#define setvbuf(...) (void)0
#define mmap(at, size, ...) allocate(size)
#define mprotect(...) 0
#define main(...) harness_main(int argc __attribute__((unused)), char **argv __attribute__((unused)))
