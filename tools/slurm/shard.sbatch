#!/usr/bin/env bash
# sbatch --array=0-7 --cpus-per-task=4 --mem-per-cpu=1G shard.sbatch 8 INPUT -o DIR [OPTION ...]
# One shard of a cohort. The count of shards is given, so that a part of the array can be submitted again.
# submit asks for the cores and memory, since sbatch refuses some ways to override them here.
#SBATCH --job-name=mixel
#SBATCH --output=mixel-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --time=4:00:00
set -u
most_restarts=3

# PoCL would start a thread for each core of the node.
cores=${SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}
export POCL_MAX_PTHREAD_COUNT=$cores
mixel batch "${@:2}" --shard "$SLURM_ARRAY_TASK_ID/$1" --threads "$cores"
status=$?

# Slurm requeues a task that it pre-empts or whose node fails, but not one that is killed or loses its device.
if ((status == 137 || status == 3)) && ((${SLURM_RESTART_COUNT:-0} < most_restarts)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
