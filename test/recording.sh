# How to load a recording of test/recordings. For bash scripts at the top of the checkout.
# shellcheck shell=bash

recording_zone() { sed -n 's/.*"time_zone": "\(.*\)".*/\1/p' "test/recordings/$1/recording.json"; }

# snapshot_time FOLDER: at/20260112T183009Z was taken at 2026-01-12T18:30:09Z.
snapshot_time() {
	local t=${1##*/}
	echo "${t:0:4}-${t:4:2}-${t:6:5}:${t:11:2}:${t:13}"
}

# recording_time NAME: when its exports and its last snapshot were taken.
recording_time() {
	local snapshots=("test/recordings/$1/at/"*)
	snapshot_time "${snapshots[-1]}"
}

# recording_inputs NAME [JOB_FILE]: prints each moment, oldest first, with the files taken then.
recording_inputs() {
	local folder=test/recordings/$1 snapshots snapshot file files
	snapshots=("$folder/at/"*)
	for snapshot in "${snapshots[@]:0:${#snapshots[@]}-1}"; do
		files=()
		for file in "$snapshot"/{assoc,qos,scontrol-config,scontrol-partitions}.txt; do
			[ ! -f "$file" ] || files+=("$file")
		done
		[ ${#files[@]} = 0 ] || echo "$(snapshot_time "$snapshot") ${files[*]}"
	done
	echo "$(recording_time "$1")" "$folder"/{slurm.conf,scontrol-config.txt,scontrol-partitions.txt} \
		"$folder"/{qos.txt,assoc.txt,"${2:-sacct-epoch.txt}"}
}

# recording_events NAME: prints as SQL what was done to the site that no export shows.
recording_events() {
	[[ $1 != lifecycle* ]] ||
		echo "DO \$\$ BEGIN PERFORM fairshare_reset_usage('phys', 'pardoned', '2026-01-13T11:18:16Z'); END \$\$;"
}

# load_inputs NAME: gives each line of recording_inputs on standard input to "fairshare load".
load_inputs() {
	local zone line
	zone=$(recording_zone "$1")
	while read -ra line; do
		fairshare load --cluster lab --time-zone "$zone" --as-of "${line[0]}" "${line[@]:1}" >/dev/null || return
	done
	recording_events "$1" | psql -Xq -v ON_ERROR_STOP=1
}

# load_recording NAME [JOB_FILE]
load_recording() { recording_inputs "$@" | load_inputs "$1"; }

# recording_files NAME: prints every file for COPY, as recorded.sql reads them.
recording_files() {
	local inputs file at last
	inputs="$(recording_inputs "$1" | tr '\n' ' ')" last=$(recording_time "$1")
	for file in "test/recordings/$1"/{*.*,at/*/*.*}; do
		at=$last
		[[ $file != */at/* ]] || at=$(snapshot_time "${file%/*}")
		printf '%s\t%s\t%s\t' "${file#test/recordings/"$1"/}" "$at" "$([[ $inputs = *" $file "* ]] && echo t || echo f)"
		base64 -w0 "$file"
		echo
	done
}

# load_busy NAME: a recording of test/busy-recordings.
load_busy() { fairshare load --time-zone UTC "test/busy-recordings/$1/"{*.txt,slurm.conf} >/dev/null; }
