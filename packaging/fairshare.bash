# Bash completion for fairshare. Commands and options come from its own --help.
# shellcheck shell=bash

_fairshare() {
	local program=${1/#\~/$HOME} word=$2 previous=$3 choices

	# Bash splits --option=value at the "=".
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}

	if [ "$COMP_CWORD" = 1 ]; then
		choices="$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p') --help --version"
	elif [[ $word = -* ]]; then
		choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
			sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
	elif [ "$previous" = --time-zone ]; then
		choices="UTC $(awk '!/^#/ { print $3 }' /usr/share/zoneinfo/zone.tab 2>/dev/null)"
	elif [[ $previous = --versus || (${COMP_WORDS[1]} =~ ^(explain|show)$ && $previous != -*) ]]; then
		mapfile -t COMPREPLY < <(compgen -u -- "$word")
		return
	else
		return 0 # file names
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _fairshare fairshare
