/* The names of C++ and Rust functions, as their authors wrote them. The caller frees the
 * results. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

/* Without parameters, as perf shows it, and without Rust's hash. Any other name is copied. */
char *demangled_name(const char *symbol);
/* With parameters; NULL if it is no C++ name. */
char *demangled_signature(const char *symbol);
/* A name for people, without the marks of a linker. To fit that many columns it loses its folders,
 * its parameters, its template arguments, innermost first, and then its start. */
char *name_shortened(const char *name, int width);

#endif
