#!/usr/bin/env bash
# A run that is signalled two minutes before its time is up, and continues when it is submitted
# again: sbatch [SBATCH OPTION...] slurm_job.sh DECK [TERCET OPTION...]
#SBATCH --nodes=2 --ntasks-per-node=4 --cpus-per-task=8 --gpus-per-node=4
#SBATCH --time=1:00:00 --signal=USR1@120
# Tercet deals a node's GPUs out to its ranks. With --gpus-per-task, each would be hidden from the
# other ranks, and a GPU-aware MPI could not send between them.
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
restart=()
[[ ! -e run/checkpoint.h5 ]] || restart=(--restart run/checkpoint.h5)
# Open MPI needs pmix; `srun --mpi=list` names the others. Since Slurm 22.05, srun may not inherit
# --cpus-per-task.
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  tercet-vms "$@" --output-dir run --checkpoint-every 10000 "${restart[@]}"
