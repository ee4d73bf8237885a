/* The program of binary-trees.sprig, with malloc and free. */

#include <stdio.h>
#include <stdlib.h>

typedef struct Tree {
    struct Tree *left, *right;
} Tree;

static Tree *new_tree(Tree *left, Tree *right) {
    Tree *tree = malloc(sizeof *tree);
    if (!tree) abort();
    tree->left = left;
    tree->right = right;
    return tree;
}

static Tree *make(long depth) {
    if (depth == 0) return new_tree(NULL, NULL);
    Tree *left = make(depth - 1);
    return new_tree(left, make(depth - 1));
}

static long count(Tree *tree) {
    if (!tree->left) return 1;
    return 1 + count(tree->left) + count(tree->right);
}

static void free_tree(Tree *tree) {
    if (tree->left) {
        free_tree(tree->left);
        free_tree(tree->right);
    }
    free(tree);
}

static long count_and_free(Tree *tree) {
    long nodes = count(tree);
    free_tree(tree);
    return nodes;
}

int main(void) {
    long deepest = 18;
    printf("%ld\n", count_and_free(make(deepest + 1)));
    Tree *kept = make(deepest);
    for (long depth = 4; depth <= deepest; depth += 2) {
        long rounds = 16L << (deepest - depth), nodes = 0;
        for (long round = 0; round < rounds; round++) nodes += count_and_free(make(depth));
        printf("%ld\n", nodes);
    }
    printf("%ld\n", count(kept));
}
