"""Prints a CycloneDX bill of materials for a shipped part of nrbm.

    sbom.py [firmware|library|command|wheel] [TARGET] > sbom.cdx.json

It needs cargo and syft. Cargo.lock lists the whole workspace, so syft is shown only the crates that
cargo builds for this part. Their licences, and the parts of Rust that are linked in, are then added.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from contents import PARTS, ROOT, crates, libc_version, output


def scan(crates: set[tuple[str, str]], name: str, version: str) -> Any:
    head, *packages = (ROOT / "Cargo.lock").read_text().split("[[package]]")
    wanted = tuple(f'\nname = "{name}"\nversion = "{own}"' for name, own in crates)
    kept = [package for package in packages if package.startswith(wanted)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Cargo.lock").write_text("[[package]]".join([head, *kept]))
        source = ["--source-name", f"nrbm-{name}", "--source-version", version]
        offline = [
            "env",
            "SYFT_CHECK_FOR_APP_UPDATE=false",
            "SYFT_FILE_METADATA_SELECTION=none",
        ]
        scan = ["syft", "scan", "-q", f"dir:{folder}", "-o", "cyclonedx-json"]
        return json.loads(output(*offline, *scan, *source))


def main() -> None:
    words = sys.argv[1:]
    name = words.pop(0) if words and words[0] in PARTS else "firmware"
    part, target = PARTS[name], words[0] if words else "thumbv7em-none-eabihf"
    built = crates(part, target)
    version = next(own for package, own in built if package == part.package)
    bill = scan(set(built), name, version)
    for component in bill["components"]:
        licence = built[component["name"], component["version"]]
        component["licenses"] = [{"expression": licence}]
        del component["properties"]
    if len(bill["components"]) != len(built):
        sys.exit("syft did not find every crate")
    rust = output("rustc", "-V").split()[1]
    linked = [("rust", own, rust, licence) for own, licence in part.runtime.items()]
    if part.has_libc:
        linked.append(("gnu", "glibc", libc_version(), "LGPL-2.1-or-later"))
    for group, own, release, licence in linked:
        named = {"bom-ref": f"{group}-{own}", "type": "library", "group": group}
        terms = {"version": release, "licenses": [{"expression": licence}]}
        bill["components"].append(named | {"name": own} | terms)
    # Without these, one tree and one compiler give one file.
    del bill["serialNumber"], bill["metadata"]["timestamp"]
    bill["metadata"]["component"] |= {"type": "library", "description": target}
    print(json.dumps(bill, indent=2))


if __name__ == "__main__":
    main()
