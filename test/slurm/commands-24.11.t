#!/usr/bin/env bash
# The steps of fairshare_commands() on Slurm 24.11, from Debian 13.
. test/slurm/lib.sh

test/debian_root.sh trixie python3 test/slurm/commands.py
