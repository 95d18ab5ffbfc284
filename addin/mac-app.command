#!/bin/bash
# Opens the app on a Mac: double-click this file. It first installs logit_xl, for this user only, if need be.
# macOS has bash 3.2 and BSD tools, so nothing newer is used.

[ -n "$ZSH_VERSION" ] && setopt no_nomatch # zsh would stop at a place that holds no Python

project=$(cd "$(dirname "$0")/.." && pwd)
folder="$HOME/Library/Application Support/logit_xl"
environment="$folder/python" # a link, which only ever leads to a finished installation

fail() {
    printf '\n%s\n' "$@" >&2
    exit 1
}

# Tells one download from another, even of the same version. Finder's and Python's own files do not count.
fingerprint() {
    cd "$project" &&
        find pyproject.toml logit_xl addin -type f ! -name '.*' ! -name '*.pyc' -exec cksum {} + |
        LC_ALL=C sort | cksum
}

# Prints the first Python that is new enough: python.org's, Homebrew's, or the one on the PATH.
find_python() {
    for python in /Library/Frameworks/Python.framework/Versions/3.*/bin/python3 \
        {/opt/homebrew,/usr/local}/bin/python3{.[1-9][0-9],} "$(command -v python3)"; do
        # Apple's is too old, and merely running it can bring up an offer to install developer tools.
        [ "$python" = /usr/bin/python3 ] && continue
        "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo "$python" && return
    done
    return 1
}

# Builds an environment in a folder of its own, so that a failure or a second double-click spoils nothing.
install_project() {
    python=$(find_python) || fail "logit_xl needs Python 3.11 or later, and none was found on this Mac." \
        "Install it from https://www.python.org/downloads/macos/ and then double-click this file again."
    echo "Installing logit_xl. This takes a few minutes, and needs the internet."
    mkdir -p "$folder" && new=$(mktemp -d "$folder/python.XXXXXX") || return
    trap 'rm -rf "$new"' EXIT
    # A Mac without developer tools cannot build a library from source.
    "$python" -I -m venv "$new" &&
        "$new/bin/python" -I -m pip install --disable-pip-version-check --prefer-binary "$project" &&
        echo "$wanted" >"$new/fingerprint" || return
    old=$(readlink "$environment")
    ln -sfn "${new##*/}" "$environment" || return
    trap - EXIT
    case $old in python.??????) rm -rf "${folder:?}/$old" ;; esac
}

[ -f "$project/pyproject.toml" ] ||
    fail "This file works only in the addin folder of the whole download. Put it back, or download logit_xl again."

wanted=$(fingerprint)
# The environment's Python is a link too, and breaks when the Python that made it is removed.
if [ ! -x "$environment/bin/python" ] || [ "$(cat "$environment/fingerprint")" != "$wanted" ]; then
    install_project || fail "logit_xl was not installed. The lines above say why." \
        "Check that this Mac is online, and double-click this file again."
fi

echo "Opening logit_xl in your browser. Keep this window open while you use it."
exec "$environment/bin/python" -I -m logit_xl app
