// The one threading primitive: a parallel loop, which may nest.
//
// Which worker takes which index is a matter of timing. For the same bytes on every run, a task
// writes only to its index's own place, and results are numbered or summed afterwards.
#pragma once

#include "common/base/arena.h"

typedef struct Pool Pool;
typedef struct Loop Loop;

// Where time went, in seconds. Waiting counts nowhere.
typedef struct {
    double serial;   // outside any loop
    double parallel; // in the loops' tasks, summed over the threads
    double longest;  // in the longest task of each loop, with the longest of any loop inside it
} Effort;

// A thread's own state. The thread that made the pool is worker 0.
typedef struct {
    int index;     // below pool_size
    Arena arena;   // for results: lasts as long as the pool
    Arena scratch; // released when each task returns
    Pool *pool;
    Loop *loop;    // the innermost loop that it is working in
    Effort effort; // of its innermost task so far
    double since;  // when it last took that task up
} Worker;

typedef void (*Task)(void *context, int index, Worker *worker);
typedef void (*LoopWatcher)(void *context, int done, int count);

// Starts up to `threads` - 1 more threads, and returns the caller's worker.
Worker *pool_start(Arena *arena, int threads);
void pool_stop(Worker *first);
int pool_size(const Worker *worker);

// Reading the clock costs as much as a small task does, so a pool does it only once asked.
void pool_measure(Worker *first);
// The effort since the last call. Call from outside any loop.
Effort pool_take_effort(Worker *first);

// Runs `task` for each index below `count`, starting them in rising order, and returns when all
// are done. `self` is the calling thread's worker. A task may run a loop of its own, so a loop
// of two is a fork and join.
void parallel_for(Worker *self, int count, Task task, void *context);

// For tasks of a microsecond or so, which cost as much to hand out as to run: a thread takes `size`
// of them at a time.
void parallel_for_batched(Worker *self, int count, int size, Task task, void *context);

// A parallel_for that tells `watcher` on the calling thread how far the loop has come.
void parallel_for_watched(Worker *self, int count, Task task, void *context, LoopWatcher watcher,
                          void *watcher_context);
