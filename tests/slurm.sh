#!/usr/bin/env bash
# Run a command beside a single-node Slurm: slurm.sh FOLDER COMMAND...
# It is to be started as root in new network, mount, UTS and process namespaces. The daemons then
# listen on no real interface, touch none of the machine's files, and end with the command.
set -euo pipefail
state=$1
shift
mkdir -p "$state"/{etc,spool,controller}
hostname node
ip link set lo up
ip link add inside type veth peer name outside
ip address add 192.0.2.1/24 dev inside
ip link set inside up
echo "127.0.0.1 localhost node" >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts
mount --bind "$state/etc" /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run
mkdir /run/munge

cat >/etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=node
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/spool
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=node CPUs=4 RealMemory=64000 Gres=gpu:1 State=UNKNOWN
PartitionName=main Nodes=node Default=YES
PartitionName=gpu Nodes=node
END
echo "CgroupPlugin=cgroup/v1" >/etc/slurm/cgroup.conf
echo "Name=gpu File=/dev/null" >/etc/slurm/gres.conf

mungekey --create --keyfile "$state/key"
munged --force --key-file "$state/key" --log-file "$state/munge.log" --seed-file "$state/seed"
slurmctld
slurmd
timeout 30 sh -c 'until sinfo -h -o %T | grep -q idle; do sleep 0.2; done'
"$@"
