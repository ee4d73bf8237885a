/* What a compiled Tally program needs: main, print, and the counting that the arc dialect calls by Swift's names.
   It is for one thread. */

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Object Object;
typedef void Destructor(Object *);

/* The header. The fields follow it. */
struct Object {
    Destructor **metadata;
    int64_t count;
};

Object *swift_allocObject(Destructor **metadata, size_t size, size_t alignment_mask) {
    (void)alignment_mask;
    Object *object = malloc(size);
    if (!object) {
        fputs("error: out of memory\n", stderr);
        abort();
    }
    *object = (Object){metadata, 1};
    return object;
}

void swift_deallocObject(Object *object, size_t size, size_t alignment_mask) {
    (void)size, (void)alignment_mask;
    free(object);
}

Object *swift_retain_n(Object *object, uint32_t count) {
    if (object) object->count += count;
    return object;
}

void swift_release_n(Object *object, uint32_t count) {
    if (!object || (object->count -= count) > 0) return;
    /* A destructor may retain and release its object, which must not destroy it again. */
    object->count = INT64_MAX / 2;
    Destructor *destroy = object->metadata[-3];
    if (destroy) destroy(object);
    free(object);
}

Object *swift_retain(Object *object) { return swift_retain_n(object, 1); }

void swift_release(Object *object) { swift_release_n(object, 1); }

bool swift_isUniquelyReferenced_native(Object *object) { return object && object->count == 1; }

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
