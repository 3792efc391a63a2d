/*
 * main.c
 *	  The fairshare command.
 */
#include "postgres_fe.h"

int
main(void)
{
	puts("fairshare " FAIRSHARE_VERSION);
	return 0;
}
