/*
 * subject.h
 *		Which user a command is about.
 */
#ifndef FAIRSHARE_CLI_SUBJECT_H
#define FAIRSHARE_CLI_SUBJECT_H

/* The role's name if it has only "own" access, else NULL. */
extern const char *restricted_role(void);

/* The user who was named, or for NULL the caller. An error about the caller then says so. */
extern const char *subject_user(const char *named);

#endif
