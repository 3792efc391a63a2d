#!/usr/bin/env bash
# peak_memory.sh SERVER COMMAND...: prints the most private memory, in MB, that any process of the
# server in the folder SERVER, and that the command, had while it ran.
set -euo pipefail

read -r postmaster <"$1/run/data/postmaster.pid"
"${@:2}" >/dev/null &
command=$!
perl -e '
	my ($postmaster, $command, @peak) = (@ARGV, 0, 0);
	sub slurp { open(my $file, "<", $_[0]) or return ""; local $/; return <$file> // "" }
	sub note { $peak[$_[0]] = $1 if slurp("/proc/$_[1]/status") =~ /RssAnon:\s*(\d+)/ && $1 > $peak[$_[0]] }
	while (slurp("/proc/$command/status") =~ /RssAnon/) {
		note(0, $_) for split " ", slurp("/proc/$postmaster/task/$postmaster/children");
		note(1, $command);
		select(undef, undef, undef, 0.005);
	}
	printf "%d %d\n", map { $_ / 1024 + 1 } @peak if $peak[0]' "$postmaster" "$command"
wait "$command"
