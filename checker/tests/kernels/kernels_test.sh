#!/usr/bin/env bash
# kernels_test.sh BUILD run|fuzz: each case of cases.h gets the finding that its source names, or none.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
tenure=$1/bin/tenure program=$1/tests/kernel_checks how=$2
export LD_LIBRARY_PATH=$1/lib
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

fail() {
  echo "FAILED: $*"
  cat "$work/log"
  failed=1
}

# Prints "RULE FILE:LINE..." for each finding, with the lines of its accesses.
findings() {
  local options=(run)
  [[ $how == run ]] || options=(fuzz --seed 1 --cases 3 --jobs 1 --out "$work")
  "$tenure" "${options[@]}" --json -- "$program" "$1" >"$work/json" 2>"$work/log" || (($? == 1)) || echo "a crash"
  jq -r '.findings[] | [.rule, (.scenes[] | select((.call // "") == "") | .stack[0] | "\(.file):\(.line)")]
    | join(" ") + " "' "$work/json" || echo "no result"
}

for name in $("$program"); do
  found=$(findings "$name")
  read -r rule place < <(awk -v name="$name" '
    $1 == "//" && $0 ~ "[:,] " name "(,|$)" { rule = $2 }
    $1 != "//" && rule { sub(":", "", rule); sub(".*/", "", FILENAME); print rule, FILENAME ":" FNR; exit }
    END { print "" }' "$here"/*.cpp)
  if [[ $rule ]]; then
    [[ $found == "$rule "* && $found == *"/$place "* && $found != *$'\n'* ]] ||
      fail "$name: wanted only $rule at $place, but got: $found"
  else
    [[ -z $found ]] || fail "$name: wanted no finding, but got: $found"
  fi
done

[[ $how == run ]] || exit $failed
for scopes in {flag,lock}\ {sub-group,group}\ {none,group,device}\ {group,device}\ {none,group,device}; do
  read -r _ distance needed <<<"$scopes"
  wanted=data-race
  [[ $needed == *none* || ($distance == group && $needed == *group*) ]] || wanted=
  found=$(SCOPES=$scopes findings scopes | cut -d' ' -f1 | sort -u)
  [[ $found == "$wanted" ]] || fail "$scopes: wanted '$wanted', but got '$found'"
done
exit $failed
