"""Prints a CycloneDX bill of materials for the firmware's build of the library.

    sbom.py [TARGET] > sbom.cdx.json

It needs cargo and syft. Cargo.lock lists the whole workspace, so syft is shown only the crates that
cargo builds for this target. Their licences, and the parts of Rust that are linked in, are then added.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
RUNTIME = {
    "core": "MIT OR Apache-2.0",
    "compiler_builtins": "MIT AND Apache-2.0 WITH LLVM-exception AND (MIT OR Apache-2.0)",
}


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


def licences(target: str) -> dict[tuple[str, str], str]:
    """Of each crate that is built, by its name and version."""
    tree = "cargo tree --locked -p nrbm-ffi --no-default-features -e normal,build --prefix none"
    lines = output(*tree.split(), "--no-dedupe", "--target", target, "-f", "{p}|{l}")
    found = re.findall(r"^(\S+) v([^ |]+).*\|(.*)$", lines, re.MULTILINE)
    return {(name, version): licence for name, version, licence in found}


def scan(crates: set[tuple[str, str]], version: str) -> Any:
    head, *packages = (ROOT / "Cargo.lock").read_text().split("[[package]]")
    wanted = tuple(f'\nname = "{name}"\nversion = "{own}"' for name, own in crates)
    kept = [package for package in packages if package.startswith(wanted)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Cargo.lock").write_text("[[package]]".join([head, *kept]))
        source = ["--source-name", "nrbm-firmware", "--source-version", version]
        offline = [
            "env",
            "SYFT_CHECK_FOR_APP_UPDATE=false",
            "SYFT_FILE_METADATA_SELECTION=none",
        ]
        scan = ["syft", "scan", "-q", f"dir:{folder}", "-o", "cyclonedx-json"]
        return json.loads(output(*offline, *scan, *source))


def main() -> None:
    target = sys.argv[1] if len(sys.argv) > 1 else "thumbv7em-none-eabihf"
    crates = licences(target)
    bill = scan(set(crates), next(own for name, own in crates if name == "nrbm-ffi"))
    for component in bill["components"]:
        licence = crates[component["name"], component["version"]]
        component["licenses"] = [{"expression": licence}]
        del component["properties"]
    if len(bill["components"]) != len(crates):
        sys.exit("syft did not find every crate")
    rust = output("rustc", "-V").split()[1]
    for name, licence in RUNTIME.items():
        part = {
            "bom-ref": f"rust-{name}",
            "type": "library",
            "group": "rust",
            "name": name,
        }
        terms = {"version": rust, "licenses": [{"expression": licence}]}
        bill["components"].append(part | terms)
    # Without these, one tree and one compiler give one file.
    del bill["serialNumber"], bill["metadata"]["timestamp"]
    bill["metadata"]["component"] |= {"type": "library", "description": target}
    print(json.dumps(bill, indent=2))


if __name__ == "__main__":
    main()
