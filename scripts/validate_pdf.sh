#!/usr/bin/env bash
# Checks PDFs against PDF/A-3a and PDF/UA-1 with veraPDF.
# With no arguments it checks the demo: in each language, and with an approval page and attachment.
set -euo pipefail

if ! command -v verapdf >/dev/null; then
    cat >&2 <<'END'
veraPDF is not on PATH. Get it from https://verapdf.org/software/ or from conda-forge:
    micromamba create -y -n verapdf -c conda-forge verapdf
    micromamba run -n verapdf make validate
END
    exit 1
fi

if [ $# -eq 0 ]; then
    root=$(cd "$(dirname "$0")/.." && pwd)
    out=$(mktemp -d)
    trap 'rm -rf "$out"' EXIT
    report-gen demo --out "$out/demo" --quiet
    for catalogue in "$root"/assets/translations/*.po; do
        [ -e "$catalogue" ] || continue
        report-gen render "$out"/demo/*/ --language "$(basename "$catalogue" .po)" --out "$out/more" --quiet
    done
    printf '[[require]]\nmetric = "recall"\nat_least = 0.2\neach = "segmento"\n' >"$out/audit.toml"
    report-gen run "$root/tests/data/sales_scored.csv" --config "$out/audit.toml" \
        --outcome compro --score prob --group segmento --out "$out/more" --quiet
    set -- "$out"/*/*/*.pdf
fi

status=0
for flavour in 3a ua1; do
    verapdf --flavour "$flavour" --format text --verbose "$@" || status=1
done
exit $status
