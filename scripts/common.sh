# shellcheck shell=sh
# Sourced by the other scripts: what to install, and how to configure a build under build/.

top=$(cd "$(dirname "$0")/.." && pwd)
jobs=$(nproc)
export PYTHONPATH="$top/tests/lib"

build_packages="build-essential autoconf automake pkg-config libjansson-dev libzstd-dev libdw-dev
zlib1g-dev liblzma-dev libbz2-dev libiberty-dev libtraceevent-dev libtracefs-dev libpfm4-dev
libxlsxwriter-dev linux-perf xz-utils"

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

is_debian() {
	grep -qsx ID=debian /etc/os-release
}

# Takes a list of Debian's packages, and installs those that are missing.
install_packages() {
	if ! is_debian; then
		echo "This is not Debian, so nothing is installed. These, or their equivalents, are needed:" >&2
		echo "$1" >&2
		return
	fi
	missing=$(for package in $1; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || echo "$package"
	done)
	[ -n "$missing" ] || return 0
	as_root apt-get update -qq
	echo "$missing" | as_root env DEBIAN_FRONTEND=noninteractive xargs apt-get install -y -qq \
		--no-install-recommends >/dev/null
}

# Unpacks what we need of Debian's kernel source into build/linux: libperf, and perf's event files.
linux_source() {
	[ ! -e "$top/build/linux/tools/perf/pmu-events" ] || return 0
	install_packages linux-source-6.12
	rm -rf "$top/build/linux.part"
	mkdir -p "$top/build/linux.part"
	for folder in lib include arch build scripts perf/pmu-events; do echo "linux-source-6.12/tools/$folder"; done |
		tar -C "$top/build/linux.part" --strip-components=1 -xf /usr/src/linux-source-6.12.tar.xz -T -
	mv "$top/build/linux.part" "$top/build/linux"
}

# Installs what a full build needs and the listed packages, and makes configure.
prepare() {
	install_packages "$build_packages ${1:-}"
	PKG_CONFIG_PATH=${PKG_CONFIG_PATH:+$PKG_CONFIG_PATH:}$top/build/libperf/lib/pkgconfig
	export PKG_CONFIG_PATH
	if is_debian && ! pkg-config --exists libperf; then
		"$top/scripts/libperf" "$top/build/libperf"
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
