#!/bin/sh
# Usage: create_venv.sh FOLDER [PYTHON]. Without PYTHON, takes the first that is new enough.
set -eu

folder=$1
shift
[ $# -gt 0 ] || set -- python3 python3.14 python3.13 python3.12 python3.11

for python in "$@"; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || continue
    echo "$python -m venv $folder"
    "$python" -m venv "$folder" && exit
    echo "Python cannot create a virtual environment. On Debian or Ubuntu, run:" >&2
    echo "    sudo apt-get install $(basename "$python")-venv" >&2
    exit 1
done

echo "report-gen needs Python 3.11 or later, and none of these is: $*" >&2
echo "Install one, or name yours: make demo PYTHON=/path/to/python" >&2
exit 1
