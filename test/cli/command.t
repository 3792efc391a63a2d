#!/usr/bin/env bash
# What all subcommands share: help, options, connecting, and the files that describe them.
. test/lib.sh

version=$(sql "SELECT extversion FROM pg_extension WHERE extname = 'fairshare'")
is "$(fairshare --version)" "fairshare $version" 'the version is that of the extension'

manual=$(sed 's/\\-/-/g' docs/fairshare.1)
for command in $(fairshare --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
	run fairshare "$command" --help -d nowhere
	like "$status|$out" "^0.*Example:.*fairshare $command" "$command has help with an example, without a database"
	ok '... in 80 columns' test "$(wc -L <<<"$out")" -le 80
	missing=
	for word in "fairshare $command" $(grep -oE -- '^  (-., )?--[a-z-]+' <<<"$out" | grep -oE -- '--[a-z-]+'); do
		[[ $manual = *"$word"* ]] || missing+=" $word"
	done
	is "$missing" '' '... and the man page has all of it'
done

# refused REGEX ARGUMENT...
refused() {
	run fairshare "${@:2}"
	like "$status|$out|$err" "^2\|\|.*$1" "fairshare ${*:2}"
}
refused 'unknown command "lode"' lode
refused 'unknown option "--zone".*load --help' load --zone UTC file
refused 'option "--as-of" needs a value' load --as-of
refused 'missing FILE' load
refused 'unexpected argument "now"' check now
refused 'cannot be used together' check --csv --json
refused 'number of seconds' sync --timeout soon
refused 'database "nowhere" does not exist' check -d nowhere
refused 'database "template1" does not have the fairshare extension.*CREATE EXTENSION' check -d template1

sql "UPDATE pg_extension SET extversion = '0.9' WHERE extname = 'fairshare'"
refused "version $version, but database .* has fairshare 0.9" check

completions() {
	# shellcheck source=/dev/null
	. packaging/fairshare.bash
	COMP_WORDS=(fairshare "$@") COMP_CWORD=$# COMPREPLY=()
	_fairshare fairshare "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}
is "$(completions sy)" sync 'bash completes commands'
is "$(completions sync --s)" '--since --steps' '... and their options'

empty_database
sql 'CREATE SCHEMA "Odd one"; CREATE EXTENSION fairshare SCHEMA "Odd one"'
printf '%s\n' "[site]" "dbname=$PGDATABASE" >"$scratch/services"
name=$'=1+1,"\e[2J\xe2\x80\xae'
printf '%s\n' 'Account|User|RawShares|RawUsage' 'root|||9' " $name||1|9" "  $name|ana|1|9" >"$scratch/sshare"
PGDATABASE=nowhere PGSERVICEFILE=$scratch/services run fairshare load -d service=site "$scratch/sshare"
is "$status|$err" '0|' 'it connects through a service file, and finds the extension in any schema'

sql 'UPDATE fairshare.reported_share SET raw_shares = 2'
run fairshare check
like "$out" 'ana in =1\+1,"\?\[2J\? ' 'control characters do not reach the terminal'
unlike "$out" $'\e' 'a pipe gets no colour'
run fairshare check --csv
like "$out" ",\"'=1\+1,\"\"\?\[2J\?\",ana," 'CSV holds no formula'
run fairshare check --json
is "$(sql "SELECT :'out'::json #>> '{associations,0,account}'" -v out="$out")" "$name" 'JSON gives a name exactly'

on_terminal() { TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" </dev/null; }
like "$(on_terminal env -u NO_COLOR fairshare check)" $'\e\\[0;31m' 'a terminal gets colour'
unlike "$(on_terminal env NO_COLOR=1 fairshare check)" $'\e' '... but not with NO_COLOR'
like "$(on_terminal fairshare load <(head -1 "$scratch/sshare"; head -c 1500000 /dev/zero | tr '\0' '\n'))" \
	'sending 1 MB' '... and the progress of a long load'

done_testing
