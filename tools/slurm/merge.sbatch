#!/usr/bin/env bash
# sbatch --dependency=afterany:ARRAY_JOB --mem-per-cpu=1G merge.sbatch INPUT -o DIR [OPTION ...]
# Writes the table and the index of all shards. It needs no device, and fails unless every scan is done.
#SBATCH --job-name=mixel-merge
#SBATCH --output=mixel-merge-%j.log
#SBATCH --cpus-per-task=1
#SBATCH --time=1:00:00

exec mixel batch "$@" --merge
