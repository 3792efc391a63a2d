/*
 * chart.c
 *		Bars and sparklines: block characters on a terminal that has them, else ASCII.
 */
#include "postgres_fe.h"

#include <math.h>
#include <unistd.h>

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

int
print_bar(double fraction, int width)
{
	static const char *const blocks[EIGHTHS] = {"▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
	int length = fraction > 0 ? (int) Max(rint(Min(fraction, 1) * width * EIGHTHS), 1) : 0;
	int used = 0;

	for (; length > 0; length -= EIGHTHS, used++)
	{
		const char *ascii = length > EIGHTHS / 2 ? "#" : ".";

		fputs(has_blocks() ? blocks[Min(length, EIGHTHS) - 1] : ascii, stdout);
	}
	return used;
}

void
print_spark(double height)
{
	static const char *const blocks[EIGHTHS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
	static const char *const ascii[EIGHTHS] = {"_", ".", ":", "-", "=", "+", "*", "#"};

	if (isnan(height))
		putchar(' ');
	else
		fputs((has_blocks() ? blocks : ascii)[(int) rint(height * (EIGHTHS - 1))], stdout);
}
