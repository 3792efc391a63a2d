/*
 * chart.c
 *		Bars: block characters on a terminal that has them, else ASCII.
 */
#include "postgres_fe.h"

#include <math.h>
#include <unistd.h>

#include "lib/stringinfo.h"

#include "cli/chart.h"
#include "cli/terminal.h"

#define EIGHTHS 8

static bool
has_blocks(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = isatty(STDOUT_FILENO) && terminal_is_utf8();
	return answer;
}

char *
bar_text(double fraction, int width)
{
	static const char *const blocks[EIGHTHS] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
	int length = fraction > 0 ? (int) Max(rint(Min(fraction, 1) * width * EIGHTHS), 1) : 0;
	StringInfoData bar;

	initStringInfo(&bar);
	for (; length > 0; length -= EIGHTHS)
	{
		const char *ascii = length > EIGHTHS / 2 ? "#" : ".";

		appendStringInfoString(&bar, has_blocks() ? blocks[Min(length, EIGHTHS) - 1] : ascii);
	}
	return bar.data;
}

int
print_bar(double fraction, int width)
{
	char *bar = bar_text(fraction, width);
	int used = display_width(bar);

	printf("%s", bar);
	pfree(bar);
	return used;
}
