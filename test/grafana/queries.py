"""Prints the SQL of Grafana dashboards as Grafana would send it: variables and macros expanded.

    queries.py FILE... [NAME=VALUE...]

"from" and "to" set the time range. Each query is one line: dashboard, panel or $variable, and SQL,
separated by tabs.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any


def sql_string(value: str) -> str:
    """Grafana's "sqlstring" format, which also puts a backslash before each double quote."""
    return "'" + value.replace("'", "''").replace('"', '\\"') + "'"


def expand(sql: str, values: dict[str, str]) -> str:
    since, until = sql_string(values["from"]), sql_string(values["to"])

    def replace(match: re.Match[str]) -> str:
        if match["variable"]:
            return sql_string(values[match["variable"]])
        if not match["macro"]:
            raise ValueError(f"a variable is not quoted as an SQL string in: {sql}")
        return {
            "timeFrom": since,
            "timeTo": until,
            "timeFilter": f"{match['column']} BETWEEN {since} AND {until}",
        }[match["macro"]]

    pattern = r"\$(?:\{(?P<variable>\w+):sqlstring\}|__(?P<macro>\w+)\((?P<column>[^)]*)\))?"
    return re.sub(pattern, replace, " ".join(sql.split()))


def queries(dashboard: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            yield "$" + variable["name"], variable["query"]
    for panel in dashboard["panels"]:
        for target in panel["targets"]:
            suffix = f" ({target['refId']})" if len(panel["targets"]) > 1 else ""
            yield panel["title"] + suffix, target["rawSql"]


def main(arguments: list[str]) -> None:
    values = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    for path in (Path(argument) for argument in arguments if "=" not in argument):
        for title, sql in queries(json.loads(path.read_text(encoding="utf-8"))):
            print(path.stem, title, expand(sql, values), sep="\t")


if __name__ == "__main__":
    main(sys.argv[1:])
