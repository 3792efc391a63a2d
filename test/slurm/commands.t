#!/usr/bin/env bash
# The steps of fairshare_commands() on this machine's Slurm, which is 22.05 on Debian 12.
. test/slurm/lib.sh

python3 test/slurm/commands.py
