#!/usr/bin/env bash
# The dashboards' JSON against the types that Grafana publishes. test/cli/dashboards.t runs their SQL.
. test/lib.sh

command -v npm >/dev/null || test/packages.sh npm
npm install --prefix "$scratch" --silent --ignore-scripts --no-audit --no-fund --no-package-lock \
	@grafana/schema@12.1.0 typescript@5.6.3
cp test/grafana/types.ts "$scratch"

# as_typescript NAME: reads a dashboard. Only a literal is checked for unknown keys.
as_typescript() {
	{
		echo "import { OurDashboard } from './types'; export const dashboard: OurDashboard ="
		cat
	} >"$scratch/$1.ts"
}

for file in dashboards/*.json; do
	name=$(basename "$file" .json)
	as_typescript "$name" <"$file"
done
sed 's/"drawStyle": "bars"/"drawStyle": "bras"/' dashboards/site.json | as_typescript wrong_value
sed 's/"showHeader"/"showHeader": true, "showHeaders"/' dashboards/site.json | as_typescript wrong_key

run "$scratch/node_modules/.bin/tsc" --noEmit --strict --skipLibCheck --target es2022 \
	--module esnext --moduleResolution node "$scratch"/*.ts
is "$(grep 'error TS' <<<"$out" | grep -v '/wrong_' || true)" '' 'every dashboard has the types of @grafana/schema'
like "$out" 'wrong_value\.ts.*error TS' 'a misspelt value would be found'
like "$out" 'wrong_key\.ts.*error TS' 'so would an unknown key'

done_testing
