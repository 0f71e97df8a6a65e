// Keeps a set of integers in an AVL tree and answers range queries.
#include <stdio.h>
#include <stdlib.h>

#define KEYS 512

typedef struct Node { struct Node *link[2]; int key, height; } Node;

static Node pool[KEYS];

static int height(const Node *n) { return n ? n->height : 0; }

static void refresh(Node *n) {
    int l = height(n->link[0]), r = height(n->link[1]);
    n->height = 1 + (l > r ? l : r);
}

static Node *lift(Node *n, int side) {
    Node *top = n->link[side];
    n->link[side] = top->link[!side];
    top->link[!side] = n;
    refresh(n);
    refresh(top);
    return top;
}

static Node *rebalance(Node *n) {
    int lean = height(n->link[1]) - height(n->link[0]);
    if (abs(lean) < 2) {
        refresh(n);
        return n;
    }
    int side = lean > 0;
    Node *child = n->link[side];
    if (height(child->link[!side]) > height(child->link[side]))
        n->link[side] = lift(child, !side);
    return lift(n, side);
}

Node *insert(Node *n, int key) {
    if (!n) {
        pool[key] = (Node){.key = key, .height = 1};
        return &pool[key];
    }
    if (key == n->key)
        return n;
    n->link[key > n->key] = insert(n->link[key > n->key], key);
    return rebalance(n);
}

static Node *detach_min(Node *n, Node **min) {
    if (!n->link[0]) {
        *min = n;
        return n->link[1];
    }
    n->link[0] = detach_min(n->link[0], min);
    return rebalance(n);
}

Node *erase(Node *n, int key) {
    if (!n)
        return NULL;
    if (key != n->key) {
        n->link[key > n->key] = erase(n->link[key > n->key], key);
        return rebalance(n);
    }
    if (!n->link[1])
        return n->link[0];
    Node *heir, *right = detach_min(n->link[1], &heir);
    heir->link[0] = n->link[0];
    heir->link[1] = right;
    return rebalance(heir);
}

long range_sum(const Node *n, int low, int high) {
    if (!n) return 0;
    if (n->key < low) return range_sum(n->link[1], low, high);
    if (n->key > high) return range_sum(n->link[0], low, high);
    return n->key + range_sum(n->link[0], low, high) + range_sum(n->link[1], low, high);
}

int main(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    unsigned rng = 21;
    long total = 0;
    Node *root = NULL;
    for (int i = 0; i < 2200 * scale; i++) {
        rng = rng * 1664525u + 99991u;
        int key = (int)(rng >> 23);
        root = erase(insert(root, key), (int)(rng >> 12) % KEYS);
        total += range_sum(root, key - 20, key + 20);
    }
    printf("total %ld\nheight %d\n", total, height(root));
    return 0;
}
