// Throwing, catching by type, rethrowing and cleaning up. It includes nothing, so it needs no headers of C++.

extern "C" int printf(const char *, ...);

struct Noisy {
    int number;
    ~Noisy() { printf("cleanup %d\n", number); }
};

struct Base {
    virtual int code() const { return 1; }
    virtual ~Base() {}
};

struct Derived : Base {
    int code() const override { return 2; }
};

template <class T> __attribute__((noinline)) long fail(int when, T what) {
    Noisy local{when};
    if (when > 0) throw what;
    return when;
}

static Noisy global{99};

__attribute__((noinline)) static void attempt(int kind, long kept) {
    Noisy outer{10 * kind};
    try {
        try {
            kept += kind == 1 ? fail(1, 42) : kind == 2 ? fail(2, Derived()) : kind == 3 ? fail(3, 2.5) : fail(0, 'x');
        } catch (int number) {
            printf("int %d\n", number);
            throw;
        }
    } catch (const Base &error) {
        printf("base %d\n", error.code());
    } catch (int) {
        printf("again\n");
    }
    printf("kept %ld\n", kept);
}

int main() {
    for (int kind = 0; kind < 4; kind++) {
        try {
            attempt(kind, 1000 * kind + 7);
        } catch (...) {
            printf("anything\n");
        }
    }
}
