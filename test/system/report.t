#!/usr/bin/env bash
# fairshare report in headless Chromium: with 4 accounts and with 400, on a phone and on A4.
# With SCREENSHOTS=DIR, the pages and their pictures are kept there.
. test/lib.sh

test/packages.sh chromium fonts-dejavu-core poppler-utils
pages=${SCREENSHOTS:-$scratch}

browse() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --hide-scrollbars --allow-file-access-from-files)
	[ "$(id -u)" != 0 ] || options+=(--no-sandbox)
	chromium "${options[@]}" --user-data-dir="$(mktemp -d -p "$scratch")" "$@" 2>/dev/null
}

# measure NAME WIDTH: what sticks out of a page of that width, the smallest text in pixels, and the files fetched.
measure() {
	cat >"$pages/$1-$2.html" <<-HTML
		<body style="margin:0"><iframe src="$1.html" width="$2" height="3000" style="border:0" onload="
			const page = contentDocument, all = [...page.body.querySelectorAll('*')];
			const outside = all.filter(e => { const r = e.getBoundingClientRect(); return r.width && (r.left < 0 || r.right > $2); });
			const smallest = Math.min(...all.map(e => parseFloat(contentWindow.getComputedStyle(e).fontSize)));
			document.title = [outside.length, smallest >= 12, contentWindow.performance.getEntriesByType('resource').length].join(' ');
		"></iframe>
	HTML
	browse --dump-dom "file://$pages/$1-$2.html" | sed -n 's/.*<title>\(.*\)<\/title>.*/\1/p'
	[ -z "${SCREENSHOTS:-}" ] || browse --window-size="$2,3000" --screenshot="$pages/$1-$2.png" "file://$pages/$1-$2.html" >/dev/null
}

# check_report NAME MOST_PAGES LAST_ACCOUNT
check_report() {
	local width
	for width in 360 1200; do
		is "$(measure "$1" $width)" '0 true 0' "$1: at $width pixels nothing sticks out, no text is tiny and nothing is fetched"
	done
	browse --no-pdf-header-footer --print-to-pdf="$pages/$1.pdf" "file://$pages/$1.html" >/dev/null
	like "$(pdfinfo "$pages/$1.pdf")" 'Page size:.*\(A4\)' "$1: it prints on A4"
	ok "$1: on at most $2 pages" test "$(pdfinfo "$pages/$1.pdf" | awk '/^Pages/ { print $2 }')" -le "$2"
	like "$(pdftotext "$pages/$1.pdf" -)" "$3" "$1: with every account"
}

load_busy busy
fairshare report --what-if PriorityWeightFairshare=0 -o "$pages/few.html" 2>/dev/null
check_report few 3 phys

new_database
sql "SELECT setseed(0.5);
	INSERT INTO fairshare.job (account, user_name, submit_time, start_time, end_time, time_limit, alloc_tres)
	SELECT 'department_of_' || repeat('long_', a % 7) || a, 'user' || a, submit, submit + wait, submit + wait + '5 hours', '6 hours',
		'node=1,cpu=' || (1 << n % 8) || CASE WHEN n % 5 = 0 THEN ',gres/gpu=1' ELSE '' END
	FROM (SELECT n, CASE WHEN n <= 400 THEN n ELSE ceil(400 * random() ^ 3)::int END AS a,
			timestamptz '2026-03-01Z' + random() * interval '90 days' AS submit, random() ^ 4 * interval '4 days' AS wait
		FROM generate_series(1, 8000) n) j" >/dev/null
fairshare report --since 2026-03-01 --what-if PriorityWeightAge=1000 -o "$pages/many.html" 2>/dev/null
check_report many 45 long_400

done_testing
