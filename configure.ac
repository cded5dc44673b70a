AC_PREREQ([2.69])
AC_INIT([spire-perf], [0.2])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([tar-ustar 1.14 foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S
AC_PROG_AWK
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_ARG_VAR([PYTHON], [the Python 3 that runs the tests])
AC_PATH_PROG([PYTHON], [python3], [python3])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.10], [],
	[AC_MSG_ERROR([Jansson is required: install libjansson-dev or jansson-devel])])

dnl SPIRE_LIBRARY(NAME, header, library, function), for those that pkg-config does not know
AC_DEFUN([SPIRE_LIBRARY], [AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [$1_LIBS=-l$3 found=yes])])])

dnl SPIRE_OPTIONAL(NAME, option, pkg-config modules, Debian's and Fedora's package, what it is for, [another way to look])
AC_DEFUN([SPIRE_OPTIONAL], [
	AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $5])])
	found=no
	AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [found=yes], [$6
		:])])
	AS_IF([test $found = yes], [
		AC_DEFINE([HAVE_$1], [1], [Define for $5.])
		summary="$summary
  yes  $5"
	], [test "$with_$2" = yes], [AC_MSG_ERROR([--with-$2 needs $4])], [
		summary="$summary
  no   $5: needs $4"
	])
	AM_CONDITIONAL([HAVE_$1], [test $found = yes])
])

dnl SPIRE_LOADED(NAME, library, function): the file of a library that is loaded on first use, and not linked
AC_DEFUN([SPIRE_LOADED], [AS_IF([test $found = yes], [
	linked=$LIBS LIBS="$$1_LIBS $LIBS" soname=
	AC_LINK_IFELSE([AC_LANG_CALL([], [$3])],
		[soname=$($READELF -d conftest$EXEEXT | sed -n 's/.*NEEDED.*@<:@@<:@@:>@\($2\.so.*\)@:>@$/\1/p')])
	LIBS=$linked
	AS_IF([test -z "$soname"], [AC_MSG_ERROR([$2 must be a shared library])])
	AC_DEFINE_UNQUOTED([$1_SONAME], ["$soname"], [The file to load for $2.])
])])

AC_CHECK_TOOL([READELF], [readelf])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([timer_create], [rt])
SPIRE_OPTIONAL([ZLIB], [zlib], [zlib], [zlib1g-dev or zlib-devel], [gzip input])
SPIRE_OPTIONAL([LZMA], [lzma], [liblzma], [liblzma-dev or xz-devel], [xz input])
SPIRE_OPTIONAL([BZIP2], [bzip2], [bzip2], [libbz2-dev or bzip2-devel], [bzip2 input],
	[SPIRE_LIBRARY([BZIP2], [bzlib.h], [bz2], [BZ2_bzDecompress])])
SPIRE_OPTIONAL([ZSTD], [zstd], [libzstd], [libzstd-dev or libzstd-devel], [zstd input and recordings of perf record -z])
SPIRE_OPTIONAL([ELF], [elf], [libelf libdw zlib], [libdw-dev or elfutils-devel], [the names of functions])
SPIRE_OPTIONAL([DEMANGLE], [demangle], [libiberty], [libiberty-dev or binutils-devel], [demangling of C++ names],
	[SPIRE_LIBRARY([DEMANGLE], [libiberty/demangle.h], [iberty], [cplus_demangle_v3])
	AS_IF([test $found = no], [SPIRE_LIBRARY([DEMANGLE], [demangle.h], [iberty], [cplus_demangle_v3])])])
dnl Fedora has the header in no folder.
AC_CHECK_HEADERS([libiberty/demangle.h])
SPIRE_OPTIONAL([ZYDIS], [zydis], [zydis >= 4], [libzydis-dev or zydis-devel], [telling why hot code of x86-64 is slow],
	[SPIRE_LIBRARY([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeFull])])
SPIRE_OPTIONAL([TRACEEVENT], [traceevent], [libtraceevent], [libtraceevent-dev or libtraceevent-devel], [the fields of tracepoints])
SPIRE_OPTIONAL([TRACEFS], [tracefs], [libtracefs], [libtracefs-dev or libtracefs-devel], [counting tracepoints])
SPIRE_OPTIONAL([PERF], [libperf], [libperf], [libperf-devel, or what scripts/libperf builds], [counters, and sampling with perf events])
SPIRE_OPTIONAL([PFM], [pfm], [libpfm], [libpfm4-dev or libpfm-devel], [counting by the vendors' event names],
	[SPIRE_LIBRARY([PFM], [perfmon/pfmlib.h], [pfm], [pfm_initialize])])
SPIRE_LOADED([PFM], [libpfm], [pfm_initialize])
SPIRE_OPTIONAL([XLSX], [xlsx], [xlsxwriter], [libxlsxwriter-dev or libxlsxwriter-devel], [workbooks],
	[SPIRE_LIBRARY([XLSX], [xlsxwriter.h], [xlsxwriter], [workbook_new_opt])])
SPIRE_LOADED([XLSX], [libxlsxwriter], [workbook_new_opt])
SPIRE_OPTIONAL([CMOCKA], [cmocka], [cmocka], [libcmocka-dev or libcmocka-devel], [the unit tests])

AC_ARG_WITH([perf-directory], [AS_HELP_STRING([--with-perf-directory=DIR],
	[add "perf script report spire" to the perf whose --exec-path is DIR])])
AC_SUBST([PERF_DIRECTORY], [$with_perf_directory])
AM_CONDITIONAL([HAVE_PERF_DIRECTORY], [test "${with_perf_directory:-no}" != no])
AS_IF([test "$with_perf_directory" = yes],
	[AC_MSG_ERROR([--with-perf-directory needs what "perf --exec-path" prints])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([optional features:$summary])
