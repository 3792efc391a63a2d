/*
 * slurm.c
 *		Runs a command with a time-out. Its output waits in a temporary file,
 *		since only its exit status tells whether that output is complete.
 */
#include "postgres_fe.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/moment.h"
#include "cli/slurm.h"

#define MAX_ERROR_BYTES 2000
#define STATUS_NOT_FOUND 127
#define STATUS_TIMED_OUT (-1)

extern char **environ;

static volatile sig_atomic_t timed_out;
static volatile pid_t running_child;

void
append_words(const char **argv, const char *const *words)
{
	while (*argv)
		argv++;
	while (*words)
		*argv++ = *words++;
}

char *
slurm_time(time_t moment)
{
	char *text = format_moment(moment);

	text[strlen(text) - 1] = '\0';
	return text;
}

static void
kill_on_alarm(int signal_number)
{
	timed_out = true;
	kill(running_child, SIGKILL);
}

/* These hold a user's own filters and formats, which would hide jobs from us. */
static bool
changes_output(const char *variable)
{
	static const char *const prefixes[] = {
		"SACCT_",  "SACCTMGR_",		  "SCONTROL_",	 "SPRIO_",		"SQUEUE_",
		"SSHARE_", "SLURM_CLUSTERS=", "SLURM_JSON=", "SLURM_YAML=",
	};

	for (size_t i = 0; i < lengthof(prefixes); i++)
		if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
			return strchr(variable, '=') != NULL;
	return false;
}

static void
set_environment(const SlurmCall *call)
{
	for (int i = 0; environ[i];)
	{
		if (changes_output(environ[i]))
			unsetenv(pnstrdup(environ[i], strcspn(environ[i], "=")));
		else
			i++;
	}
	setenv("SLURM_TIME_FORMAT", "%s", true);
	setenv("SLURM_BITSTR_LEN", "0", true);
	setenv("LC_ALL", "C", true);
	if (call->in_utc)
		setenv("TZ", "UTC", true);
}

static _Noreturn void
become_command(const SlurmCall *call, FILE *output, FILE *errors)
{
	const char *argv[MAX_WORDS] = {call->argv[0]};

	if (call->cluster)
		append_words(argv, WORDS("-M", call->cluster));
	append_words(argv, call->argv + 1);

	set_environment(call);
	if (dup2(open(DEVNULL, O_RDONLY, 0), STDIN_FILENO) >= 0 &&
		dup2(fileno(output), STDOUT_FILENO) >= 0 && dup2(fileno(errors), STDERR_FILENO) >= 0)
	{
		/* The alarm survives exec, and ends the command even if we are killed first. */
		alarm(call->timeout + 1);
		execvp(argv[0], unconstify(char **, (const char **) argv));
	}
	fprintf(stderr, "could not run %s: %m\n", argv[0]);
	_exit(STATUS_NOT_FOUND);
}

/* Returns a status of waitpid(), or STATUS_TIMED_OUT. */
static int
run_and_wait(const SlurmCall *call, FILE *output, FILE *errors)
{
	int status;

	(void) fflush(NULL);
	running_child = fork();
	if (running_child < 0)
		fail("could not start %s: %m", call->name);
	if (running_child == 0)
		become_command(call, output, errors);

	timed_out = false;
	(void) signal(SIGALRM, kill_on_alarm);
	alarm(call->timeout);
	while (waitpid(running_child, &status, 0) < 0)
		if (errno != EINTR)
			fail("could not wait for %s: %m", call->name);
	alarm(0);
	return timed_out ? STATUS_TIMED_OUT : status;
}

static FILE *
temporary_file(void)
{
	const char *directory = getenv("TMPDIR");
	char *path = psprintf("%s/fairshare.XXXXXX", directory && *directory ? directory : "/tmp");
	int descriptor = mkstemp(path);
	FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");

	if (file == NULL)
		fail("could not create temporary file \"%s\": %m", path);
	unlink(path);
	pg_free(path);
	return file;
}

static void
report_failure(const SlurmCall *call, int status, const char *complaint)
{
	if (status == STATUS_TIMED_OUT)
		report_error("%s did not finish in %d s", call->name, call->timeout);
	else if (WIFSIGNALED(status))
		report_error("%s was ended by signal %d", call->name, WTERMSIG(status));
	else if (status != 0)
		report_error("%s failed with exit status %d", call->name, WEXITSTATUS(status));
	else
		report_error("%s reported an error", call->name);
	report_detail("%s", complaint);

	if (status == STATUS_TIMED_OUT)
		report_hint("--timeout allows more.");
	else if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_FOUND)
		report_hint("Run this where Slurm's commands work, and have them in PATH.");
}

Source *
run_slurm(const SlurmCall *call)
{
	FILE *output = temporary_file();
	FILE *errors = temporary_file();
	int status = run_and_wait(call, output, errors);
	char complaint[MAX_ERROR_BYTES + 1];

	rewind(output);
	rewind(errors);
	complaint[fread(complaint, 1, MAX_ERROR_BYTES, errors)] = '\0';
	(void) fclose(errors);

	/* Some releases print a header and exit with 0 after losing slurmdbd. */
	if (status == 0 && !strstr(complaint, "error: slurmdbd") &&
		!strstr(complaint, "Problem talking"))
	{
		if (!call->is_optional)
			report_warning("%s", complaint);
		return source_open(call->name, output, NULL);
	}
	if (!call->is_optional)
		report_failure(call, status, complaint);
	(void) fclose(output);
	return NULL;
}
