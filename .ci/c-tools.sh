# shellcheck shell=bash
# Sourced by .ci/c: the cross compilers and emulators.

install_c_tools() {
  apt_install build-essential cmake pkg-config valgrind locales python3 qemu-user clang lld musl-tools \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32 wine wine64 \
    gcc-arm-none-eabi libnewlib-arm-none-eabi gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf
  export PATH=$PATH:$TOOLS/qemu/usr/bin
  if ! command -v qemu-system-arm >/dev/null || ! command -v qemu-system-riscv32 >/dev/null; then
    unpack_qemu
  fi
  [ -d "$TOOLS/locale/de_DE.UTF-8" ] ||
    { mkdir -p "$TOOLS/locale" && localedef -i de_DE -f UTF-8 "$TOOLS/locale/de_DE.UTF-8"; }
}

# Installing these packages can remove a newer qemu-utils, so only their libraries are installed.
unpack_qemu() {
  local libraries debs package
  apt_update
  mapfile -t libraries < <(apt-get -s install --no-install-recommends qemu-system-arm \
    qemu-system-misc | awk '/^Inst lib/ { print $2 }')
  apt_install "${libraries[@]}"
  debs=$(mktemp -d)
  (cd "$debs" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
    qemu-system-arm qemu-system-misc qemu-system-common qemu-system-data)
  for package in "$debs"/*.deb; do dpkg -x "$package" "$TOOLS/qemu"; done
  rm -r "$debs"
}

# bare_library TARGET: builds the library with neither std nor alloc, and prints its path.
bare_library() {
  cross_cargo "$1" core rustc -q --locked -p nrbm-ffi --profile embedded --no-default-features \
    --features panic-handler --crate-type staticlib >&2 || return
  echo "${CARGO_TARGET_DIR:-$ROOT/target}/$1/embedded/libnrbm_ffi.a"
}

# cargo_for TARGET CRATES: prints the path of a cargo that builds CRATES from source if it must.
cargo_for() {
  local script=$TOOLS/cargo-$1
  has_target "$1" && { echo cargo && return; }
  cat >"$script" <<END
#!/usr/bin/env bash
NRBM_TOOLS=$(printf %q "$TOOLS") && source $(printf %q "$ROOT/.ci/tools.sh")
xcargo "\$1" -Zbuild-std=$2 "\${@:2}"
END
  chmod +x "$script"
  echo "$script"
}

# install_firmware TARGET PREFIX
install_firmware() { CARGO=$(cargo_for "$1" core) "$ROOT/install.sh" --target "$1" --prefix "$2" "${@:3}" -- -q; }

# run_firmware BOARD ELF
run_firmware() { timeout 900 "$ROOT/examples/firmware/run.sh" "$@" </dev/null; }

# says PATTERN COMMAND...: the command succeeds, and prints a line that matches.
says() {
  local said
  said=$("${@:2}") || { echo "$said" && return 1; }
  grep -E "$1" <<<"$said" || { echo "$said" && echo "expected: $1" && return 1; }
}

# run_windows FOLDER PROGRAM ARGUMENT...
run_windows() {
  local folder=$1 fixed_addresses=(setarch -R)
  shift
  # Wine 8 lacks this DLL, from which Rust's standard library imports one function.
  [ -f "$folder/bcryptprimitives.dll" ] || x86_64-w64-mingw32-gcc -shared \
    "$ROOT/tests/c/wine_prng.c" -o "$folder/bcryptprimitives.dll" -ladvapi32
  # Debian's Wine cannot start if its heap happens to lie on a page whose address Windows fixes.
  # Some containers forbid turning address randomisation off.
  setarch -R true 2>/dev/null || fixed_addresses=()
  WINEPREFIX=$TOOLS/wine WINEDEBUG=-all,err+all WINEDLLOVERRIDES='mscoree,mshtml=' \
    timeout 300 "${fixed_addresses[@]}" wine "$folder/$1" "${@:2}" </dev/null 2>"$folder/errors" |
    tr -d '\r' || {
    echo "$1 failed under Wine with status ${PIPESTATUS[0]}:" >&2
    cat "$folder/errors" >&2
    return 1
  }
}
