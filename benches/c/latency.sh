#!/usr/bin/env bash
# The latency of one raw row through the installed C library: about 57 inputs, 100 hidden units.
#
#   benches/c/latency.sh [YARDSTICK.py]
#
# The yardstick is run as `$PYTHON YARDSTICK.py lightgbm-row`, and prints JSON with that key, in
# microseconds. Use an idle machine.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
yardstick=${1:+$(realpath -e "$1")}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$root"

# Synthetic, in the shape of a thyroid panel: 6 measurements and 17 categories, for 58 inputs.
awk 'BEGIN {
  srand(1)
  for (column = 1; column <= 23; column++) printf "x%d,", column
  print "outcome"
  for (row = 0; row < 1000; row++) {
    for (column = 1; column <= 6; column++) {
      value = rand()
      printf "%s,", (rand() < 0.05 ? "" : sprintf("%.3f", 10 * value))
    }
    for (column = 7; column <= 23; column++) printf "%s,", (rand() < 0.5 ? "yes" : "no")
    print (value + rand() > 1 ? "sick" : "well")
  }
}' >"$work/table.csv"
cargo run -q --locked --release -- train "$work/table.csv" --label outcome --hidden 100 \
  --knots 2 --epochs 2 -o "$work/model.nrbm" >&2
./install.sh --prefix "$work" --no-fit -- -q >&2
cc -std=c99 -O2 -I "$work/include" benches/c/latency.c -L "$work/lib" -lnrbm \
  -Wl,-rpath,"$work/lib" -o "$work/latency"

"$work/latency" "$work/model.nrbm" | tee "$work/ours"
[ -n "$yardstick" ] || exit 0
"${PYTHON:-python3}" "$yardstick" lightgbm-row | tee "$work/theirs"
"${PYTHON:-python3}" - "$work/ours" "$work/theirs" <<'END'
import json, sys
ours, theirs = (json.load(open(path)) for path in sys.argv[1:])
if theirs["lightgbm-row"] is None:
    sys.exit("LightGBM is not installed: set PYTHON to an interpreter that has it")
print(json.dumps({f"times_as_fast_by_{name}": round(theirs["lightgbm-row"] / ours[f"{name}_us"], 1)
                  for name in ("mean", "median")}))
END
