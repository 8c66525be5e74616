#!/usr/bin/env bash
# Campaigns on scenarios and on a program, on a real Slurm of one node, which this starts on the loopback
# address with a key and ports of its own, and stops. It is skipped unless slurm-wlm is installed.
#
#   slurm_test.sh TENURE RULE FUZZ-OPTION...    the first must merge to one finding, whose kind is of RULE
set -euo pipefail
PATH=$(dirname "$(realpath "$1")"):$PATH:/usr/sbin
for tool in munged slurmctld slurmd sbatch; do
  command -v "$tool" >/dev/null || { echo "skipped: $tool is missing; install slurm-wlm" && exit 77; }
done
# Slurm can be told to listen only on the address of the host's own name, and no other.
host=$(hostname -s) address=$(getent ahostsv4 "$(hostname)" | awk '{ print $1; exit }' || true)
[[ $address == 127.* ]] || { echo "skipped: the name of this host does not stand for a loopback address" && exit 77; }
submit=$(realpath "$(dirname "$0")/../tenure-slurm") rule=$2 daemons=()
program=$(realpath "$(dirname "$0")/../../examples/program/unload_race.cpp")
cd "$(mktemp -d)"
chmod 755 .
stop() {
  local status=$?
  ((status == 0)) || tail -n 20 ./*.log ./*/*.log ./*/shards/*.log || true
  timeout 5 scancel --me 2>/dev/null || true
  for daemon in "${daemons[@]}"; do
    kill "$daemon" || true
    wait "$daemon" || true
  done
  rm -r "$PWD"
}
trap stop EXIT
await() { timeout 240 bash -c "until $1; do sleep 0.2; done" || { echo "gave up on: $1" && exit 1; }; }

# Two ports that no socket has, below those that the kernel hands out.
until
  port=$((20000 + RANDOM % 10000))
  ! grep -qsE "$(printf ':(%04X|%04X) ' $port $((port + 1)))" /proc/net/tcp{,6}
do :; done
user=$(id -un)
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthType=auth/munge
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$host NodeAddr=$address CPUs=4
PartitionName=all Nodes=node Default=YES
CONF
mkdir state spool
mungekey --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$PWD/munge.socket" --pid-file "$PWD/munge.pid" \
  --seed-file "$PWD/munge.seed" >munge.log 2>&1 &
daemons=($!)
await '[[ -S munge.socket ]]'
slurmctld -D >slurmctld.log 2>&1 &
daemons=($! "${daemons[@]}")
slurmd -D -N node >slurmd.log 2>&1 &
daemons=($! "${daemons[@]}")
await 'sinfo -h -o %T 2>/dev/null | grep -qx idle'

out="it's 100%a \$(campaign)"
merge=$("$submit" 4 "$out" --time 5 -- --seed 1 --jobs 1 "${@:3}")
await "squeue -h >queue && ! grep -q . queue"
cat "$out/merge.log"
scontrol show job "$merge" | grep -q 'ExitCode=1:0'
grep -q '4 shards merged: .* 1 finding$' "$out/merge.log"
# Which of the bug's rules the smallest example breaks depends on the cases.
[[ $(jq -r '.findings[].kind' "$out"/shards/*/*.json | sort -u) == "$rule "* ]]
[[ $(ls "$out/findings") == "$(xmllint --xpath 'string(//failure/@type)' "$out/junit.xml")"-????.scenario ]]

g++ -std=c++20 -g "$program" -o 'a program'
"$submit" 2 of-program --time 5 -- --seed 1 --jobs 1 --cases 1000 -- './a program' --seed 2 >/dev/null
await "squeue -h >queue && ! grep -q . queue"
cat of-program/merge.log
grep -q '2 shards merged: .* 1 finding$' of-program/merge.log
bash -c "$(sed -n 's/^replay: //p' of-program/merge.log)" >replayed || true
grep -q '^use-after-free: ' replayed
