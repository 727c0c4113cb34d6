// Paths are UTF-8 inside the programs and UTF-16 here, so that every letter works whatever the
// system's code page.
#define WIN32_LEAN_AND_MEAN
#define _WIN32_WINNT 0x0601 // NOLINT(bugprone-reserved-identifier): Windows 7

#include "common/sys/platform.h"

#include "common/base/hash.h"
#include "common/sys/file.h"

#include <windows.h>

#include <errno.h>
#include <process.h>
#include <shellapi.h>

enum { LONGEST_PATH = 32768 };

static wchar_t *wide(Arena *arena, const char *text) {
    // A path out of a .map is in the code page of the editor that saved it, if it is not UTF-8.
    const bool utf8 = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0) > 0;
    const int length = MultiByteToWideChar(utf8 ? CP_UTF8 : CP_ACP, 0, text, -1, NULL, 0);
    wchar_t *result = NEW(arena, wchar_t, length + 1);
    MultiByteToWideChar(utf8 ? CP_UTF8 : CP_ACP, 0, text, -1, result, length);
    return result;
}

static char *narrow(Arena *arena, const wchar_t *text) {
    const int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *result = NEW(arena, char, length + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, result, length, NULL, NULL);
    return result;
}

Strings platform_start(Arena *arena, int argc, char **argv) {
    (void)argv; // in the code page, which may lack the letters
    Strings words = {0};
    wchar_t **arguments = CommandLineToArgvW(GetCommandLineW(), &argc);
    for (int i = 1; arguments && i < argc; i++)
        ARRAY_PUSH(arena, &words, narrow(arena, arguments[i]));
    LocalFree(arguments);
    SetConsoleOutputCP(CP_UTF8);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); // or a console gets a letter's bytes one at a time
    return words;
}

double platform_seconds(void) {
    LARGE_INTEGER now, frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    return (double)now.QuadPart / (double)frequency.QuadPart;
}

int platform_core_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return max_int(1, (int)system.dwNumberOfProcessors);
}

bool platform_set_priority(int direction) {
    return SetPriorityClass(GetCurrentProcess(), direction < 0 ? BELOW_NORMAL_PRIORITY_CLASS
                                                               : ABOVE_NORMAL_PRIORITY_CLASS);
}

const char *platform_variable(Arena *arena, const char *name) {
    const wchar_t *value = _wgetenv(wide(arena, name));
    return value ? narrow(arena, value) : NULL;
}

const char *platform_program_path(Arena *arena) {
    wchar_t *path = NEW_RAW(arena, wchar_t, LONGEST_PATH);
    return GetModuleFileNameW(NULL, path, LONGEST_PATH) ? narrow(arena, path) : NULL;
}

// So that CommandLineToArgvW gives the word back: backslashes count double only before a quote.
static void append_quoted(Buffer *line, const char *word) {
    buffer_u8(line, '"');
    for (int backslashes = 0;; word++) {
        const int escapes = *word == '"' ? backslashes + 1 : *word ? 0 : backslashes;
        for (int i = 0; i < escapes; i++)
            buffer_u8(line, '\\');
        if (!*word)
            break;
        buffer_u8(line, (uint8_t)*word);
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    buffer_print(line, "\" ");
}

int platform_run(Arena *arena, const char *program, Strings arguments) {
    Buffer line = {.arena = arena};
    append_quoted(&line, program);
    for (int i = 0; i < arguments.count; i++)
        append_quoted(&line, arguments.at[i]);
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                          .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                          .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION child;
    if (!CreateProcessW(wide(arena, program), wide(arena, buffer_text(&line)), NULL, NULL, TRUE, 0,
                        NULL, NULL, &start, &child))
        return -1;
    DWORD code = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    const bool has_code = GetExitCodeProcess(child.hProcess, &code);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return has_code && code <= UINT8_MAX ? (int)code : -1;
}

// A console counts only if it takes the escape codes of the bar and the colours.
bool platform_is_terminal(void) {
    HANDLE console = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode;
    return GetConsoleMode(console, &mode) &&
           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

int platform_terminal_width(void) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_OUTPUT_HANDLE), &screen))
        return 0;
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

