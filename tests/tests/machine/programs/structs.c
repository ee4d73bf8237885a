/* Vectors, and structs of each class of the calling conventions, passed after many other arguments and returned. It is compiled twice:
   with CALLEE it defines the functions, and with CALLER it calls them. */

#include <stdarg.h>
#include <stdio.h>

/* Each has the members `first` and `last`. */
#define EACH(X) \
    X(bytes, signed char first, middle, last;) \
    X(ints, int first, middle, last;) \
    X(longs, long first, last;) \
    X(floats, float first, last;) \
    X(three_floats, float first, middle, last;) \
    X(doubles, double first, second, third, last;) \
    X(mixed, double first; short last;) \
    X(wide, __int128 first; __int128 last;) \
    X(aligned, _Alignas(16) long first; long last;) \
    X(overaligned, _Alignas(64) long first; long last;) \
    X(large, short first; char filler[37]; float last;)

#define PADDING long a, long b, long c, long d, long e, double p, double q, double r, double s, double t, double u, double v

#define DECLARE(name, ...) \
    struct name { __VA_ARGS__ }; \
    struct name name(struct name early, signed char tiny, PADDING, struct name late, unsigned short small, float tail); \
    double listed_##name(int count, ...);
EACH(DECLARE)

typedef signed char TwoBytes __attribute__((vector_size(2)));
typedef signed char FourBytes __attribute__((vector_size(4)));
typedef short TwoShorts __attribute__((vector_size(4)));
typedef int EightInts __attribute__((vector_size(32)));

#define EACH_VECTOR(X) X(TwoBytes) X(FourBytes) X(TwoShorts) X(EightInts)
#define DECLARE_VECTOR(type) type negate_##type(type vector);
EACH_VECTOR(DECLARE_VECTOR)

#ifdef CALLEE
#define DEFINE(name, ...) \
    struct name name(struct name early, signed char tiny, PADDING, struct name late, unsigned short small, float tail) { \
        early.first += late.last + tiny + e; \
        early.last += late.first + small / 1000 + v + tail; \
        return early; \
    } \
    double listed_##name(int count, ...) { \
        va_list list; \
        va_start(list, count); \
        double total = 0; \
        while (count--) { \
            struct name next = va_arg(list, struct name); \
            total = 3 * total + next.first - next.last + va_arg(list, int); \
        } \
        va_end(list); \
        return total; \
    }
EACH(DEFINE)
#define DEFINE_VECTOR(type) type negate_##type(type vector) { return -vector; }
EACH_VECTOR(DEFINE_VECTOR)
#else
#define CALL(name, ...) { \
        struct name early = {.first = 1, .last = 2}, late = {.first = 30, .last = 40}; \
        struct name result = name(early, -3, 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6, 7, late, 60000, 8); \
        double listed = listed_##name(5, early, 1, late, 2, result, 3, late, 4, early, 5); \
        printf(#name " %g %g %g %g\n", (double)result.first, (double)result.last, (double)early.first, listed); \
    }
#define CALL_VECTOR(type) { \
        type result = negate_##type((type){3, -4}); \
        printf(#type " %d %d\n", result[0], result[1]); \
    }
int main(void) { EACH(CALL) EACH_VECTOR(CALL_VECTOR) }
#endif
