# Set-up shared by scripts/run and scripts/test, which source this file and call set_up.
# shellcheck shell=bash

checkout=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." >/dev/null && pwd -P)
venv=$checkout/.venv

# libgl1 brings Mesa's drivers with it, and libfontconfig1 brings a font.
window_packages=(
    libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4
    libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0
)
test_packages=(git xauth xvfb)

say() {
    echo "weldline: $*" >&2
}

fail() {
    say "$@"
    exit 2
}

find_python() {
    local python
    for python in python3 python3.{11..15}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Python 3.11 or later is needed. Install it and put it on the PATH."
}

# Names that a package provides count too: newer releases call libglib2.0-0 libglib2.0-0t64.
installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${Package} ${Provides} \n' |
        grep '^installed ' | tr ',\n' '  '
}

# Other systems are left alone: there the editor itself names any library that it lacks.
install_system_packages() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || return 0
    local installed package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
    installed=$(installed_packages)
    for package in "$@"; do
        [[ $installed == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    local remedy="As root, run: apt-get update && apt-get install ${missing[*]}"
    if ((EUID == 0)); then
        say "installing missing system packages: ${missing[*]}"
    else
        command -v sudo >/dev/null || fail "system packages are missing, and so is sudo. $remedy"
        say "installing missing system packages through sudo: ${missing[*]}"
        as_root=(sudo "${as_root[@]}")
    fi
    # One unreachable third-party source fails the update, yet need not stop the install.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "the system packages could not be installed. $remedy"
}

# A moved or copied environment still points at its old place, and one made by uv has no pip.
environment_is_usable() {
    [[ $("$venv/bin/pip" --version 2>/dev/null) == *" from $venv/"* ]]
}

create_environment() {
    local python
    python=$(find_python)
    # Debian and Ubuntu ship the part of venv that installs pip as a package of its own.
    if ! "$python" -I -c 'import ensurepip' 2>/dev/null; then
        install_system_packages \
            "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    fi
    say "creating $venv"
    "$python" -I -m venv --clear "$venv"
}

install_python_packages() {
    local purpose=$1 requirement=$2
    local stamp=$venv/$purpose.stamp inputs
    inputs="$checkout $(cat "$checkout/pyproject.toml" "$checkout/constraints.txt" | cksum)"
    [[ -x $venv/bin/python && -f $stamp && $(<"$stamp") == "$inputs" ]] && return

    environment_is_usable || create_environment
    local pins=constraints.txt
    # The pinned numpy and SciPy have no wheels for a later Python, and pip would compile them.
    "$venv/bin/python" -c 'import sys; sys.exit(sys.version_info >= (3, 15))' || pins=/dev/null
    say "installing Python packages into $venv"
    (
        cd "$checkout" &&
            "$venv/bin/pip" install --quiet --disable-pip-version-check --compile \
                --constraint "$pins" --editable "$requirement" &&
            # pip compiles the dependencies, but not an editable project.
            "$venv/bin/python" -m compileall -q model render editor resources
    ) || fail "the Python packages could not be installed; the cause is above."
    echo "$inputs" >"$stamp"
    # Whatever can run the tests can run the editor.
    echo "$inputs" >"$venv/run.stamp"
}

# Standard input and output belong to the command that follows.
set_up() {
    case $1 in
    run)
        install_system_packages "${window_packages[@]}"
        install_python_packages run '.[all]'
        ;;
    test)
        install_system_packages "${window_packages[@]}" "${test_packages[@]}"
        install_python_packages test '.[test]'
        ;;
    esac
} </dev/null >&2
