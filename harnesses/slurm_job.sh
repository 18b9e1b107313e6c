#!/usr/bin/env bash
# UNTRIED. A run that is signalled two minutes before its time is up, and continues when it is
# submitted again: sbatch slurm_job.sh DECK
#SBATCH --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 --time=1:00:00 --signal=USR1@120
set -euo pipefail

restart=()
[[ ! -e run/checkpoint.h5 ]] || restart=(--restart run/checkpoint.h5)
srun tercet-vms "$1" --output-dir run --checkpoint-every 10000 "${restart[@]}"
