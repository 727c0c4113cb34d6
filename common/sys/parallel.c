// Workers claim indices with an atomic counter. The lock is taken only to join or leave a loop.
#include "common/sys/parallel.h"

#include "common/math/scalar.h"
#include "common/sys/platform.h"

#include <stdatomic.h>

struct Loop {
    Task task;
    void *context;
    int count;
    atomic_int next;
    int guests;    // other workers inside it
    Effort effort; // of the workers that have left it
    Loop *parent;  // the loop whose task started it
    Loop *later;   // in the pool's list
};

typedef struct {
    Worker worker;
    Thread *thread;
    char padding[128]; // keeps the arenas of two workers off one cache line
} Seat;

struct Pool {
    Monitor *monitor;
    Seat *seats;
    int size;
    Loop *loops; // oldest first, since outer loops have the larger tasks
    bool stopping, measures;
};

// Returns the seconds since the last lap.
static double lap(Worker *worker) {
    if (!worker->pool->measures)
        return 0;
    const double then = worker->since;
    worker->since = platform_seconds();
    return worker->since - then;
}

static void add_beside(Effort *loop, Effort tasks) {
    loop->parallel += tasks.serial + tasks.parallel;
    loop->longest = max_double(loop->longest, tasks.serial + tasks.longest);
}

// Runs tasks until the loop has none left to start, and returns what they took.
static Effort work(Worker *worker, Loop *loop, LoopWatcher watcher, void *watcher_context) {
    Loop *const outer = worker->loop;
    const Effort outer_effort = worker->effort;
    Effort tasks = {0};
    worker->loop = loop;
    lap(worker);
    for (int index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        if (watcher)
            watcher(watcher_context, index, loop->count);
        const ArenaMark mark = arena_mark(&worker->scratch);
        worker->effort = (Effort){0};
        loop->task(loop->context, index, worker);
        arena_release(&worker->scratch, mark);
        worker->effort.serial += lap(worker);
        add_beside(&tasks, worker->effort);
    }
    worker->loop = outer;
    worker->effort = outer_effort;
    return tasks;
}

static bool is_within(const Loop *loop, const Loop *ancestor) {
    while (loop && loop != ancestor)
        loop = loop->parent;
    return loop == ancestor;
}

// Called with the lock held. Works in a loop within `ancestor`, or else waits for a change. A
// worker that is waiting for its own loop helps only within it, so it is free as soon as that ends.
static void help_or_wait(Worker *worker, const Loop *ancestor) {
    Pool *pool = worker->pool;
    Loop *loop = pool->loops;
    while (loop && !(atomic_load(&loop->next) < loop->count && is_within(loop, ancestor)))
        loop = loop->later;
    if (!loop) {
        monitor_wait(pool->monitor);
        return;
    }
    loop->guests++;
    monitor_leave(pool->monitor);
    const Effort tasks = work(worker, loop, NULL, NULL);
    monitor_enter(pool->monitor);
    add_beside(&loop->effort, tasks);
    if (--loop->guests == 0)
        monitor_wake_all(pool->monitor);
}

static void serve(void *argument) {
    Worker *worker = argument;
    monitor_enter(worker->pool->monitor);
    while (!worker->pool->stopping)
        help_or_wait(worker, NULL);
    monitor_leave(worker->pool->monitor);
}

// The link that points to a loop; for null, the list's end.
static Loop **link_to(Pool *pool, const Loop *loop) {
    Loop **link = &pool->loops;
    while (*link != loop)
        link = &(*link)->later;
    return link;
}

static Effort share(Worker *self, Loop *loop, LoopWatcher watcher, void *watcher_context) {
    Pool *pool = self->pool;
    monitor_enter(pool->monitor);
    *link_to(pool, NULL) = loop;
    monitor_leave(pool->monitor);
    monitor_wake_all(pool->monitor);

    const Effort tasks = work(self, loop, watcher, watcher_context);

    monitor_enter(pool->monitor);
    add_beside(&loop->effort, tasks);
    while (loop->guests)
        help_or_wait(self, loop);
    *link_to(pool, loop) = loop->later;
    monitor_leave(pool->monitor);
    return loop->effort;
}

void parallel_for_watched(Worker *self, int count, Task task, void *context, LoopWatcher watcher,
                          void *watcher_context) {
    Loop loop = {.task = task, .context = context, .count = count, .parent = self->loop};
    self->effort.serial += lap(self);
    const bool alone = count < 2 || self->pool->size < 2;
    const Effort tasks = (alone ? work : share)(self, &loop, watcher, watcher_context);
    self->effort.parallel += tasks.parallel;
    self->effort.longest += tasks.longest;
    lap(self);
}

void parallel_for(Worker *self, int count, Task task, void *context) {
    parallel_for_watched(self, count, task, context, NULL, NULL);
}

typedef struct {
    Task task;
    void *context;
    int count, size;
} Batches;

static void run_batch(void *context, int batch, Worker *worker) {
    const Batches *batches = context;
    const ArenaMark mark = arena_mark(&worker->scratch);
    for (int i = batch * batches->size; i < batches->count && i < (batch + 1) * batches->size;
         i++) {
        batches->task(batches->context, i, worker);
        arena_release(&worker->scratch, mark);
    }
}

void parallel_for_batched(Worker *self, int count, int size, Task task, void *context) {
    parallel_for(self, (count + size - 1) / size, run_batch,
                 &(Batches){task, context, count, size});
}

Worker *pool_start(Arena *arena, int threads) {
    Pool *pool = NEW(arena, Pool, 1);
    pool->monitor = monitor_new(arena);
    pool->seats = NEW(arena, Seat, max_int(threads, 1));
    pool->seats[0].worker.pool = pool;
    // The result does not depend on the count, so make do with what the system will give.
    for (pool->size = 1; pool->size < threads; pool->size++) {
        Seat *seat = &pool->seats[pool->size];
        seat->worker = (Worker){.index = pool->size, .pool = pool};
        seat->thread = thread_start(arena, serve, &seat->worker);
        if (!seat->thread)
            break;
    }
    return &pool->seats[0].worker;
}

void pool_stop(Worker *first) {
    Pool *pool = first->pool;
    monitor_enter(pool->monitor);
    pool->stopping = true;
    monitor_wake_all(pool->monitor);
    monitor_leave(pool->monitor);
    for (int i = 0; i < pool->size; i++) {
        if (pool->seats[i].thread)
            thread_join(pool->seats[i].thread);
        arena_free(&pool->seats[i].worker.arena);
        arena_free(&pool->seats[i].worker.scratch);
    }
}

int pool_size(const Worker *worker) {
    return worker->pool->size;
}

void pool_measure(Worker *first) {
    if (!first->pool->measures)
        first->since = platform_seconds();
    first->pool->measures = true;
}

Effort pool_take_effort(Worker *first) {
    Effort effort = first->effort;
    effort.serial += lap(first);
    first->effort = (Effort){0};
    return effort;
}
