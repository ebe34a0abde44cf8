#!/bin/sh
# Usage: create_venv.sh FOLDER [PYTHON]. Without PYTHON, takes the first that is new enough.
set -eu

folder=$1
shift
[ $# -gt 0 ] || set -- python3 python3.14 python3.13 python3.12 python3.11

# Debian and Ubuntu ship Python without it.
install_venv_module() {
    package=$("$1" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
    if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
        echo "Python cannot create a virtual environment. On Debian or Ubuntu, run:" >&2
        echo "    sudo apt-get install $package" >&2
        exit 1
    fi
    echo "Python lacks its venv module. Running: apt-get update -q && apt-get install -qy $package"
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -qy "$package"
}

for python in "$@"; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
    "$python" -c 'import ensurepip' 2>/dev/null || install_venv_module "$python"
    echo "$python -m venv $folder"
    "$python" -m venv "$folder"
    exit
done

echo "report-gen needs Python 3.11 or later, and none of these is: $*" >&2
echo "Install one, or name yours: make demo PYTHON=/path/to/python" >&2
exit 1
