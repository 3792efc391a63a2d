/*
 * access.h
 *	  Who may see what. Every function that reads as the owner asks here first.
 */
#ifndef FAIRSHARE_ACCESS_H
#define FAIRSHARE_ACCESS_H

/*
 * Raises an error unless the current role may read. Returns NULL if it may see everything, else
 * the name of the one Slurm user whose rows it may see.
 */
extern const char *access_viewer(void);

/* Raises an error unless the current role may see everything; "what" names what it asked for. */
extern void access_require_read(const char *what);

#endif
