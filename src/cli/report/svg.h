/*
 * svg.h
 *		The report's charts, as inline SVG.
 */
#ifndef FAIRSHARE_CLI_SVG_H
#define FAIRSHARE_CLI_SVG_H

#include "lib/stringinfo.h"

/* Each has a colour that the colour-blind can tell from the others. */
#define MOST_SERIES 7

/* One name with two bars: a grey one to compare with, and a blue one. */
typedef struct BarPair
{
	const char *name;
	double values[2]; /* NaN has no bar */
	double noise;	  /* drawn to both sides of the second value, unless it is 0 */
} BarPair;

typedef struct PairChart
{
	const char *series[2];
	char *(*value_text)(double value); /* with its unit */
	int count;
	BarPair *pairs;
} PairChart;

extern void svg_bar_pairs(StringInfo page, const PairChart *chart);

/* Columns side by side, each a stack of the series. */
typedef struct ColumnChart
{
	const char *unit;
	int series_count;
	const char *series[MOST_SERIES];
	int count;
	const char **labels;		   /* of each column */
	double (*values)[MOST_SERIES]; /* of each column */
} ColumnChart;

extern void svg_columns(StringInfo page, const ColumnChart *chart);

#endif
