"""Writes the sample reports under docs/sample/, and the picture of page one for the README."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).parents[1] / "docs" / "sample"


def main() -> None:
    if not shutil.which("pdftoppm"):
        sys.exit("The picture needs pdftoppm. On Debian: apt-get install poppler-utils")
    SAMPLE.mkdir(exist_ok=True)
    for language, name in (("en", "report.pdf"), ("es_PE", "informe.pdf")):
        with tempfile.TemporaryDirectory() as out:
            demo = ["demo", "--quiet", "--language", language, "--out", out]
            subprocess.run([sys.executable, "-m", "report_gen", *demo], check=True)
            shutil.copy(next(Path(out).glob("*/*.pdf")), SAMPLE / name)
    picture = ["-r", "100", "-png", "-singlefile", SAMPLE / "report.pdf", SAMPLE / "page-one"]
    subprocess.run(["pdftoppm", *picture], check=True)


if __name__ == "__main__":
    main()
