#!/usr/bin/env bash
# fairshare sync against sprio, the limits and the nodes of this machine's Slurm, which is 22.05 on Debian 12.
. test/slurm/lib.sh

python3 test/slurm/scheduling.py
