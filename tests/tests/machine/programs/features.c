/* The features of C that a back end can get wrong one by one. Each prints a line. */

#include <alloca.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))

static volatile int one = 1;

OPAQUE static double weighted(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double total = 0;
    for (int at = 0; kinds[at]; at++) total = 2 * total + (kinds[at] == 'd' ? va_arg(list, double) : va_arg(list, long));
    total += va_arg(again, long);
    va_end(list);
    va_end(again);
    return total;
}

static jmp_buf landing;

OPAQUE static void leap(int depth) {
    if (depth == 0) longjmp(landing, 5);
    leap(depth - one);
}

/* Only the second return needs the values, so their places look free to the code in between. */
OPAQUE static long across_setjmp(long x) {
    long a = x * 3, b = x * x, c = x ^ 77, d = x + b, e = a * c, f = d - 9, g = e + b, h = f * a;
    if (setjmp(landing)) return a + b + c + d + e + f + g + h;
    long p = one + 1, q = one + 2, r = one + 3, s = one + 4, t = one + 5, u = one + 6, v = one + 7, w = one + 8;
    leap(3);
    return p * q * r * s * t * u * v * w;
}

OPAQUE static long variable_arrays(int count) {
    long total = 0;
    char *kept = alloca(count);
    memset(kept, 3, count);
    for (int round = 1; round < 2000; round++) {
        long numbers[round + count];
        for (int at = 0; at < round + count; at++) numbers[at] = at * one;
        total += numbers[round] + kept[round % count];
    }
    _Alignas(128) volatile char aligned[3] = {1};
    return total + aligned[0] + (uintptr_t)aligned % 128;
}

OPAQUE static int interpret(const unsigned char *code) {
    static void *const labels[] = {&&add, &&twice, &&stop};
    static const int offsets[] = {0, &&twice - &&add};
    int value = 0;
    goto *labels[*code++];
add:
    value += 3;
    goto *labels[*code++];
twice:
    value *= 2;
    if (value < 20) goto *(&&add + offsets[one]);
    goto *labels[*code++];
stop:
    return value;
}

OPAQUE static const char *name_of(int number) {
    switch (number) {
    case -2: return "minus two";
    case -1: return "minus one";
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    default: return "many";
    }
}

static _Thread_local long own = 5;
static _Thread_local _Alignas(64) char zeroed[100];
static atomic_long shared;
static _Atomic double sum;
static atomic_uchar small;

static void *work(void *result) {
    for (int at = 0; at < 10000; at++) {
        own += one;
        atomic_fetch_add(&shared, 2);
        atomic_fetch_xor_explicit(&small, 1 + at % 3, memory_order_relaxed);
        sum += 0.5;
        long seen = atomic_load_explicit(&shared, memory_order_acquire);
        while (!atomic_compare_exchange_weak(&shared, &seen, seen + 1)) atomic_thread_fence(memory_order_seq_cst);
    }
    *(long *)result = own + zeroed[99] + (uintptr_t)zeroed % 64;
    return NULL;
}

static char order[4];
__attribute__((constructor)) static void last(void) { order[strlen(order)] = 'c' * one; }
__attribute__((constructor(300))) static void second(void) { order[strlen(order)] = 'b' * one; }
__attribute__((constructor(200))) static void first(void) { order[strlen(order)] = 'a' * one; }
__attribute__((destructor)) static void farewell(void) { puts("destructor"); }
static void at_exit(void) { puts("exit handler"); }

struct node { const struct node *next; const char *name; short numbers[3]; unsigned flag : 3; };
static const struct node chain[] = {{&chain[1], "head", {1, 2, 3}, 5}, {NULL, &"a tail"[2], {4}, 2}};
int plain = 7;
extern int other_name __attribute__((alias("plain")));
extern int nowhere(void) __attribute__((weak));
__attribute__((section("numbers"), used)) static int listed = 11;

typedef int Four __attribute__((vector_size(16)));
typedef float Eight __attribute__((vector_size(32)));

OPAQUE static int dot(const short *left, const signed char *right, int count) {
    int total = 0;
    for (int at = 0; at < count; at++) total += left[at] > 20 ? left[at] * right[at] : -right[at];
    return total;
}

int main(void) {
    atexit(at_exit);
    printf("%.1f\n", weighted("ldldldldldldldddddl", 1L, 2., 3L, 4., 5L, 6., 7L, 8., 9L, 1., 2L, 3., 4L, 5., 6., 7., 8., 9., 1L));
    printf("%ld %ld\n", across_setjmp(1000 * one), variable_arrays(7 * one));
    printf("%d %s %s\n", interpret((const unsigned char[]){0, 0, 1, 0, 2}), name_of(-one), name_of(3 * one));

    pthread_t threads[3];
    long results[3];
    for (int at = 0; at < 3; at++) pthread_create(&threads[at], NULL, work, &results[at]);
    for (int at = 0; at < 3; at++) pthread_join(threads[at], NULL);
    printf("%ld %ld %ld %ld %.1f %d\n", results[0], results[2], own, (long)shared, (double)sum, (int)small);

    const struct node *volatile tail = chain[0].next;
    printf("%s %s %d %d %d %d %d\n", order, tail->name, tail->numbers[0], tail->flag, other_name, !nowhere, listed);

    unsigned __int128 wide = ((unsigned __int128)0x123456789abcdef << 60) * one / 1000003;
    printf("%lx %lx %.6g %ld\n", (long)(wide >> 64), (long)wide, (double)wide, (long)((__int128)(-1e30 * one) >> 64));
    int exponent;
    double fraction = frexp(48.0 * one, &exponent);
    printf("%g %d %g %ld %g %g\n", fraction, exponent, __builtin_powi(1.5 * one, 3 * one), lround(2.5 * one), fmax(NAN * one, 2), (double)(_Float16)(0.1 * one));

    Four four = {1, 2, 3, 4 * one};
    Eight eight = {1, 2, 3, 4, 5, 6, 7, 8 * one};
    four = __builtin_shufflevector(four << 2, four > 2, 7, 0, 5, 3);
    eight = eight * eight + 0.5f;
    short left[100];
    signed char right[100];
    for (int at = 0; at < 100; at++) left[at] = at * 7 % 50 * one, right[at] = 60 - at;
    printf("%d %d %d %g %d\n", four[0], four[1], four[3], eight[6 + one], dot(left, right, 99 + one));
}
