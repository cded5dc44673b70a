# shellcheck shell=sh
# Sourced by the other scripts: what to install, and how to configure a build under build/.

top=$(cd "$(dirname "$0")/.." && pwd)
jobs=$(nproc)
export PYTHONPATH="$top/tests/lib"

build_packages="build-essential autoconf automake pkg-config libjansson-dev libzstd-dev libdw-dev
zlib1g-dev liblzma-dev libbz2-dev libiberty-dev libtraceevent-dev libtracefs-dev libpfm4-dev
libxlsxwriter-dev libzydis-dev linux-perf xz-utils"

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Whether this system is that distribution, or is derived from it.
is_like() {
	grep -qsE "^ID(_LIKE)?=(.*[\" ])?$1([\" ]|\$)" /etc/os-release
}

# Takes Debian's name of a package, and prints Fedora's.
fedora_name() {
	case $1 in
	build-essential) echo gcc gcc-c++ make ;;
	pkg-config) echo pkgconf-pkg-config ;;
	libjansson-dev) echo jansson-devel ;;
	libdw-dev) echo elfutils-devel ;;
	zlib1g-dev) echo zlib-devel ;;
	liblzma-dev) echo xz-devel ;;
	libbz2-dev) echo bzip2-devel ;;
	libiberty-dev) echo binutils-devel ;;
	libpfm4-dev) echo libpfm-devel ;;
	libzydis-dev) echo zydis-devel ;;
	linux-perf) echo perf libperf-devel ;;
	xz-utils) echo xz ;;
	sqlite3) echo sqlite ;;
	clang-format | clang-tidy) echo clang-tools-extra ;;
	libclang-rt-dev) echo compiler-rt ;;
	shellcheck) echo ShellCheck ;;
	flake8) echo python3-flake8 ;;
	procps) echo procps-ng ;;
	musl-tools) echo musl-gcc ;;
	*-dev) echo "$1el" ;;
	*) echo "$1" ;;
	esac
}

apt_has() {
	LC_ALL=C apt-cache policy "$1" | grep -q 'Candidate: [0-9]'
}

# Ubuntu has a perf for each kernel.
apt_name() {
	if [ "$1" = linux-perf ] && is_like ubuntu; then
		echo linux-tools-common "linux-tools-$(uname -r)"
	else
		echo "$1"
	fi
}

install_with_apt() {
	missing=$(for package in $1; do apt_name "$package"; done | xargs -n 1 | while read -r package; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || echo "$package"
	done)
	[ -n "$missing" ] || return 0
	as_root apt-get update -qq
	for package in $missing; do
		if apt_has "$package"; then echo "$package"; else echo "There is no package $package here." >&2; fi
	done | as_root env DEBIAN_FRONTEND=noninteractive xargs apt-get install -y -qq --no-install-recommends >/dev/null
}

install_with_dnf() {
	missing=$(for package in $1; do fedora_name "$package"; done | xargs -n 1 | while read -r package; do
		rpm -q --quiet --whatprovides "$package" || echo "$package"
	done)
	[ -z "$missing" ] || echo "$missing" | as_root xargs dnf install -y -q --setopt=strict=0
}

# Takes a list of packages by Debian's names, and installs those that are missing and can be had.
install_packages() {
	if is_like debian; then
		install_with_apt "$1"
	elif is_like fedora; then
		install_with_dnf "$1"
	else
		echo "The packages of this distribution are unknown. Install the equivalents of Debian's:" >&2
		echo "$1" >&2
	fi
}

# Prints the path of the kernel's tarball from Debian or Ubuntu. The tests' figures are of 6.12.
linux_tarball() {
	package=linux-source-6.12
	if is_like debian && ! apt_has $package; then
		as_root apt-get update -qq >&2
		apt_has $package || package=$(apt-cache pkgnames linux-source- | sort -V | tail -n 1)
	fi
	install_packages "$package bzip2" >&2
	ls "/usr/src/$package".tar.*
}

# Copies what we need of a kernel's tree or tarball to a new folder: libperf, and perf's event files.
copy_linux_tools() {
	parts=$(printf 'tools/%s\n' lib include arch build scripts perf/pmu-events)
	rm -rf "$2.part"
	mkdir -p "$2.part"
	# A part that is missing shows when it is needed.
	if [ -d "$1" ]; then
		for part in $parts; do [ ! -e "$1/$part" ] || echo "$part"; done | tar -C "$1" -cf - -T - | tar -C "$2.part" -xf -
	else
		echo "$parts" | tar -C "$2.part" -xf "$1" --no-anchored -T - 2>/dev/null || true
	fi
	found=$(find "$2.part" -path '*/tools/lib/perf/Makefile' | head -n 1)
	[ -z "$found" ] || mv "${found%/tools/lib/perf/Makefile}" "$2"
	rm -rf "$2.part"
	[ -n "$found" ] || { echo "$1 has no tools/lib/perf. Give the source of Linux 6.0 or later." >&2 && false; }
}

linux_source() {
	[ -e "$top/build/linux" ] || { tarball=$(linux_tarball) && copy_linux_tools "$tarball" "$top/build/linux"; }
}

# Installs what a full build needs and the listed packages, and makes configure.
prepare() {
	install_packages "$build_packages ${1:-}"
	PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$top/build/libperf/lib/pkgconfig
	export PKG_CONFIG_PATH
	if is_like debian && ! pkg-config --exists libperf; then
		"$top/scripts/libperf" || echo "Going on without libperf, and so without counters." >&2
	fi
	autoreconf --install "$top" 2>/dev/null || autoreconf --install "$top"
}

# Builds in build/NAME, with configure's arguments after the name.
build() {
	directory=$top/build/$1
	shift
	mkdir -p "$directory"
	(cd "$directory" && ../../configure --quiet "$@" && make -s -j"$jobs" V=0 >/dev/null)
}
