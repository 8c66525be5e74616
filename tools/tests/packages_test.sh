#!/usr/bin/env bash
# What tools/install-packages says on a system that lacks apt, or some of the packages. Apt is a mock.
set -u
tenure=$(realpath "$(dirname "$0")/../install-packages")
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../checker/tests/expect.sh"
mkdir bin
for tool in bash env dirname fold awk grep cat; do ln -s "$(type -P $tool)" bin; done
mock() { printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"; }

PATH=$PWD/bin check 1 "has no apt"
has libfmt-dev
has "cmake --preset release"

mock sudo 'exec "$@"'
mock apt-get 'echo "apt-get $*"'
# shellcheck disable=SC2016
mock apt-cache 'for name in "${@:2}"; do [[ $name == "$ABSENT" ]] && version="(none)" || version=1; echo "$name:
  Candidate: $version"; done'
ABSENT=clang-22 PATH=$PWD/bin check 1 "does not find clang-22."
has bookworm-security
ABSENT=jq PATH=$PWD/bin check 1 "does not find jq."
lacks bookworm-security
lacks "apt-get install"
ABSENT='' PATH=$PWD/bin check 0 "apt-get install"

((failures == 0))
