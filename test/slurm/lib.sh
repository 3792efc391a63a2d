# For the scripts that test against a real Slurm; see test/lab. They need root.
# shellcheck shell=bash
. test/lib.sh

[ "$(id -u)" = 0 ] || { diag 'The lab needs root.' && exit 1; }
export PYTHONPATH=test/lab PYTHONDONTWRITEBYTECODE=1
