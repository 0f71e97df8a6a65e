// Simulates earliest-deadline-first scheduling of periodic tasks with two heaps.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TASKS 48

typedef struct { int id, period, remaining; long release, key; } Task;
typedef struct { Task *slot[TASKS]; int size; } Heap;

static Task tasks[TASKS];
static Heap ready, sleeping;
static long finished, missed, idle;

static bool before(const Task *a, const Task *b) {
    return a->key != b->key ? a->key < b->key : a->id < b->id;
}

void heap_push(Heap *h, Task *t, long key) {
    int i = h->size++;
    t->key = key;
    while (i > 0 && before(t, h->slot[(i - 1) / 2])) {
        h->slot[i] = h->slot[(i - 1) / 2];
        i = (i - 1) / 2;
    }
    h->slot[i] = t;
}

Task *heap_pop(Heap *h) {
    Task *top = h->slot[0], *last = h->slot[--h->size];
    int i = 0;
    for (int child; (child = 2 * i + 1) < h->size; i = child) {
        if (child + 1 < h->size && before(h->slot[child + 1], h->slot[child]))
            child++;
        if (!before(h->slot[child], last))
            break;
        h->slot[i] = h->slot[child];
    }
    h->slot[i] = last;
    return top;
}

static int job_cost(const Task *t) {
    unsigned h = (unsigned)(t->release + t->id) * 2246822519u;
    return 1 + (int)(h >> 20) % (t->period / 26);
}

void wake_due(long now) {
    while (sleeping.size && sleeping.slot[0]->key <= now) {
        Task *t = heap_pop(&sleeping);
        t->remaining = job_cost(t);
        heap_push(&ready, t, t->release + t->period);
    }
}

static void retire(Task *t, long now) {
    finished++;
    missed += now > t->key;
    t->release += t->period;
    heap_push(&sleeping, t, t->release);
}

long run_slice(long now) {
    long gap = sleeping.size ? sleeping.slot[0]->key - now : 10;
    if (ready.size == 0) {
        idle += gap;
        return now + gap;
    }
    Task *t = ready.slot[0];
    if (t->remaining > gap) {
        t->remaining -= (int)gap;
        return now + gap;
    }
    now += t->remaining;
    retire(heap_pop(&ready), now);
    return now;
}

int main(int argc, char **argv) {
    long end = 40000L * (argc > 1 ? atoi(argv[1]) : 1);
    for (int i = 0; i < TASKS; i++) {
        tasks[i] = (Task){.id = i, .period = 90 + i * 37 % 400};
        heap_push(&sleeping, &tasks[i], 0);
    }
    for (long now = 0; now < end; now = run_slice(now))
        wake_due(now);
    printf("finished %ld\nmissed %ld\nidle %ld\n", finished, missed, idle);
    return 0;
}
