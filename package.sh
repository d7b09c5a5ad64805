#!/usr/bin/env bash
# Builds a release that needs no Rust to use: an archive for this machine's kind of Linux, and a wheel.
#
#   ./package.sh [--out DIR] [--debug]
#
#   --out DIR   where they go, with their SHA256SUMS (dist)
#   --debug     leave the command and the wheel unoptimised, to test the packaging quickly
#
# It needs cargo, a C compiler, maturin, syft and Python's `wheel`. Build on the oldest glibc that you must serve.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
out=dist profile=release folder=release
while [ $# -gt 0 ]; do
  case $1 in
    --out) out=${2:?--out needs a folder} && shift ;;
    --debug) profile=dev folder=debug ;;
    -h | --help) sed -n '2,9s/^# \?//p' "$0" && exit ;;
    *) sed -n '2,9s/^# \?//p' "$0" >&2 && exit 2 ;;
  esac
  shift
done
for tool in cargo cc maturin syft wheel; do
  command -v $tool >/dev/null || { echo "$tool is missing" >&2 && exit 1; }
done
mkdir -p "$out"
out=$(cd "$out" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$root"
# Stated, because a build folder that a copy of the source has used would keep that copy's commit.
if [ -e .git ]; then
  modified=$(git status --porcelain --untracked-files=no)
  export NRBM_COMMIT=${NRBM_COMMIT:-$(git rev-parse --short=12 HEAD)${modified:+-modified}}
fi
host=$(rustc -vV | sed -n 's/^host: //p')
name=nrbm-$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)-$host
tree=$work/$name

# describe PART FOLDER: its bill of materials, and the licences of all that is in it.
describe() {
  python3 ffi/package/sbom.py "$1" "$host" >"$2/$1.cdx.json"
  python3 ffi/package/licences.py "$1" "$host" >"$2/$1-licences.txt"
}

cargo rustc --locked --profile $profile -p nrbm-cli --bin nrbm -- -C target-feature=+crt-static
install -Ds "${CARGO_TARGET_DIR:-target}/$folder/nrbm" "$tree/bin/nrbm"
./install.sh --prefix "$tree" --analysis
docs=$tree/share/doc/nrbm
install -Dm 644 -t "$docs" README.md CHANGELOG.md SECURITY.md LICENSE-APACHE LICENSE-MIT
cp -r docs examples "$docs"
describe command "$docs"
describe library "$docs"
tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$work/$name.tar.gz" "$name"

maturin build --locked --profile $profile --strip --out "$work/built"
wheel unpack -d "$work/unpacked" "$work"/built/*.whl >/dev/null
about=$(echo "$work"/unpacked/*/*.dist-info)
describe wheel "$about/licenses"
rm -rf "$about/sboms"
mkdir "$about/sboms"
mv "$about/licenses/wheel.cdx.json" "$about/sboms"
wheel pack -d "$work" "$(dirname "$about")" >/dev/null

cd "$work"
sha256sum ./*.tar.gz ./*.whl >SHA256SUMS
mv ./*.tar.gz ./*.whl SHA256SUMS "$out"
echo "packaged $name in $out"
