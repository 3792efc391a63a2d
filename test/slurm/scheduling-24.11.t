#!/usr/bin/env bash
# fairshare sync against sprio, the limits and the nodes of Slurm 24.11, from Debian 13.
. test/slurm/lib.sh

test/debian_root.sh trixie python3 test/slurm/scheduling.py
