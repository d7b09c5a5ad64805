#!/usr/bin/env bash
# Builds the C library and installs it, with its headers, pkg-config file and CMake package.
#
#   ./install.sh [--prefix DIR] [--libdir NAME] [--target TRIPLE] [--no-fit | --analysis] [-- CARGO ARGUMENT...]
#
#   --prefix DIR     where to install (/usr/local). DESTDIR is put before it, as packagers expect
#   --libdir NAME    the libraries' folder within it (lib)
#   --target TRIPLE  Rust's name of the target (CARGO_BUILD_TARGET, or this machine). One with no
#                    operating system, such as thumbv7em-none-eabihf, gets the firmware's archive
#   --windows        the same as --target x86_64-pc-windows-gnu, which builds nrbm.dll with MinGW-w64
#   --no-fit         leave out nrbm_fit and nrbm_update, and every dependency that firmware does not have
#   --analysis       add nrbm_evaluate, nrbm_validate and nrbm_stability
#   --lean           for firmware: less flash, but it refuses a model of times or in whole numbers
#   --no-panic-handler   for firmware whose own Rust code has one
#
# CROSS_COMPILE is the prefix of the target's gcc and binutils, if it is not Debian's.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
prefix=/usr/local libdir=lib target=${CARGO_BUILD_TARGET:-} hosted=fit bare=panic-handler lean=
for_cargo=() past_options=

usage() { sed -n '2,16s/^# \?//p' "$0"; }
fail() { echo "$1" >&2 && exit "$2"; }
while [ $# -gt 0 ]; do
  case $past_options$1 in
    --prefix) prefix=${2:?--prefix needs a folder} && shift ;;
    --prefix=*) prefix=${1#*=} ;;
    --libdir) libdir=${2:?--libdir needs a name} && shift ;;
    --libdir=*) libdir=${1#*=} ;;
    --target | +--target) target=${2:?--target needs a triple} && shift ;;
    --target=* | +--target=*) target=${1#*=} ;;
    --windows) target=x86_64-pc-windows-gnu ;;
    --no-fit) hosted=std ;;
    --analysis) hosted=analysis ;;
    --lean) lean=lean ;;
    --no-panic-handler) bare= ;;
    --) past_options=+ ;;
    +*) for_cargo+=("$1") ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done
