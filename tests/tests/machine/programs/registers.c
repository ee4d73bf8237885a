/* Code that is right only if values are in their registers just as the source says. */

#include <fenv.h>
#include <stdint.h>
#include <stdio.h>

#define OPAQUE __attribute__((noinline))

/* The upper bits of `wide` are still in the register after it is truncated. */
#define ATOMICS(type) \
    OPAQUE static void atomics_##type(uint64_t wide) { \
        static volatile type least = 9, greatest = 9, exchanged = 5; \
        __atomic_fetch_min(&least, (type)wide, __ATOMIC_SEQ_CST); \
        __atomic_fetch_max(&greatest, (type)wide, __ATOMIC_SEQ_CST); \
        int is_exchanged = __sync_bool_compare_and_swap(&exchanged, (type)wide, 7); \
        printf(#type " %d %d %d %d\n", least, greatest, exchanged, is_exchanged); \
    }
ATOMICS(uint8_t) ATOMICS(int8_t) ATOMICS(uint16_t) ATOMICS(int16_t) ATOMICS(uint32_t) ATOMICS(int32_t)

OPAQUE static void assembly(int first, double second) {
    int moved, in_memory;
    long widened;
    __asm__ volatile("" : "+r"(first), "+r"(second));
    __asm__ volatile("// nothing\n.p2align 4" : "=&r"(moved) : "r"(3), "0"(first));
    __asm__ volatile("" : "=g"(in_memory) : "0"(first + 1) : "memory");
    __asm__ volatile("" : "=r"(widened) : "0"(first + 2));
    printf("%d %g %d %d %d\n", first, second, moved, in_memory, (int)widened);
}

static volatile uint64_t dirty = 0xABCDEF0100000005;

int main(void) {
    atomics_uint8_t(dirty | 0x300);
    atomics_int8_t(dirty | 0x300);
    atomics_uint16_t(dirty | 0x30000);
    atomics_int16_t(dirty | 0x30000);
    atomics_uint32_t(dirty);
    atomics_int32_t(dirty);
    assembly((int)dirty, 2.5);
    const int modes[] = {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    for (int at = 0; at < 4; at++) {
        fesetround(modes[at]);
        printf("%d\n", __builtin_flt_rounds());
    }
    char code[8];
    __builtin___clear_cache(code, code + sizeof code);
}
