/*
 * change.h
 *	  A change of one user's rank between two times, split by cause.
 */
#ifndef FAIRSHARE_CHANGE_H
#define FAIRSHARE_CHANGE_H

#include "pg/site/site.h"

/* In the order in which they are applied. The first three are the jobs of three groups. */
typedef enum Cause
{
	CAUSE_YOUR_JOBS,
	CAUSE_SAME_ACCOUNT,
	CAUSE_OTHERS,
	CAUSE_RESET,
	CAUSE_POLICY,
	CAUSE_TREE,
	CAUSE_COUNT
} Cause;

#define JOB_CAUSES (CAUSE_OTHERS + 1)

/* The user's association at one of the two times. */
typedef struct ChangeEnd
{
	Seconds time;
	TreeNode node;
	TreeNode account;
	int user_count;
} ChangeEnd;

typedef struct RankChange
{
	Site *site;
	ChangeEnd before;
	ChangeEnd after;
	int places[CAUSE_COUNT]; /* positive for a gain */

	List *policy_changes; /* the Changes that began or ended in between */
	bool has_periodic_reset;
	bool has_balances;
	bool is_reset_singly; /* one of the balances is the user's, or their account's */
	bool has_new_life;	  /* the association handed its usage over */
} RankChange;

/* Whose jobs are charged to a slot. The site's tree must be that of the earlier time. */
extern Cause change_cause_of(const RankChange *change, int slot);

/* change_text.c: a few sentences for each cause. */
extern char **describe_causes(const RankChange *change);

#endif