[[ $libdir != /* ]] || fail "--libdir is a name within the prefix, such as lib64" 2

host=$("${RUSTC:-rustc}" -vV | sed -n 's/^host: //p')
triple=${target:-$host} profile=release features=$hosted emulation=()
case $triple in
  *-none*) system=none profile=embedded features="$bare $lean" ;;
  *-windows-gnu) system=windows ;;
  *-linux-*) system=linux ;;
  *) fail "this script builds for Linux, MinGW and bare metal: for $triple, see docs/embedding.md" 1 ;;
esac
case $triple in
  "$host") tools= ;;
  thumb*-none* | arm*-none*) tools=arm-none-eabi- ;;
  riscv*-none*) tools=riscv64-unknown-elf- ;;
  *-windows-gnu) tools=${triple%%-*}-w64-mingw32- ;;
  arm* | thumb*) tools=arm-linux-${triple##*-}- ;;
  riscv64*) tools=riscv64-linux-${triple##*-}- ;;
  *) tools=${triple%%-*}-linux-${triple##*-}- ;;
esac
[[ $triple != riscv32* ]] || emulation=(-m elf32lriscv)
tools=${CROSS_COMPILE:-$tools}
command -v "${tools}objcopy" >/dev/null ||
  fail "${tools}objcopy is missing: install the binutils for $triple, or set CROSS_COMPILE to their prefix" 1
if [ -n "$tools" ]; then cc=${tools}gcc; else cc=${CC:-cc}; fi

# The number in the SONAME. It changes only if the interface breaks, which it is meant never to.
abi=1
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml")
pointer_bits=$("${RUSTC:-rustc}" --print cfg --target "$triple" | sed -n 's/^target_pointer_width="\(.*\)"/\1/p')
[[ $prefix == /* ]] || prefix=$PWD/$prefix
destination=${DESTDIR:-}$prefix
lib=$destination/$libdir
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

{ "${CARGO:-cargo}" rustc --manifest-path "$root/ffi/Cargo.toml" --locked --profile "$profile" \
  --no-default-features --features "$features" --crate-type staticlib \
  --message-format json-render-diagnostics ${target:+--target "$target"} "${for_cargo[@]}" \
  -- --print native-static-libs >"$work/built"; } 2>&1 | tee "$work/log" >&2
archive=$(sed -n 's/.*"filenames":\["\([^"]*libnrbm_ffi\.a\)".*/\1/p' "$work/built")
# The compiler adds its own unwinder and C library, and knows whether they are to be static.
system_libraries=$(sed -n 's/\x1b\[[0-9;]*m//g; s/.*native-static-libs: *//p' "$work/log" |
  sed -E 's/-l(gcc_s|c)( |$)//g; s/ $//')
read -ra system_flags <<<"$system_libraries"

"${tools}nm" -g --defined-only "$archive" 2>/dev/null |
  awk '$2 == "T" && $3 ~ /^nrbm_/ { print $3 }' | sort -u >"$work/exports" || true
[ -s "$work/exports" ] || fail "${tools}nm cannot read $archive: name its target with --target" 1

install -d "$destination/include" "$lib/pkgconfig" "$lib/cmake/nrbm"
if [ $system = windows ]; then
  { echo EXPORTS && cat "$work/exports"; } >"$work/nrbm.def"
  "$cc" -shared -static-libgcc -s "$work/nrbm.def" "$archive" "${system_flags[@]}" \
    -o "$work/nrbm.dll" -Wl,--gc-sections,--out-implib,"$work/libnrbm.dll.a"
  install -D "$work/nrbm.dll" "$destination/bin/nrbm.dll"
  install -m 644 "$work/libnrbm.dll.a" "$work/nrbm.def" "$lib"
  install -m 644 "$archive" "$lib/libnrbm.a"
else
  # One object with only nrbm_* left global, so that it replaces nothing of the C library's, and
  # links beside other Rust libraries. CMakeLists.txt takes the same steps.
  # Groups of sections are dissolved, or a linker would swap ours for another library's, whose
  # symbols it cannot use for ours. What a group allowed to be repeated must then be weak.
  mapfile -t roots < <(sed 's/^/--undefined=/' "$work/exports")
  "${tools}objcopy" -R .llvmbc -R .llvmcmd -R .group --strip-debug --wildcard \
    --weaken-symbol='__x86.get_pc_thunk.*' \
    --localize-symbols="$root/ffi/package/from-libc.txt" "$archive" "$work/all.a"
  "${tools}ld" "${emulation[@]}" -r --unique --gc-sections "${roots[@]}" "$work/all.a" -o "$work/nrbm.o"
  "${tools}objcopy" --keep-global-symbols="$work/exports" "$work/nrbm.o"
  # Firmware keeps its local names, for a map of its flash and for a debugger.
  [ $system = none ] || "${tools}objcopy" --strip-unneeded "$work/nrbm.o"
  "${tools}ar" rcsD "$work/libnrbm.a" "$work/nrbm.o"
  install -m 644 "$work/libnrbm.a" "$lib"
fi
if [ $system = linux ]; then
  "$cc" -shared "$work/nrbm.o" "${system_flags[@]}" -o "$work/libnrbm.so" \
    -Wl,-soname,"libnrbm.so.$abi",--gc-sections,--no-undefined,-z,relro,-z,now,-z,noexecstack
  install "$work/libnrbm.so" "$lib/libnrbm.so.$abi.$version"
  ln -sf "libnrbm.so.$abi.$version" "$lib/libnrbm.so.$abi"
  ln -sf "libnrbm.so.$abi" "$lib/libnrbm.so"
fi
# A static link then keeps only what the program calls.
system_libraries="${system_libraries:+$system_libraries }-Wl,--gc-sections"
install -m 644 "$root/include/nrbm.h" "$root/include/nrbm.hpp" "$destination/include"

# fill TEMPLATE FOLDER. The files find the prefix from where they lie, so the tree can be moved.
fill() {
  sed -e "s|@VERSION@|$version|; s|@ABI@|$abi|; s|@SYSTEM_LIBRARIES@|$system_libraries|" \
    -e "s|@SYSTEM@|$system|; s|@POINTER_BYTES@|$((pointer_bits / 8))|" \
    -e "s|@LIBDIR@|$libdir|; s|@UP@|$(sed -E 's|[^/]+|..|g' <<<"$libdir")|" \
    "$root/ffi/package/$1.in" >"$work/$1"
  install -m 644 "$work/$1" "$2"
}
fill nrbm.pc "$lib/pkgconfig"
fill nrbm-config.cmake "$lib/cmake/nrbm"
fill nrbm-config-version.cmake "$lib/cmake/nrbm"
echo "installed nrbm $version for $triple in $destination"
