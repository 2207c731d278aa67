/* Hooks for Unicorn, which hash each jump and address. Python's would be too slow. */
#include <stdint.h>

enum { ENTRIES = 1 << 15 };

/* As harness/evidence/leaks/emulator.py declares it. */
struct record {
    void (*stop)(void *cpu);
    uint8_t *memory;
    uint64_t big_endian;
    uint64_t first, shift; /* an entry stands for 2^shift events, counted from `first` */
    uint64_t events, hash, pc;
    uint64_t hashes[ENTRIES], pcs[ENTRIES]; /* after the last event of each entry */
};

void note(void *cpu, uint64_t value, struct record *r)
{
    const uint64_t event = r->events++, entry = (event - r->first) >> r->shift;
    r->hash = (r->hash ^ r->hash >> 32 ^ value) * 0x9e3779b97f4a7c15u + 1;
    if (entry < ENTRIES) {
        r->hashes[entry] = r->hash;
        r->pcs[entry] = r->pc;
    } else if (event >= r->first) {
        r->stop(cpu);
    }
}

void on_block(void *cpu, uint64_t address, uint32_t size, struct record *r)
{
    (void)size;
    note(cpu, address, r);
    r->pc = address;
}

void on_access(void *cpu, int kind, uint64_t address, int size, int64_t value, struct record *r)
{
    (void)kind, (void)size, (void)value;
    note(cpu, address, r);
}

/* The stack and the arguments are a device: that is quicker in Unicorn than a hook on memory. */
uint64_t on_read(void *cpu, uint64_t at, unsigned size, struct record *r)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)r->memory[at + (r->big_endian ? size - 1 - i : i)] << 8 * i;
    note(cpu, ~at, r);
    return value;
}

void on_write(void *cpu, uint64_t at, unsigned size, uint64_t value, struct record *r)
{
    for (unsigned i = 0; i < size; i++)
        r->memory[at + (r->big_endian ? size - 1 - i : i)] = (uint8_t)(value >> 8 * i);
    note(cpu, ~at, r);
}

void on_instruction(void *cpu, uint64_t address, uint32_t size, struct record *r)
{
    (void)cpu, (void)size;
    r->pc = address;
}
