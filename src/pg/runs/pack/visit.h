/*
 * visit.h
 *	  All runs of a site, for work that is no charging: loaded ones at the speed of the packed copy.
 */
#ifndef FAIRSHARE_VISIT_H
#define FAIRSHARE_VISIT_H

#include "pg/runs/pack/pack.h"

/* Each run that has started goes to one of the last two. All get the same argument. */
typedef struct RunVisitor
{
	/* What it allocates lasts as long as the runs that refer to this dictionary. */
	void (*dictionary)(const Dictionary *dictionary, void *arg);
	void (*packed)(const PackedRun *runs, int count, void *arg);
	RunCallback row;
} RunVisitor;

extern void visit_runs(const Site *site, const RunVisitor *visitor, void *arg);

#endif
