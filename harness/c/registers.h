/* STORE_REGISTERS(image) writes the registers that a call may change. `image` points to 4 KiB that
 * are aligned to 64 bytes, and lives in SAVED_REGISTER, which a call does not change. */
#define EACH(names, size, instruction) ".irp r," names "\n" instruction "\n.set at, at+" #size "\n.endr\n"
#define STORE(image, code) __asm__ volatile(".set at, 0\n" code : : "r"(image) : "memory")

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#define REGISTER_BYTES 4096
static volatile int has_xsave;

static void prepare_registers(void)
{
    unsigned a, b, c, d;
    has_xsave = __get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE;
}

#ifdef __x86_64__
#define SAVED_REGISTER "rbx"
#define INTEGERS EACH("rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11", 8, "mov %%\\r, at(%0)")
#else
#define SAVED_REGISTER "esi"
#define INTEGERS EACH("eax,ecx,edx", 4, "mov %%\\r, at(%0)")
#endif
/* XSAVE takes all that the CPU has, up to ZMM31 and the masks. Its header is no register. */
#define STORE_REGISTERS(image)                                                                 \
    STORE(image, INTEGERS "fxsave 128(%0)");                                                   \
    if (has_xsave) __asm__ volatile("xsave 640(%0); movl $0, 1152(%0)" : : "r"(image), "a"(0xe4), "d"(0) : "memory")

#else
static void prepare_registers(void) {}
#define REGISTER_BYTES 1024

#if defined(__aarch64__)
#define SAVED_REGISTER "x19"
#define STORE_REGISTERS(image)                                                                 \
    STORE(image, EACH("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,18", 8, "str x\\r, [%0, #at]") \
                 EACH("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15", 16, "str q\\r, [%0, #at]")       \
                 EACH("16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31", 16, "str q\\r, [%0, #at]"))
#elif defined(__arm__)
#define SAVED_REGISTER "r4"
#if defined(__ARM_NEON)
#define WIDE EACH("16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31", 8, "vstr d\\r, [%0, #at]")
#else
#define WIDE
#endif
#if defined(__ARM_FP)
#define FLOATS EACH("0,1,2,3,4,5,6,7", 8, "vstr d\\r, [%0, #at]") WIDE
#else
#define FLOATS
#endif
/* A Cortex-M0 stores only the low registers. */
#define STORE_REGISTERS(image)                                                                 \
    __asm__ volatile(".syntax unified\n.set at, 0\n" EACH("0,1,2,3", 4, "str r\\r, [%0, #at]") \
        EACH("12,14", 4, "mov r0, r\\r\nstr r0, [%0, #at]") FLOATS : : "r"(image) : "memory", "r0")
#elif defined(__riscv)
#define SAVED_REGISTER "s2"
#if __riscv_xlen == 64
#define STORE_WORD "sd \\r, at(%0)"
#else
#define STORE_WORD "sw \\r, at(%0)"
#endif
#define STORE_REGISTERS(image) STORE(image, EACH("t0,t1,t2,t3,t4,t5,t6,a0,a1,a2,a3,a4,a5,a6,a7", 8, STORE_WORD))
#elif defined(__powerpc__)
#define SAVED_REGISTER "r14"
#ifdef __powerpc64__
#define STORE_WORD "std \\r, at(%0)"
#else
#define STORE_WORD "stw \\r, at(%0)"
#endif
#define STORE_REGISTERS(image) STORE(image, EACH("0,3,4,5,6,7,8,9,10,11,12", 8, STORE_WORD))
#else
#undef REGISTER_BYTES
#define REGISTER_BYTES 0
#define STORE_REGISTERS(image) __asm__ volatile("" : : "r"(image))
#endif
#endif

#ifdef SAVED_REGISTER
#define IN_SAVED_REGISTER __asm__(SAVED_REGISTER)
#else
#define IN_SAVED_REGISTER
#endif
