/* What a Tally program needs of C to be a program of its own: `main` and `print`. The rest is in `runtime.ll`. */

#include <inttypes.h>
#include <stdio.h>

void tally_print(int64_t value) {
    printf("%" PRId64 "\n", value);
    /* A failed check traps, and would lose what is buffered. */
    fflush(stdout);
}

void tally_main(void);

int main(void) {
    tally_main();
    return 0;
}
