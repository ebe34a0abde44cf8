#!/bin/sh
# Usage: install_pango.sh PYTHON. Installs the system libraries with which WeasyPrint draws text,
# if they are missing and no password is needed. Otherwise prints the command.
set -eu

python=$1

has() { command -v "$1" >/dev/null 2>&1; }
loads() {
    "$python" -c "import sys; from weasyprint.text import ffi; sys.exit(not ffi.$1)" >/dev/null 2>&1
}
give_up() {
    echo "$1" >&2
    loads pango || exit 1
    echo "Going on without HarfBuzz's subsetter: PDFs take longer to draw." >&2
    exit 0
}

loads harfbuzz_subset && exit

sudo=sudo
if [ "$(id -u)" = 0 ]; then sudo=; fi
as_root=${sudo:+$sudo }

if has apt-get; then
    packages="libpango-1.0-0 libpangoft2-1.0-0"
    # Older releases do not package the subsetter, and have to do without.
    if ! grep -qE '^VERSION_CODENAME=(bullseye|focal|jammy)$' /etc/os-release; then
        packages="$packages libharfbuzz-subset0"
    elif loads pango; then
        exit 0
    fi
    install="${as_root}apt-get update -q && ${as_root}apt-get install -qy $packages"
elif has dnf; then
    install="${as_root}dnf install -y pango"
elif has apk; then
    install="${as_root}apk add pango harfbuzz-subset"
elif has pacman; then
    install="${as_root}pacman -S --needed --noconfirm pango"
elif has brew; then
    install="brew install pango"
    sudo=
else
    give_up "Install Pango with your system's package manager, then run make again."
fi

if [ -n "$sudo" ] && ! sudo -n true 2>/dev/null; then
    give_up "PDFs need system libraries that only an administrator can install. Run:
    $install"
fi

echo "PDFs need system libraries that are missing. Running: $install"
DEBIAN_FRONTEND=noninteractive sh -c "$install" || give_up "That failed. Run it by hand: $install"
if ! loads pango; then
    echo "Pango is installed, but Python cannot load it. To see why, run:" >&2
    echo "    $python -c 'import weasyprint'" >&2
    exit 1
fi
