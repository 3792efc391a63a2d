/*
 * viewer.h
 *	  A role with "own" access, and whose associations and jobs it may see.
 */
#ifndef FAIRSHARE_VIEWER_H
#define FAIRSHARE_VIEWER_H

typedef struct CoordinatedAccount
{
	const char *cluster;
	const char *account;
} CoordinatedAccount;

/* Everywhere, a NULL Viewer stands for a role that sees everything. */
typedef struct Viewer
{
	const char *user;			  /* the Slurm user that has the role's name */
	int account_count;			  /* 0 unless that user is a coordinator */
	CoordinatedAccount *accounts; /* with all accounts below them; sorted */
} Viewer;

/* Raises an error unless the current role may read. */
extern const Viewer *viewer_of_current_role(void);

/*
 * Whether it may see a job or association with these names: its own, or any in an account that it
 * coordinates. Either name may be NULL. The accounts above those are visible too; that takes a
 * tree.
 */
extern bool viewer_sees(const Viewer *viewer, const char *cluster, const char *account,
						const char *user);

/* The same test, as a condition on the SQL columns "account" and "user_name". */
extern const char *viewer_condition(const Viewer *viewer, const char *cluster);

#endif
