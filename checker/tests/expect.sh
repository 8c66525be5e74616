# shellcheck shell=bash
# What the checker's tests share. They run in a folder of their own, with `tenure` set.
failures=0
cd "$(mktemp -d)" || exit
trap 'rm -r "$PWD"' EXIT

wrong() {
  echo "FAILED: $1"
  cat out
  failures=$((failures + 1))
}

# check STATUS TEXT ARGUMENT...
# An empty TEXT stands for any output.
check() {
  "${tenure:?}" "${@:3}" >out 2>&1
  local status=$?
  if ((status != $1)) || { [[ $2 ]] && ! grep -qF -- "$2" out; }; then
    wrong "${*:3} gave $status; expected $1 and '$2'"
  fi
}

# Of the latest output.
has() { grep -qF -- "$1" out || wrong "expected '$1'"; }
lacks() { ! grep -qF -- "$1" out || wrong "did not expect '$1'"; }
