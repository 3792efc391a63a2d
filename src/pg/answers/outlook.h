/*
 * outlook.h
 *	  What a forecast takes everyone to do, from nothing but what was known at its start.
 */
#ifndef FAIRSHARE_OUTLOOK_H
#define FAIRSHARE_OUTLOOK_H

#include "pg/usage.h"

/* A recent rate is the average of so many weeks or of the last one, whichever is lower. */
#define RECENT_WEEKS 4

typedef struct Outlook
{
	ImaginedRun *runs;
	int count;
	int capacity;
	int own_running; /* the jobs of the user who stops that still go on */
} Outlook;

/* Each association's recent rate, as the usage of the tree returned. */
extern Tree *outlook_recent_rates(Site *site, Seconds as_of);

/* The runs from as_of to "last", if "user" starts nothing new and all others go on. */
extern Outlook outlook_imagine(Site *site, const Tree *rates, const char *user, Seconds as_of,
							   Seconds last);

extern void outlook_add(Outlook *outlook, ImaginedRun run);

#endif
