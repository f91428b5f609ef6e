// Runs the bundled Python inside this process, so that the taskbar shows and pins Descent Lab.
// Built twice: with CONSOLE for the command line, and without it for the window.

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define RUNTIME L"descent-runtime"
#define PATH_LIMIT 32768

// A child process must be Python itself, and not this launcher.
static wchar_t start[] =
    L"import sys; sys.executable = sys.prefix + '\\\\python.exe'; import main; sys.exit(main.main())";

static int refuse(void) {
    const wchar_t *message =
        L"Descent Lab cannot load the " RUNTIME L" folder that belongs beside it. "
        L"Extract the whole zip first, or install the app again.";
#ifdef CONSOLE
    fwprintf(stderr, L"%ls\n", message);
#else
    MessageBoxW(NULL, message, L"Descent Lab", MB_ICONERROR);
#endif
    return 1;
}

int wmain(int count, wchar_t **words) {
    static wchar_t path[PATH_LIMIT + 64];
    GetModuleFileNameW(NULL, path, PATH_LIMIT);
    wcscpy(wcsrchr(path, L'\\') + 1, RUNTIME);
    SetDllDirectoryW(path);  // which also takes the current folder out of the search
    wcscat(path, L"\\python313.dll");
    SetEnvironmentVariableW(L"QT_PLUGIN_PATH", NULL);
    SetEnvironmentVariableW(L"QT_QPA_PLATFORM_PLUGIN_PATH", NULL);

    HMODULE python = LoadLibraryW(path);
    wchar_t **arguments = calloc(count + 5, sizeof *arguments);
    if (!python || !arguments) return refuse();
    int length = 0;
    arguments[length++] = words[0];
    arguments[length++] = L"-I";
    arguments[length++] = L"-c";
    arguments[length++] = start;
#ifndef CONSOLE
    arguments[length++] = L"--from-desktop";
#endif
    for (int index = 1; index < count; index++) arguments[length++] = words[index];
    int (*python_main)(int, wchar_t **) = (void *)GetProcAddress(python, "Py_Main");
    return python_main(length, arguments);
}
