# How well forecasts come true.
# shellcheck shell=bash

IFS='|' read -r forecasts error unchanged < <(sql <bench/backtest.sql)
if [ -z "$error" ]; then
	verdict FAILED 'back-test of forecasts' '' ''
else
	verdict "$(awk "BEGIN { print ($error < $unchanged ? \"met\" : \"MISSED\") }")" \
		"mean error of $forecasts forecast factors" "$error" "below that of \"nothing changes\" ($unchanged)"
fi
