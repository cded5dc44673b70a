/* What Debian's static Jansson asks of glibc, so that a build with musl can be linked with it. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int checked_vsnprintf(char *to, size_t size, int level, size_t room, const char *format,
		      va_list arguments) __asm__("__vsnprintf_chk");
int checked_snprintf(char *to, size_t size, int level, size_t room, const char *format,
		     ...) __asm__("__snprintf_chk");
char *checked_strncpy(char *to, const char *from, size_t size,
		      size_t room) __asm__("__strncpy_chk");

int checked_vsnprintf(char *to, size_t size, int level, size_t room, const char *format,
		      va_list arguments)
{
	return vsnprintf(to, size, format, arguments);
}

int checked_snprintf(char *to, size_t size, int level, size_t room, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	int length = vsnprintf(to, size, format, arguments);

	va_end(arguments);
	return length;
}

char *checked_strncpy(char *to, const char *from, size_t size, size_t room)
{
	return strncpy(to, from, size);
}
