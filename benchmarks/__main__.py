"""Run benchmarks, and put their tables in docs/figures.md in place of the old ones.

python -m benchmarks [PART...]
"""

import re
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import ROOT
from vmmr.files import replacing

PAGE = ROOT / "docs" / "figures.md"
_PART = re.compile(r"(<!-- python -m benchmarks (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def parts_of(page: Path) -> list[str]:
    return [match[2] for match in _PART.finditer(page.read_text("utf-8"))]


def rewrite(page: Path, part: str, tables: str) -> None:
    def fill(match: re.Match[str]) -> str:
        return f"{match[1]}\n{tables.strip()}\n\n{match[3]}" if match[2] == part else match[0]

    with replacing(page) as temporary:
        temporary.write_text(_PART.sub(fill, page.read_text("utf-8")), "utf-8")


def main() -> None:
    parts = parts_of(PAGE)
    if unknown := set(sys.argv[1:]).difference(parts):
        sys.exit(f"There is no benchmark {min(unknown)}. The parts are {', '.join(parts)}.")
    for part in sys.argv[1:] or parts:
        print(f"Measuring {part}.", file=sys.stderr)
        command = [sys.executable, "-m", f"benchmarks.{part}"]
        tables = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
        rewrite(PAGE, part, tables)
        print(tables, flush=True)


if __name__ == "__main__":
    main()
