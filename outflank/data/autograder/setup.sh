#!/usr/bin/env bash
# Installs Outflank, with a newer Python if the image's own is too old. Gradescope runs this once, as root.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
# Gradescope may run a copy of this file from elsewhere.
[ -d "$source/outflank" ] || source=/autograder/source
root=$(dirname "$source")

as_student() {
    if [ "$(id -u)" = 0 ]; then setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; else "$@"; fi
}
if [ "$(id -u)" = 0 ]; then
    packages=()
    python3 -m pip --version > /dev/null 2>&1 || packages+=(python3-pip)
    { command -v cc && command -v c++ && command -v make; } > /dev/null || packages+=(build-essential)
    # For submissions in Java, add: packages+=(default-jdk-headless)
    if [ ${#packages[@]} != 0 ]; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}"
    fi
fi

# The students' code runs as another user, who must be able to read the installation.
home=$root/outflank
as_student test -x "$root" || home=$(mktemp -d /var/tmp/outflank-autograder-XXXXXX)
mkdir -p "$home" && chmod 755 "$home" && cd "$home"
[ "$home" = "$root/outflank" ] || ln -sfn "$home" "$root/outflank"

python3 -m pip install --quiet --disable-pip-version-check --target tools uv
uv() { UV_PYTHON_INSTALL_DIR=$home/python tools/bin/uv --quiet --no-cache "$@"; }
python=
for candidate in $(type -ap python3 python3.13 python3.12 python3.11 || true); do
    if as_student "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; then
        python=$candidate
        break
    fi
done
if [ -n "$python" ]; then uv venv --python "$python" venv; else uv venv --managed-python --python 3.12 venv; fi
uv pip install --python venv/bin/python --requirement "$source/requirements.txt"
library=$(venv/bin/python -c 'import site; print(site.getsitepackages()[0])')
cp -r "$source/outflank" "$library/"
chmod -R a+rX "$library/outflank"
venv/bin/python -m compileall -q "$library/outflank"
as_student venv/bin/python -P -m outflank --version
