#!/usr/bin/env bash
# The library exports its entry points and nothing else, so no other library's names can replace its own.
. test/lib.sh

# shellcheck disable=SC2153  # run.sh sets $SERVER
exported=$(nm --dynamic --defined-only "$SERVER/root$("${PG_CONFIG:-pg_config}" --pkglibdir)/fairshare.so" |
	awk '{ print $3 }' | grep -vE '^(_PG_init|Pg_magic_func|pg_finfo_.*|__.*|_end|_edata)$' | LC_ALL=C sort)
is "$exported" "$(sql "SELECT DISTINCT prosrc COLLATE \"C\" FROM pg_proc WHERE probin = '\$libdir/fairshare' ORDER BY 1")" \
	'each exported function is one that SQL calls'

done_testing
