// Stands in for a Python that Ridge does not know, whose state must not be read.

#pragma GCC visibility push(default)
extern "C" {
const char* Py_GetVersion() { return "3.99.0 (main)"; }
int Py_IsInitialized() { return 1; }
long PyGILState_GetThisThreadState() { return 8; }
}
#pragma GCC visibility pop
