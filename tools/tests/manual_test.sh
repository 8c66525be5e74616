#!/usr/bin/env bash
# manual_test.sh [PAGE...]
# Runs the commands that the README and the manual show, each page's in order, in a folder that looks
# like a checkout with a release build. None may be refused, and a finding that a page shows after its
# commands must have come from one. It may build, so it does not run beside other tests.
#
# Searches are cut short. Commands for a GPU runner or a cluster are not run, and those of ./run,
# but for the demo, are only looked up.
set -u
root=$(realpath "$(dirname "$0")/../..")
(($#)) || set -- "$root"/README.md "$root"/docs/*.md
export PATH=$root/build/release/bin:$PATH
unset GITHUB_STEP_SUMMARY
scratch=$(mktemp -d) failures=0 commands=0
trap 'rm -rf "$scratch"' EXIT
rules=$(tenure rules --json | jq -r '[.rules[].id] | join("|")')

wrong() {
  echo "FAILED: ${page##*/}:$number: $1"
  tail -20 printed
  failures=$((failures + 1))
}

# The reader's own program frees memory too early. The real liboffload has no GPU to run it on.
prepare() {
  cd "$(mktemp -d -p "$scratch")" || exit
  find "$root" -mindepth 1 -maxdepth 1 ! -name .git ! -name findings -exec ln -s {} . \;
  cat >app <<END
#!/bin/sh
[ -z "\${OFFLOAD_TRACE-}" ] || exec /usr/lib/llvm-22/bin/llvm-offload-device-info
exec '$root/build/release/tests/client-22' busy-memory
END
  chmod +x app
  ln -s app program
}

try() {
  local command=$1 status
  if [[ $command =~ ^\./run\ ([a-z]+) ]]; then
    grep -q "^${BASH_REMATCH[1]})" run || wrong "./run has no '${BASH_REMATCH[1]}'"
    [[ ${BASH_REMATCH[1]} == demo ]] || return
    command=examples/demo
  fi
  command=$(sed -E 's/--time [0-9]+/--time 1/; s/--cases [0-9]+/--cases 40/' <<<"$command")
  timeout 1800 bash -o pipefail -c "$command" >>printed 2>&1 </dev/null
  status=$?
  commands=$((commands + 1))
  # Only tenure has more to say than yes or no.
  [[ $status == 0 || ($status == [13] && $command == *tenure\ *) ]] || wrong "'$command' gave $status"
}

command='^    (\$ )?(([A-Z_]+=[^ ]+ )*(tenure |tenure-c\+\+ |g\+\+ |cmake --build |\./|build/|properties/|/usr/lib/).*)'
# shellcheck disable=SC2016
file='[Ss]ave this as `([^`]+)`'
mapfile -t pages < <(realpath "$@")
for page in "${pages[@]}"; do
  prepare
  number=0 saving=''
  while IFS= read -r line; do
    number=$((number + 1))
    if [[ $line =~ $file ]]; then
      saving=${BASH_REMATCH[1]}
    elif [[ $saving && ($line == '    '* || -z $line) ]]; then
      echo "${line:4}" >>"$saving"
    elif [[ $line =~ $command ]]; then
      try "${BASH_REMATCH[2]}"
    elif [[ $line =~ ^\ {4}($rules):\  && -f printed ]]; then
      grep -q "^${BASH_REMATCH[1]}: " printed || wrong "no command found ${BASH_REMATCH[1]}"
    else
      saving=''
    fi
  done <"$page"
done
echo "manual: $commands commands, $failures failures"
((commands > 0 && failures == 0))
