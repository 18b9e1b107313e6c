# shellcheck shell=bash
# shellcheck disable=SC2154  # `root` is that of setup.sh
# Starts a Slurm of the calling script's own. Its partition "all" is this machine, with two null
# devices for GPUs. "hosts" is node1 to node4, each a network namespace with a name of its own.

fail() { echo "check-slurm: $*" >&2 && exit 1; }

# The script starts again as process 1 of new namespaces. Their network reaches nothing outside,
# and every daemon and job ends with the script.
if [[ ${1:-} != --inside ]]; then
  (($# > 0)) || TERCET_BIN='' build_programs
  prefix=$(realpath "${1:-$root/build}")
  [[ -x $prefix/bin/tercet-vms ]] || fail "there is no $prefix/bin/tercet-vms"
  install_packages slurm-wlm munge iproute2
  use_developer_tools
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  exec "${as_root[@]}" env -i PATH="$prefix/bin:$PATH:/usr/sbin" LANG=C.UTF-8 \
    unshare --net --uts --ipc --pid --mount-proc --kill-child=TERM "$0" --inside "$prefix"
fi
(($$ == 1)) || fail "--inside is for the script's own use"

prefix=$2
work=$(mktemp -d)
trap '(($? == 0)) || tail -n 15 "$work"/*.log; cd /; umount --lazy "$work"; rmdir "$work"' EXIT
trap 'exit 1' INT TERM
mount -t tmpfs -o mode=755 tmpfs "$work"
cd "$work" || exit
export HOME=$work TMPDIR=$work SLURM_CONF=$work/slurm.conf PYTHONDONTWRITEBYTECODE=1

# wait_for COMMAND...
wait_for() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    ((SECONDS < deadline)) || fail "timed out on: $*"
    sleep 0.5
  done
}

hostname head
ip link set lo up
ip link add name switch up type bridge
ip address add 10.0.0.254/24 dev switch
mkdir state {spool,tmp}-{head,node{1..4}}
mknod gpu0 c 1 3 && mknod gpu1 c 1 3 # null devices stand in for GPUs
echo "NodeName=head Name=gpu File=$work/gpu[0-1] Flags=nvidia_gpu_env" >gres.conf
cat >slurm.conf <<END
ClusterName=tercet
SlurmctldHost=head(10.0.0.254)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
TmpFS=$work/tmp-%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
GresTypes=gpu
$(slurmd -C | head -n 1) NodeAddr=10.0.0.254 Gres=gpu:2
$(slurmd -C | sed -n '1s/^[^ ]*/NodeName=node[1-4]/p') NodeHostname=node[1-4] NodeAddr=10.0.0.[1-4]
PartitionName=all Nodes=head Default=YES
PartitionName=hosts Nodes=node[1-4]
END
mungekey --create --keyfile munge.key
munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" \
  --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" &>munged.log &
wait_for test -S munge.socket
slurmctld -D &>slurmctld.log &
slurmd -D &>slurmd.log &
for number in 1 2 3 4; do
  unshare --net --uts --ipc bash -ec "
    ip link add name eth0 up type veth peer name port$number netns 1
    nsenter --target 1 --net ip link set dev port$number master switch up
    ip link set lo up
    ip address add 10.0.0.$number/24 dev eth0
    hostname node$number
    exec slurmd -D" &>"node$number.log" &
done
is_idle() { [[ $(sinfo --noheader --format=%T | sort -u) == idle ]]; }
wait_for is_idle
