/*
 * svg.c
 *		The report's charts, as inline SVG.
 *
 * Widths are percentages and there is no viewBox, so a chart narrows with the page while its text
 * keeps its size. Names are HTML beside the drawing, where they can wrap.
 */
#include "postgres_fe.h"

#include <math.h>

#include "cli/report/html.h"
#include "cli/report/svg.h"

#define BAR_HEIGHT 13
#define PLOT_HEIGHT 180
#define GRID_LINES 4

/* Okabe and Ito's palette, with light and dark ones in turn so that it prints in grey too. */
static const char *const colours[MOST_SERIES] = {"#0072b2", "#e69f00", "#009e73", "#f0e442",
												 "#d55e00", "#56b4e9", "#555555"};
static const char *const pair_colours[2] = {"#b0b0b0", "#0072b2"};

static void
append_legend(StringInfo page, int count, const char *const *names, const char *const *fills,
			  const char *remark)
{
	appendStringInfoString(page, "<p class=\"legend\">");
	for (int i = 0; i < count; i++)
		appendStringInfo(
			page,
			"<span><svg width=\"11\" height=\"11\" aria-hidden=\"true\"><rect width=\"11\""
			" height=\"11\" fill=\"%s\"/></svg> %s</span>",
			fills[i], escaped(names[i]));
	appendStringInfo(page, "<span>%s</span></p>\n", remark);
}

/* The label follows the bar, and its line of noise if it has one. */
static void
append_bar(StringInfo page, const PairChart *chart, const BarPair *pair, int series, double scale)
{
	double value = isnan(pair->values[series]) ? 0 : pair->values[series];
	double noise = series == 1 && pair->noise > 0 ? pair->noise : 0;
	int top = 3 + series * (BAR_HEIGHT + 1);

	appendStringInfo(page, "<rect y=\"%d\" height=\"%d\" width=\"%.2f%%\" fill=\"%s\"/>", top,
					 BAR_HEIGHT, value * scale, pair_colours[series]);
	if (noise > 0)
		appendStringInfo(page,
						 "<line x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\" stroke=\"#000\""
						 " stroke-width=\"3\"/>",
						 fmax(value - noise, 0) * scale, (value + noise) * scale,
						 top + BAR_HEIGHT / 2, top + BAR_HEIGHT / 2);
	appendStringInfo(page, "<text x=\"%.2f%%\" dx=\"4\" y=\"%d\">%s</text>",
					 (value + noise) * scale, top + BAR_HEIGHT - 2,
					 chart->value_text(pair->values[series]));
}

void
svg_bar_pairs(StringInfo page, const PairChart *chart)
{
	double longest = 0;
	bool has_noise = false;

	for (const BarPair *pair = chart->pairs; pair < chart->pairs + chart->count; pair++)
	{
		longest = fmax(longest, fmax(pair->values[0], pair->values[1] + fmax(pair->noise, 0)));
		has_noise |= pair->noise > 0;
	}
	append_legend(page, 2, chart->series, pair_colours,
				  has_noise ? "<b>&#9473;</b> the range of the noise" : "");

	for (const BarPair *pair = chart->pairs; pair < chart->pairs + chart->count; pair++)
	{
		appendStringInfo(page,
						 "<div class=\"bars\"><div>%s</div><div><svg width=\"100%%\" height=\"%d\""
						 " role=\"img\" aria-label=\"%s %s, %s %s\">",
						 escaped(pair->name), 2 * BAR_HEIGHT + 8, escaped(chart->series[0]),
						 chart->value_text(pair->values[0]), escaped(chart->series[1]),
						 chart->value_text(pair->values[1]));
		for (int series = 0; series < 2; series++)
			append_bar(page, chart, pair, series, longest > 0 ? 100 / longest : 0);
		appendStringInfoString(page, "</svg></div></div>\n");
	}
}

/* The least of 1, 2, 5, 10, 20 and so on that is not below "least". */
static double
round_step(double least)
{
	double power = pow(10, floor(log10(fmax(least, 1))));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* All labels of an axis have the unit that suits its top. */
static char *
axis_text(double value, double top)
{
	if (value == 0 || top < 1e5)
		return count_text(value);
	return top >= 1e6 ? psprintf("%g M", value / 1e6) : psprintf("%g k", value / 1e3);
}

/* Returns the value at the top of the plot. */
static double
append_grid(StringInfo page, const ColumnChart *chart)
{
	double highest = 0;
	double step;
	int lines;

	for (int column = 0; column < chart->count; column++)
	{
		double sum = 0;

		for (int series = 0; series < chart->series_count; series++)
			sum += chart->values[column][series];
		highest = fmax(highest, sum);
	}
	step = round_step(highest / GRID_LINES);
	lines = (int) fmax(ceil(highest / step), 1);
	for (int line = 0; line <= lines; line++)
	{
		int y = PLOT_HEIGHT - PLOT_HEIGHT * line / lines;

		appendStringInfo(page,
						 "<line x2=\"100%%\" y1=\"%d\" y2=\"%d\" stroke=\"#ddd\"/>"
						 "<text x=\"-6\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
						 y, y, y + 4, axis_text(line * step, lines * step));
	}
	return lines * step;
}

void
svg_columns(StringInfo page, const ColumnChart *chart)
{
	double width = 100.0 / chart->count;
	double scale;

	append_legend(page, chart->series_count, chart->series, colours, "");
	appendStringInfo(page,
					 "<div class=\"columns\"><svg width=\"100%%\" height=\"%d\" role=\"img\""
					 " aria-label=\"%s\">\n<text y=\"-8\">%s</text>\n",
					 PLOT_HEIGHT + 24, escaped(chart->unit), escaped(chart->unit));
	scale = PLOT_HEIGHT / append_grid(page, chart);

	for (int column = 0; column < chart->count; column++)
	{
		double top = PLOT_HEIGHT;

		for (int series = 0; series < chart->series_count; series++)
		{
			double value = chart->values[column][series];

			top -= value * scale;
			if (value > 0)
				appendStringInfo(page,
								 "<rect x=\"%.2f%%\" width=\"%.2f%%\" y=\"%.1f\" height=\"%.1f\""
								 " fill=\"%s\"><title>%s, %s: %s</title></rect>\n",
								 (column + 0.1) * width, 0.8 * width, top, value * scale,
								 colours[series], escaped(chart->labels[column]),
								 escaped(chart->series[series]), count_text(value));
		}
	}

	/* Three labels fit the narrowest page. */
	appendStringInfo(page, "<text y=\"%d\">%s</text>", PLOT_HEIGHT + 18, escaped(chart->labels[0]));
	if (chart->count > 4)
		appendStringInfo(page, "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"middle\">%s</text>",
						 (floor(chart->count / 2.0) + 0.5) * width, PLOT_HEIGHT + 18,
						 escaped(chart->labels[chart->count / 2]));
	if (chart->count > 1)
		appendStringInfo(page, "<text x=\"100%%\" y=\"%d\" text-anchor=\"end\">%s</text>",
						 PLOT_HEIGHT + 18, escaped(chart->labels[chart->count - 1]));
	appendStringInfoString(page, "\n</svg></div>\n");
}
