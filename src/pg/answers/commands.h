/*
 * commands.h
 *	  The steps that bring a what-if into force in Slurm, and those that undo it.
 */
#ifndef FAIRSHARE_COMMANDS_H
#define FAIRSHARE_COMMANDS_H

#include "pg/site/site.h"
#include "policy/policy_keys.h"

typedef struct Step
{
	const char *kind;
	const char *command;
	const char *undo; /* NULL if there is none */
} Step;

typedef struct Steps
{
	Site *site;	  /* with the what-if */
	Seconds time; /* at which it is compared with the stored policy */

	/* Of Step, in the order in which they are listed. */
	List *notes;
	List *accounting;
	List *configuration;
	List *afterwards;

	bool needs_restart;		 /* in a release whose "scontrol reconfigure" is none */
	const char *unspellable; /* a name or value in the step that is being written */
} Steps;

/* commands_text.c */

/* Adds a step to one of the lists, or a note in its place if Slurm's syntax could not hold it. */
extern void add_step(Steps *steps, List **list, const char *kind, const char *command,
					 const char *undo);
extern void add_note(Steps *steps, const char *text);

/* " Key=value", quoted for the shell or for slurm.conf. A name must not be read as a list. */
extern char *shell_word(Steps *steps, const char *key, const char *value);
extern char *shell_name(Steps *steps, const char *key, const char *name);
extern char *conf_word(Steps *steps, const char *key, const char *value);

/* A value as Slurm takes it. For NULL or "" it is the default; NULL if that cannot be written. */
extern const char *spell_value(const PolicyKey *key, const char *text);

/* Whether two values so spelled mean the same. */
extern bool same_value(const PolicyKey *key, const char *a, const char *b);

/* The word for "sacctmgr ... set" that leads from one such value to the other. */
extern char *sacctmgr_change(Steps *steps, const PolicyKey *key, const char *from, const char *to);

/* commands_tree.c and commands_nodes.c */
extern void add_tree_steps(Steps *steps);
extern void add_node_steps(Steps *steps);

/* The what-if's changes of one subject that are in force at steps->time. */
extern List *changes_in_force(const Steps *steps, Subject subject);

/* Their keys, each once. */
extern List *changed_keys(List *changes);

#endif
