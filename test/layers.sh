#!/usr/bin/env bash
# Checks that each file of src/ includes only headers of its own folder's layer, or of those below it.
set -euo pipefail
cd "$(dirname "$0")/../src"

# Lowest first. Folders on one line may not use each other.
layers='
base
core
policy
slurm
pg/server
pg/site
pg/runs
pg/engine
pg/answers pg/queue pg/views pg/load
pg/replay
pg'

# The same for the folders inside core and slurm, which lie above the files beside them.
inner_layers='
core
core/usage
core/tree
core/state core/queue
core/replay
core/start core/tune
slurm/input
slurm/records
slurm/formats'

# The command runs outside the server. It shares only the lists of columns that it asks Slurm for.
grep -rnE --include='*.[ch]' '^#include "(base|core|policy|slurm|pg|cli)/' . |
	awk -F'[:"]' -v layers="$layers" -v inner_layers="$inner_layers" '
		function number(text, level,    lines, count, i, names, j) {
			count = split(text, lines, "\n")
			for (i = 1; i <= count; i++)
				for (j = split(lines[i], names, " "); j > 0; j--) level[names[j]] = i
		}
		function layer_of(path, level) {
			while (sub(/\/[^\/]*$/, "", path))
				if (path in level) return path
			return ""
		}
		function points_up(file, header, level,    from, to) {
			from = layer_of(file, level)
			to = layer_of(header, level)
			return from != "" && to != "" && from != to && level[to] >= level[from]
		}
		BEGIN { number(layers, outer); number(inner_layers, inner) }
		{ file = substr($1, 3); header = $4 }
		file ~ /^cli\// ? header !~ /^cli\/|\/export_fields\.h$/ :
			header ~ /^cli\// || points_up(file, header, outer) || points_up(file, header, inner) {
			printf "src/%s:%d: %s is not in a layer below this file\n", file, $2, header
			failed = 1
		}
		END { exit failed }'
