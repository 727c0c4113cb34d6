// All that differs between operating systems. posix.c and windows.c each implement it.
#pragma once

#include "common/base/text.h"

#include <stdio.h>

// Readies the console and signals, and returns the arguments in UTF-8.
Strings platform_start(Arena *arena, int argc, char **argv);

double platform_seconds(void); // since some fixed moment
int platform_core_count(void);
bool platform_set_priority(int direction);                     // negative lowers, positive raises
const char *platform_variable(Arena *arena, const char *name); // of the environment, or null
const char *platform_program_path(Arena *arena);               // or null

// Runs a program with these arguments, passed as they are and through no shell, and waits for it.
// Returns its exit code, or -1 if it did not start or was killed.
int platform_run(Arena *arena, const char *program, Strings arguments);

// Both are of standard output. The width is in columns, and 0 if there is no window.
bool platform_is_terminal(void);
int platform_terminal_width(void);

typedef enum { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_OTHER } PathKind;

typedef struct {
    uint64_t version; // changes whenever the file is written or replaced; 0 if there is none
    uint64_t owner;   // its user and group
    int names;        // hard links
    bool is_read_only;
} FileState;

PathKind platform_path_kind(const char *path);
FileState platform_file_state(const char *path);
// Follows symbolic links, even to a file that is not there yet.
const char *platform_absolute_path(Arena *arena, const char *path);
Strings platform_list_folder(Arena *arena, const char *folder); // in no fixed order
FILE *platform_open(const char *path, const char *mode);
// Renames `from` over `to`, keeping the owner and permissions that `to` had. Sets errno on failure.
bool platform_replace(const char *from, const char *to);
bool platform_make_folder(const char *path);
void platform_remove(const char *path);

// Trees are walked by recursion, and some platforms give a thread very little by default.
enum { THREAD_STACK_SIZE = 8 << 20 };

typedef struct Thread Thread;
Thread *thread_start(Arena *arena, void (*body)(void *), void *argument); // null on failure
void thread_join(Thread *thread);

// A lock, with one condition to wait for while holding it.
typedef struct Monitor Monitor;
Monitor *monitor_new(Arena *arena);
void monitor_enter(Monitor *monitor);
void monitor_leave(Monitor *monitor);
void monitor_wait(Monitor *monitor);
void monitor_wake_all(Monitor *monitor);
