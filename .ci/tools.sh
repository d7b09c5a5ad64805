# shellcheck shell=bash
# Sourced by the other scripts here. Each function installs what a bare Debian machine lacks,
# and does nothing when it is already there.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${NRBM_TOOLS:-$ROOT/.tools}
mkdir -p "$TOOLS"
TOOLS=$(cd "$TOOLS" && pwd)

step() { printf '\n== %s (%d s)\n' "$*" "$SECONDS"; }

# done_if_only_installing "$@": with --install, a script stops here, once it has its tools.
done_if_only_installing() { [ "${1:-}" != --install ] || exit 0; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Refreshes the package lists, once in a script.
apt_update() {
  [ -n "${apt_updated:-}" ] || as_root apt-get -o DPkg::Lock::Timeout=600 -qq update
  apt_updated=1
}

# apt_install PACKAGE...
apt_install() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  apt_update
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 -qq install -y \
    --no-install-recommends --no-remove "${missing[@]}" >/dev/null
}

# conda_env NAME ARGUMENT...: a conda-forge environment in $TOOLS/NAME.
conda_env() {
  local prefix=$TOOLS/$1
  shift
  [ "$(cat "$prefix/.request" 2>/dev/null)" != "$*" ] || return 0
  command -v micromamba >/dev/null || {
    echo "micromamba is needed to install $*: put it on PATH" >&2
    return 1
  }
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return
  echo "$*" >"$prefix/.request"
}

# python_env NAME REQUIREMENT...: a virtual environment in $TOOLS/NAME.
python_env() {
  local prefix=$TOOLS/$1
  shift
  [ "$(cat "$prefix/.request" 2>/dev/null)" != "$*" ] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  python3 -m venv --clear "$prefix" || return
  "$prefix/bin/pip" install -q --disable-pip-version-check "$@" || return
  echo "$*" >"$prefix/.request"
}

# snapshot FOLDER: a git repository of the tree as it stands, committed or not.
snapshot() {
  local git=(git --git-dir "$1" --work-tree "$ROOT" -c user.name=ci -c user.email=)
  git init -q --bare "$1" && "${git[@]}" add -A && "${git[@]}" commit -qm snapshot
}

has_target() { [ -d "$(rustc --print target-libdir --target "$1")" ]; }

# xcargo ARGUMENT...: cargo, able to take -Zbuild-std on a stable compiler.
xcargo() {
  local library
  library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
  if [ ! -d "$library" ]; then
    conda_env rust-src --no-deps "rust-src=$(rustc -V | cut -d' ' -f2)" || return
    library=$TOOLS/rust-src/lib/rustlib/src/rust/library
  fi
  # The second variable is internal to cargo: recheck it when the compiler changes.
  RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library cargo "$@"
}

# cross_cargo TARGET CRATES COMMAND ARGUMENT...: uses the installed target if there is one, and
# otherwise builds CRATES (core or std) from source.
cross_cargo() {
  local target=$1 crates=$2 command=$3
  shift 3
  if has_target "$target"; then
    cargo "$command" --target "$target" "$@"
  else
    xcargo "$command" --target "$target" "-Zbuild-std=$crates" "$@"
  fi
}