PathKind platform_path_kind(const char *path) {
    if (text_alike(path, "nul") || text_alike(path, "con"))
        return PATH_OTHER;
    Arena arena = {0};
    const DWORD attributes = GetFileAttributesW(wide(&arena, path));
    arena_free(&arena);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return PATH_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
}

FileState platform_file_state(const char *path) {
    Arena arena = {0};
    HANDLE file =
        CreateFileW(wide(&arena, path), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                    NULL, OPEN_EXISTING, 0, NULL);
    arena_free(&arena);
    if (file == INVALID_HANDLE_VALUE) // NOLINT(performance-no-int-to-ptr)
        return (FileState){0};
    BY_HANDLE_FILE_INFORMATION about;
    const bool known = GetFileInformationByHandle(file, &about);
    CloseHandle(file);
    if (!known)
        return (FileState){0};
    const uint64_t time =
        hash_join(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime);
    return (FileState){hash_join(time, about.nFileSizeLow) | 1, 0, (int)about.nNumberOfLinks,
                       (about.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0};
}

const char *platform_absolute_path(Arena *arena, const char *path) {
    const wchar_t *relative = wide(arena, path);
    const DWORD length = GetFullPathNameW(relative, 0, NULL, NULL);
    wchar_t *full = NEW(arena, wchar_t, length + 1);
    return GetFullPathNameW(relative, length, full, NULL) ? narrow(arena, full) : path;
}

Strings platform_list_folder(Arena *arena, const char *folder) {
    Strings names = {0};
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(wide(arena, path_join(arena, folder, "*")), &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return names;
    do
        ARRAY_PUSH(arena, &names, narrow(arena, entry.cFileName));
    while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return names;
}

FILE *platform_open(const char *path, const char *mode) {
    Arena arena = {0};
    FILE *file = _wfopen(wide(&arena, path), wide(&arena, mode));
    const int reason = errno;
    arena_free(&arena);
    errno = reason;
    return file;
}

bool platform_replace(const char *from, const char *to) {
    Arena arena = {0};
    bool moved = false;
    // A virus scanner or the search indexer may hold a new file for a moment.
    for (int attempt = 0; !moved && attempt < 10; attempt++) {
        Sleep(attempt ? 50 : 0);
        moved = MoveFileExW(wide(&arena, from), wide(&arena, to), MOVEFILE_REPLACE_EXISTING);
    }
    arena_free(&arena);
    errno = moved ? 0 : EACCES;
    return moved;
}

bool platform_make_folder(const char *path) {
    Arena arena = {0};
    const bool made = CreateDirectoryW(wide(&arena, path), NULL);
    arena_free(&arena);
    return made;
}

void platform_remove(const char *path) {
    Arena arena = {0};
    DeleteFileW(wide(&arena, path));
    arena_free(&arena);
}

struct Thread {
    HANDLE handle;
    void (*body)(void *);
    void *argument;
};

static unsigned __stdcall enter_thread(void *argument) {
    const Thread *thread = argument;
    thread->body(thread->argument);
    return 0;
}

Thread *thread_start(Arena *arena, void (*body)(void *), void *argument) {
    Thread *thread = NEW(arena, Thread, 1);
    thread->body = body;
    thread->argument = argument;
    const uintptr_t handle = _beginthreadex(NULL, THREAD_STACK_SIZE, enter_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    thread->handle = (HANDLE)handle; // NOLINT(performance-no-int-to-ptr)
    return handle ? thread : NULL;
}

void thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

struct Monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

Monitor *monitor_new(Arena *arena) {
    Monitor *monitor = NEW(arena, Monitor, 1);
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->condition);
    return monitor;
}

void monitor_enter(Monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

void monitor_leave(Monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

void monitor_wait(Monitor *monitor) {
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void monitor_wake_all(Monitor *monitor) {
    WakeAllConditionVariable(&monitor->condition);
}
