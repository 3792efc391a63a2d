#!/usr/bin/env bash
# Runs the linters on all code, tests too, or on the files named.
set -euo pipefail
cd "$(dirname "$0")/.."
test/packages.sh lint

pg_config=${PG_CONFIG:-pg_config}
if [ $# = 0 ]; then
	mapfile -t files < <(git ls-files --cached --others --exclude-standard)
	set -- "${files[@]}"
fi

c_files=() shell_files=() python_files=()
for file; do
	[ -f "$file" ] || continue
	case $file in
	*.[ch]) c_files+=("$file") ;;
	*.sh | *.bash | *.t) shell_files+=("$file") ;;
	*.py) python_files+=("$file") ;;
	*) ! head -n1 "$file" | grep -aqE '^#!.*[/ ](ba)?sh$' || shell_files+=("$file") ;;
	esac
done

# tidy FOLDER_PATTERN [COMPILER_OPTION...]. By default the analyzer searches ten times as long.
tidy() {
	printf '%s\n' "${c_files[@]}" | { grep -P "$1.*\.c$" || true; } |
		xargs -r -P "$(nproc)" -I{} clang-tidy --quiet {} -- -Isrc -D_GNU_SOURCE -DFAIRSHARE_VERSION='"0"' \
			-isystem "$("$pg_config" --includedir-server)" -isystem "$("$pg_config" --includedir)" "${@:2}" \
			-Xclang -analyzer-config -Xclang max-nodes=20000 \
			2> >(grep -v 'warnings\? generated' >&2)
}

status=0
test/layers.sh || status=1
if [ ${#c_files[@]} -gt 0 ]; then
	clang-format --dry-run --Werror "${c_files[@]}" || status=1
	# clang-format leaves no space after the star when it wraps a long line in a file's header.
	if grep -HnE '^ \*[a-zA-Z]' "${c_files[@]}"; then
		echo "These comments were wrapped badly. Wrap them by hand, at 94 columns." >&2
		status=1
	fi
	tidy '^(?!src/cli/)' || status=1
	tidy '^src/cli/' -DFRONTEND || status=1
fi
[ ${#shell_files[@]} = 0 ] || shellcheck "${shell_files[@]}" || status=1
for file in "${python_files[@]}"; do
	case $file in
	test/*) MYPYPATH=test/lab mypy --cache-dir=build/mypy --no-error-summary "$file" || status=1 ;;
	*) mypy --cache-dir=build/mypy --no-error-summary --strict "$file" || status=1 ;;
	esac
done
exit $status
