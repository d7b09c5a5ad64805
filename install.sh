#!/usr/bin/env bash
# Builds the C library and installs it, with its headers, pkg-config file and CMake package.
#
#   ./install.sh [--prefix DIR] [--libdir NAME] [--no-fit] [--windows] [-- CARGO ARGUMENT...]
#
#   --prefix DIR   where to install (/usr/local). DESTDIR is put before it, as packagers expect
#   --libdir NAME  the libraries' folder within it (lib)
#   --no-fit       leave out nrbm_fit, and with it every dependency that firmware does not have
#   --windows      build nrbm.dll with MinGW-w64, in place of the Linux libraries
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
prefix=/usr/local libdir=lib features=fit windows=

usage() { sed -n '2,9s/^# \?//p' "$0"; }
while [ $# -gt 0 ]; do
  case $1 in
    --prefix) prefix=${2:?--prefix needs a folder} && shift ;;
    --prefix=*) prefix=${1#*=} ;;
    --libdir) libdir=${2:?--libdir needs a name} && shift ;;
    --libdir=*) libdir=${1#*=} ;;
    --no-fit) features=std ;;
    --windows) windows=x86_64-pc-windows-gnu ;;
    --) shift && break ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done
[[ $libdir != /* ]] || { echo "--libdir is a name within the prefix, such as lib64" >&2 && exit 2; }
[ -n "$windows" ] || [ "$(uname)" = Linux ] ||
  { echo "this script installs on Linux: for other systems, see docs/embedding.md" >&2 && exit 1; }

# The number in the SONAME. It changes only if the interface breaks, which it is meant never to.
abi=1
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
[[ $prefix == /* ]] || prefix=$PWD/$prefix
destination=${DESTDIR:-}$prefix
lib=$destination/$libdir
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"${CARGO:-cargo}" rustc --manifest-path "$root/ffi/Cargo.toml" --locked --release \
  --no-default-features --features "$features" --crate-type staticlib \
  ${windows:+--target "$windows"} "$@" -- --print native-static-libs 2>&1 | tee "$work/log" >&2
system_libraries=$(sed -n 's/\x1b\[[0-9;]*m//g; s/.*native-static-libs: //p' "$work/log")
read -ra system_flags <<<"$system_libraries"
archive=${CARGO_TARGET_DIR:-$root/target}/$windows/release/libnrbm_ffi.a

tools=${windows:+x86_64-w64-mingw32-}
"${tools}nm" -g --defined-only "$archive" 2>/dev/null |
  awk '$2 == "T" && $3 ~ /^nrbm_/ { print $3 }' | sort -u >"$work/exports"

install -d "$destination/include" "$lib/pkgconfig" "$lib/cmake/nrbm"
if [ -n "$windows" ]; then
  { echo EXPORTS && cat "$work/exports"; } >"$work/nrbm.def"
  "${tools}gcc" -shared -static-libgcc -s "$work/nrbm.def" "$archive" "${system_flags[@]}" \
    -o "$work/nrbm.dll" -Wl,--gc-sections,--out-implib,"$work/libnrbm.dll.a"
  install -D "$work/nrbm.dll" "$destination/bin/nrbm.dll"
  install -m 644 "$work/libnrbm.dll.a" "$work/nrbm.def" "$lib"
  install -m 644 "$archive" "$lib/libnrbm.a"
else
  # One object with only nrbm_* left global, so that it links beside other Rust libraries.
  mapfile -t roots < <(sed 's/^/--undefined=/' "$work/exports")
  objcopy -R .llvmbc -R .llvmcmd --strip-debug "$archive" "$work/all.a"
  ld -r --gc-sections --force-group-allocation "${roots[@]}" "$work/all.a" -o "$work/nrbm.o"
  objcopy --strip-unneeded --keep-global-symbols="$work/exports" "$work/nrbm.o"
  ar rcsD "$work/libnrbm.a" "$work/nrbm.o"
  "${CC:-cc}" -shared "$work/nrbm.o" "${system_flags[@]}" -o "$work/libnrbm.so" \
    -Wl,-soname,"libnrbm.so.$abi",--gc-sections,--no-undefined,-z,relro,-z,now,-z,noexecstack
  install -m 644 "$work/libnrbm.a" "$lib"
  install "$work/libnrbm.so" "$lib/libnrbm.so.$abi.$version"
  ln -sf "libnrbm.so.$abi.$version" "$lib/libnrbm.so.$abi"
  ln -sf "libnrbm.so.$abi" "$lib/libnrbm.so"
fi
install -m 644 "$root/include/nrbm.h" "$root/include/nrbm.hpp" "$destination/include"

# fill TEMPLATE FOLDER. The files find the prefix from where they lie, so the tree can be moved.
fill() {
  sed -e "s|@VERSION@|$version|; s|@ABI@|$abi|; s|@SYSTEM_LIBRARIES@|$system_libraries|" \
    -e "s|@LIBDIR@|$libdir|; s|@UP@|$(sed -E 's|[^/]+|..|g' <<<"$libdir")|" \
    "$root/ffi/package/$1.in" >"$work/$1"
  install -m 644 "$work/$1" "$2"
}
fill nrbm.pc "$lib/pkgconfig"
fill nrbm-config.cmake "$lib/cmake/nrbm"
fill nrbm-config-version.cmake "$lib/cmake/nrbm"
echo "installed nrbm $version in $destination"
