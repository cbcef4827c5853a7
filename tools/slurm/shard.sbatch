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
export POCL_MAX_PTHREAD_COUNT=${POCL_MAX_PTHREAD_COUNT:-$cores}

# The user's own --threads and --shard win. The tasks then divide that shard among themselves.
tasks=$1
shift
threads=(--threads "$cores")
part=0/1
words=()
while (($# > 0)); do
  case $1 in
    --shard) part=$2 && shift ;;
    --shard=*) part=${1#*=} ;;
    --threads | --threads=*) threads=() && words+=("$1") ;;
    *) words+=("$1") ;;
  esac
  shift
done
first=$((10#${part%/*})) step=$((10#${part#*/}))
mixel batch "${words[@]}" --shard "$((first + step * SLURM_ARRAY_TASK_ID))/$((step * tasks))" "${threads[@]}"
status=$?

# Slurm requeues a task that it pre-empts or whose node fails, but not one that is killed or loses its device.
if ((status == 137 || status == 3)) && ((${SLURM_RESTART_COUNT:-0} < most_restarts)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
