#!/usr/bin/env bash
# fairshare sync and check against a real Slurm; see test/lab. It needs root.
. test/lib.sh

[ "$(id -u)" = 0 ] || { diag 'The lab needs root.' && exit 1; }
PYTHONPATH=test/lab python3 test/slurm/sync.py
