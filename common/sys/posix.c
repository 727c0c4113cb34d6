#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#define _GNU_SOURCE       // NOLINT(bugprone-reserved-identifier): for sched_getaffinity
#define _DARWIN_C_SOURCE  // NOLINT(bugprone-reserved-identifier): for the count of cores

#include "common/sys/platform.h"

#include "common/base/hash.h"
#include "common/sys/file.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#if defined(__GLIBC__)
#include <malloc.h>
#include <sys/mman.h>
#endif

#if defined(__APPLE__)
#include <crt_externs.h>
#include <mach-o/dyld.h>
#define environ (*_NSGetEnviron())
#define st_mtim st_mtimespec
#endif

enum { LONGEST_PATH = 4096, MOST_LINKS = 40 };

#if defined(__GLIBC__)
// A page's fault costs more than the work that a compile does on it. So the heap starts as one
// stretch of huge pages, of which only those that are touched take memory. The stretch holds all
// of a usual map; a larger one runs long enough to pay for its faults.
static void tune_heap(Arena *arena) {
    enum { HUGE_PAGE = 2 << 20, STRETCH = 64 << 20, USUAL_PAD = 128 << 10 };
    enum { GROWING_SIZE = 2 * USUAL_PAD }; // more than the heap has free
    // Arenas seldom call malloc, so a 64 MB heap for each thread would only waste address space.
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 * STRETCH);
    mallopt(M_TOP_PAD, STRETCH);
    char *const first = malloc(GROWING_SIZE);
    mallopt(M_TOP_PAD, USUAL_PAD);
    if (!first) // a limit on address space
        return;
    const size_t small_pages = GROWING_SIZE + -((uintptr_t)first + GROWING_SIZE) % HUGE_PAGE;
    madvise(first + small_pages, STRETCH, MADV_HUGEPAGE);
    free(first);
    arena_alloc_raw(arena, small_pages, 1); // and never touched
}
#endif

Strings platform_start(Arena *arena, int argc, char **argv) {
    // A file size limit or a closed pipe should fail the write, not kill the run half done.
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
#if defined(__GLIBC__)
    tune_heap(arena);
#endif
    Strings words = {0};
    for (int i = 1; i < argc; i++)
        ARRAY_PUSH(arena, &words, argv[i]);
    return words;
}

double platform_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int platform_core_count(void) {
#if defined(CPU_COUNT)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return max_int(1, (int)sysconf(_SC_NPROCESSORS_ONLN));
}

bool platform_set_priority(int direction) {
    const int now = getpriority(PRIO_PROCESS, 0);
    return setpriority(PRIO_PROCESS, 0, direction < 0 ? max_int(now, 10) : min_int(now, -5)) == 0;
}

const char *platform_variable(Arena *arena, const char *name) {
    const char *value = getenv(name);
    return value ? text_copy(arena, value) : NULL;
}

static const char *resolved(Arena *arena, const char *path) {
    char *full = realpath(path, NULL);
    const char *copy = full ? text_copy(arena, full) : NULL;
    free(full);
    return copy;
}

const char *platform_program_path(Arena *arena) {
#if defined(__APPLE__)
    char path[LONGEST_PATH];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) ? NULL : resolved(arena, path);
#else
    return resolved(arena, "/proc/self/exe");
#endif
}

int platform_run(Arena *arena, const char *program, Strings arguments) {
    char **words = NEW(arena, char *, arguments.count + 2);
    words[0] = text_copy(arena, program);
    for (int i = 0; i < arguments.count; i++)
        words[i + 1] = text_copy(arena, arguments.at[i]);
    pid_t child;
    int status;
    if (posix_spawn(&child, program, NULL, NULL, words, environ) != 0)
        return -1;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

bool platform_is_terminal(void) {
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(kind && text_equal(kind, "dumb"));
}

int platform_terminal_width(void) {
    struct winsize window;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 ? window.ws_col : 0;
}

PathKind platform_path_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return PATH_MISSING;
    return S_ISREG(status.st_mode) ? PATH_FILE : S_ISDIR(status.st_mode) ? PATH_FOLDER : PATH_OTHER;
}

FileState platform_file_state(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (FileState){0};
    const uint64_t time =
        hash_join((uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec);
    return (FileState){hash_join(hash_join(time, status.st_ino), (uint64_t)status.st_size) | 1,
                       (uint64_t)status.st_uid << 32 | status.st_gid, (int)status.st_nlink,
                       !(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))};
}

const char *platform_absolute_path(Arena *arena, const char *path) {
    const char *full = resolved(arena, path);
    if (full)
        return full;
    char target[LONGEST_PATH];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path =
            path_join(arena, path_folder(arena, path), text_copy_n(arena, target, (size_t)length));
    const char *folder = resolved(arena, path_folder(arena, path));
    return folder ? path_join(arena, folder, path_name(path)) : path;
}

Strings platform_list_folder(Arena *arena, const char *folder) {
    Strings names = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return names;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        ARRAY_PUSH(arena, &names, text_copy(arena, entry->d_name));
    closedir(listing);
    return names;
}

FILE *platform_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool platform_replace(const char *from, const char *to) {
    struct stat old;
    if (stat(to, &old) == 0) {
        // Only root may give a file away, but its owner may give it to any group of theirs.
        const bool has_group = chown(from, (uid_t)-1, old.st_gid) == 0;
        const bool has_user = chown(from, old.st_uid, (gid_t)-1) == 0;
        chmod(from, old.st_mode & (has_group && has_user ? 07777 : 0777));
    }
    return rename(from, to) == 0;
}

bool platform_make_folder(const char *path) {
    return !mkdir(path, 0777);
}

void platform_remove(const char *path) {
    unlink(path);
}

struct Thread {
    pthread_t handle;
    void (*body)(void *);
    void *argument;
};

static void *enter_thread(void *argument) {
    const Thread *thread = argument;
    thread->body(thread->argument);
    return NULL;
}

Thread *thread_start(Arena *arena, void (*body)(void *), void *argument) {
    Thread *thread = NEW(arena, Thread, 1);
    thread->body = body;
    thread->argument = argument;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    const int failure = pthread_create(&thread->handle, &attributes, enter_thread, thread);
    pthread_attr_destroy(&attributes);
    return failure ? NULL : thread;
}

void thread_join(Thread *thread) {
    pthread_join(thread->handle, NULL);
}

struct Monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

Monitor *monitor_new(Arena *arena) {
    Monitor *monitor = NEW(arena, Monitor, 1);
    pthread_mutex_init(&monitor->mutex, NULL);
    pthread_cond_init(&monitor->condition, NULL);
    return monitor;
}

void monitor_enter(Monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void monitor_leave(Monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_wait(Monitor *monitor) {
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void monitor_wake_all(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->condition);
}
