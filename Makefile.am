AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(JANSSON_CFLAGS) $(ZSTD_CFLAGS)
# Fused multiply-adds would make a model's last digits depend on the machine that trained it.
AM_CFLAGS = -std=c11 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) $(WERROR)
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wundef -Wformat-security -Wimplicit-fallthrough
LDADD = libspire.a $(JANSSON_LIBS) $(ZSTD_LIBS) -lm
ARFLAGS = cr

bin_PROGRAMS = spire-perf
noinst_LIBRARIES = libspire.a
include src/sources.am
