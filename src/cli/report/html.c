/*
 * html.c
 *		A page of HTML, built in memory.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/report/html.h"
#include "cli/terminal.h"

static const char style[] =
	"body{font:15px/1.45 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:50rem;"
	"margin:0 auto;padding:1rem;overflow-wrap:anywhere}\n"
	"h1{font-size:1.6rem;line-height:1.2;margin:.5rem 0 .2rem}\n"
	"h2{font-size:1.15rem;margin:2rem 0 .2rem;border-top:1px solid #ccc;padding-top:.8rem}\n"
	"h3{font-size:1rem;margin:1rem 0 .2rem}\n"
	"h2,h3,.guide,.legend{break-after:avoid}\n"
	"p{margin:.4rem 0}li{margin:.3rem 0}ul{padding-left:1.2rem}\n"
	".guide,.legend,.note{color:#555;font-size:.9rem}\n"
	".findings{background:#f1f6fa;border-left:4px solid #0072b2;padding:.5rem 1rem .5rem 1.8rem}\n"
	".legend span{display:inline-block;margin-right:1rem}\n"
	"svg{overflow:visible}svg text{font-size:12px;fill:#444}\n"
	".bars{display:grid;grid-template-columns:minmax(0,1fr) minmax(0,3fr);gap:0 .6rem;"
	"align-items:center;break-inside:avoid;font-size:.9rem}\n"
	".bars>div:last-child{padding-right:4.5rem}.bars svg{display:block}\n"
	".columns{padding:1rem 0 0 3.6rem;break-inside:avoid}\n"
	".wide{overflow-x:auto}\n"
	"table{border-collapse:collapse;width:100%;font-size:.85rem;margin:.6rem 0}\n"
	"td,th{padding:.2rem .4rem;text-align:right;border-bottom:1px solid #e2e2e2;"
	"overflow-wrap:normal;font-variant-numeric:tabular-nums}\n"
	"td{white-space:nowrap}tr{break-inside:avoid}\n"
	"tr>:first-child{text-align:left;white-space:normal;overflow-wrap:anywhere;min-width:5rem}\n"
	"@media(max-width:30rem){body{padding:.6rem}td,th{padding:.2rem .15rem}th{font-weight:400}"
	"table{font-size:.75rem}tr>:first-child{min-width:3.5rem}td{white-space:normal}.bars{display:block}}\n"
	"@page{size:A4;margin:15mm}\n"
	"@media print{table{font-size:8pt}td,th{padding:0 .3rem}"
	"body{font-size:10pt;padding:0;print-color-adjust:exact;"
	"-webkit-print-color-adjust:exact}}\n";

char *
escaped(const char *text)
{
	char *clean = printable(text ? text : "");
	StringInfoData result;

	initStringInfo(&result);
	for (const char *c = clean; *c; c++)
		if (strchr("<>&\"'", *c))
			appendStringInfo(&result, "&#%d;", *c);
		else
			appendStringInfoChar(&result, *c);
	pg_free(clean);
	return result.data;
}

char *
count_text(double count)
{
	if (isnan(count))
		return pg_strdup("-");
	count = rint(count);
	if (count < 1000 || isinf(count))
		return psprintf("%.0f", count);
	return psprintf("%s,%03.0f", count_text(floor(count / 1000)), fmod(count, 1000));
}

char *
percent_text(double part)
{
	if (isnan(part))
		return pg_strdup("-");
	return psprintf(part > 0 && part < 0.01 ? "%.2f%%" : "%.1f%%", 100 * part);
}

/* The policy forbids scripts and fetches, should a name ever get past escaped(). */
void
html_begin(StringInfo page, const char *title)
{
	appendStringInfo(page,
					 "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
					 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
					 "<meta http-equiv=\"Content-Security-Policy\""
					 " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
					 "<title>%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<h1>%s</h1>\n",
					 escaped(title), style, escaped(title));
}

void
html_end(StringInfo page)
{
	appendStringInfoString(page, "</body>\n</html>\n");
}

void
html_begin_section(StringInfo page, const char *title, const char *guide)
{
	appendStringInfo(page, "<section>\n<h2>%s</h2>\n", escaped(title));
	if (guide)
		appendStringInfo(page, "<p class=\"guide\">%s</p>\n", escaped(guide));
}

void
html_end_section(StringInfo page)
{
	appendStringInfoString(page, "</section>\n");
}

void
html_paragraph(StringInfo page, const char *text)
{
	appendStringInfo(page, "<p>%s</p>\n", escaped(text));
}

static void
append_cells(StringInfo page, const char *tag, int count, const char *const *cells)
{
	appendStringInfoString(page, "<tr>");
	for (int i = 0; i < count; i++)
		appendStringInfo(page, "<%s>%s</%s>", tag, escaped(cells[i]), tag);
	appendStringInfoString(page, "</tr>\n");
}

void
html_begin_table(StringInfo page, int count, const char *const *titles)
{
	appendStringInfoString(page, "<div class=\"wide\"><table>\n<thead>");
	append_cells(page, "th", count, titles);
	appendStringInfoString(page, "</thead>\n<tbody>\n");
}

void
html_row(StringInfo page, int count, const char *const *cells)
{
	append_cells(page, "td", count, cells);
}

void
html_end_table(StringInfo page)
{
	appendStringInfoString(page, "</tbody>\n</table></div>\n");
}
