/*
 * Prints the row of src/stacks/runtimes/python_versions.c for the Python whose headers it is
 * compiled with: cc -DWITH_PYTHON -I/usr/include/python3.11 python_layout.c
 */
#include <stddef.h>
#include <stdio.h>

#ifdef WITH_PYTHON
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>

#define AT(type, member) printf(", %zu", offsetof(type, member))
#define NONE printf(", 0")

#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

static void print_threads(void)
{
	AT(_PyRuntimeState, interpreters.head);
	AT(PyInterpreterState, gc.collecting);
#if PY_MINOR_VERSION >= 11
	AT(PyInterpreterState, threads.head);
	AT(PyThreadState, next);
	AT(PyThreadState, native_thread_id);
#else
	AT(PyInterpreterState, tstate_head);
	AT(PyThreadState, next);
	AT(PyThreadState, thread_id);
#endif
#if PY_MINOR_VERSION >= 13
	AT(PyThreadState, current_frame);
	NONE;
#elif PY_MINOR_VERSION >= 11
	AT(PyThreadState, cframe);
	AT(_PyCFrame, current_frame);
#else
	AT(PyThreadState, frame);
	NONE;
#endif
}

static void print_frames(void)
{
#if PY_MINOR_VERSION >= 13
	AT(_PyInterpreterFrame, previous);
	AT(_PyInterpreterFrame, f_executable);
	AT(_PyInterpreterFrame, instr_ptr);
	AT(_PyInterpreterFrame, owner);
#elif PY_MINOR_VERSION >= 11
	AT(_PyInterpreterFrame, previous);
	AT(_PyInterpreterFrame, f_code);
	AT(_PyInterpreterFrame, prev_instr);
	AT(_PyInterpreterFrame, owner);
#else
	AT(PyFrameObject, f_back);
	AT(PyFrameObject, f_code);
	AT(PyFrameObject, f_lasti);
	NONE;
#endif
}

static void print_code(void)
{
	AT(PyCodeObject, co_filename);
	AT(PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION >= 11
	AT(PyCodeObject, co_qualname);
	AT(PyCodeObject, co_linetable);
	AT(PyCodeObject, co_code_adaptive);
#else
	AT(PyCodeObject, co_name);
#if PY_MINOR_VERSION == 10
	AT(PyCodeObject, co_linetable);
#else
	AT(PyCodeObject, co_lnotab);
#endif
	NONE;
#endif
	printf(", %zu, %zu", sizeof(PyASCIIObject), sizeof(PyCompactUnicodeObject));
}

int main(void)
{
	printf("{ %d", PY_MINOR_VERSION);
	print_threads();
	print_frames();
	print_code();
	return puts(" },") < 0;
}
#endif
