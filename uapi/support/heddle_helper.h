/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * How a library starts a helper process, such as the compiler or the
 * translator, unseen by the application that it lives in. For user space, and
 * for one source file of each library.
 *
 * A helper finds a socket at HEDDLE_HELPER_SOCKET, and inherits no other
 * descriptor and no signal state. The socket is the only tie: each side learns
 * of the other's end by its closing.
 *
 * A child that has run exec() always sends SIGCHLD and is found by wait(). One
 * made by clone() with no exit signal does neither, so such a child starts the
 * helper and leaves it to init:
 *
 *   application --clone--> launcher --posix_spawn--> helper
 *
 * Where orphans would come back to the application, as they do to a
 * container's first process, the launcher stays to be the helper's parent.
 */
#ifndef HEDDLE_HELPER_H
#define HEDDLE_HELPER_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <search.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEDDLE_HELPER_SOCKET		3
#define HEDDLE_LAUNCHER_STACK_SIZE	(64 << 10)

struct heddle_launcher {
	char *const *arguments;
	char *const *environment;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	bool stays;
	/* A pipe, for the errno of posix_spawn(). */
	int report[2];
};

/* Our ends of the sockets, in a tsearch() tree. fork() waits for the lock. */
static void *heddle_helper_sockets;
static pthread_mutex_t heddle_helper_lock = PTHREAD_MUTEX_INITIALIZER;

static inline int heddle_helper_compare(const void *a, const void *b)
{
	return (int)((intptr_t)a - (intptr_t)b);
}

static inline void heddle_helper_close_key(void *key)
{
	close((int)(intptr_t)key);
}

static inline void heddle_helper_before_fork(void)
{
	pthread_mutex_lock(&heddle_helper_lock);
}

static inline void heddle_helper_after_fork(void)
{
	pthread_mutex_unlock(&heddle_helper_lock);
}

/* The helpers stay the parent's, and end with it. */
static inline void heddle_helper_in_child(void)
{
	tdestroy(heddle_helper_sockets, heddle_helper_close_key);
	heddle_helper_sockets = NULL;
	heddle_helper_after_fork();
}

__attribute__((constructor)) static void heddle_helper_watch_forks(void)
{
	pthread_atfork(heddle_helper_before_fork, heddle_helper_after_fork, heddle_helper_in_child);
}

/*
 * It shares the memory and the errno of the thread that made it, which waits
 * for the report. After that it makes only bare calls that cannot fail.
 */
static inline int heddle_launcher_run(void *argument)
{
	const struct heddle_launcher *launcher = argument;
	const uint64_t default_action[4] = {0};
	bool stays = launcher->stays;
	pid_t helper;
	int error;

	syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
	error = posix_spawn(&helper, launcher->arguments[0], &launcher->actions,
			    &launcher->attributes, launcher->arguments, launcher->environment);
	syscall(SYS_write, launcher->report[1], &error, sizeof(error));
	if (stays && !error) {
		syscall(SYS_close_range, 0, ~0U, 0);
		syscall(SYS_wait4, helper, NULL, 0, NULL);
	}
	return 0;
}

/* clone(), by the name that sanitizers do not take for a fork. */
int __clone(int (*run)(void *argument), void *stack, int flags, void *argument, ...);

/* Returns an errno. */
static inline int heddle_launcher_start(struct heddle_launcher *launcher)
{
	char *stack = malloc(HEDDLE_LAUNCHER_STACK_SIZE);
	int is_subreaper = 0, error;
	sigset_t all, previous;
	pid_t child;

	if (!stack || pipe2(launcher->report, O_CLOEXEC)) {
		error = errno;
		free(stack);
		return error;
	}
	prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
	launcher->stays = is_subreaper || getpid() == 1;

	/* None of the application's handlers may run in the launcher. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	child = __clone(heddle_launcher_run, stack + HEDDLE_LAUNCHER_STACK_SIZE,
			launcher->stays ? CLONE_VM : CLONE_VM | CLONE_VFORK, launcher);
	error = errno;
	close(launcher->report[1]);
	/* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the wait is short. */
	if (child > 0 && read(launcher->report[0], &error, sizeof(error)) != sizeof(error))
		error = ECHILD;
	close(launcher->report[0]);
	if (child > 0 && (error || !launcher->stays))
		waitpid(child, NULL, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	/* A launcher that stays keeps its stack. */
	if (error || !launcher->stays)
		free(stack);
	return error;
}

/* Returns an errno. */
static inline int heddle_helper_spawn(struct heddle_launcher *launcher, int socket, int output)
{
	posix_spawn_file_actions_t *actions = &launcher->actions;
	posix_spawnattr_t *attributes = &launcher->attributes;
	sigset_t none, all;
	int error = ENOMEM;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(attributes);
	posix_spawnattr_setsigmask(attributes, &none);
	posix_spawnattr_setsigdefault(attributes, &all);
	posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
					     POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(actions);
	if (!posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDWR, 0) &&
	    !posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO) &&
	    !posix_spawn_file_actions_adddup2(actions, output, STDERR_FILENO) &&
	    !posix_spawn_file_actions_adddup2(actions, socket, HEDDLE_HELPER_SOCKET) &&
	    !posix_spawn_file_actions_addclosefrom_np(actions, HEDDLE_HELPER_SOCKET + 1))
		error = heddle_launcher_start(launcher);
	posix_spawn_file_actions_destroy(actions);
	posix_spawnattr_destroy(attributes);
	return error;
}

/* Keeps clear of the numbers that a helper is given, which an application may have closed. */
static inline int heddle_helper_move_up(int fd)
{
	int moved;

	if (fd < 0 || fd > HEDDLE_HELPER_SOCKET)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, HEDDLE_HELPER_SOCKET + 1);
	close(fd);
	return moved;
}

/* As the output: the helper's standard input is /dev/null. */
#define HEDDLE_HELPER_SILENT STDIN_FILENO

/**
 * heddle_helper_start() - start a helper
 * @arguments: its arguments, the first of which is its path
 * @environment: all of its environment
 * @output: a descriptor for its output and errors, or HEDDLE_HELPER_SILENT
 *
 * Return: the socket, which a forked child does not inherit; or -1, with errno set.
 */
static inline int heddle_helper_start(char *const *arguments, char *const *environment, int output)
{
	struct heddle_launcher launcher = { .arguments = arguments, .environment = environment };
	int pair[2] = { -1, -1 }, error;

	pthread_mutex_lock(&heddle_helper_lock);
	socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair);
	pair[0] = heddle_helper_move_up(pair[0]);
	pair[1] = heddle_helper_move_up(pair[1]);
	if (pair[0] < 0 || pair[1] < 0)
		error = errno;
	else
		error = heddle_helper_spawn(&launcher, pair[1], output);
	close(pair[1]);
	if (error)
		close(pair[0]);
	else
		tsearch((void *)(intptr_t)pair[0], &heddle_helper_sockets, heddle_helper_compare);
	pthread_mutex_unlock(&heddle_helper_lock);
	errno = error;
	return error ? -1 : pair[0];
}

/* The same for a helper that someone else starts, for whoever connects to @address. */
static inline int heddle_helper_connect(const struct sockaddr_un *address)
{
	int fd;

	pthread_mutex_lock(&heddle_helper_lock);
	fd = heddle_helper_move_up(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
	if (fd >= 0 &&
	    TEMP_FAILURE_RETRY(connect(fd, (const struct sockaddr *)address, sizeof(*address)))) {
		close(fd);
		fd = -1;
	}
	if (fd >= 0)
		tsearch((void *)(intptr_t)fd, &heddle_helper_sockets, heddle_helper_compare);
	pthread_mutex_unlock(&heddle_helper_lock);
	return fd;
}

/* Closes a helper's socket, which ends it. */
static inline void heddle_helper_stop(int socket)
{
	pthread_mutex_lock(&heddle_helper_lock);
	tdelete((void *)(intptr_t)socket, &heddle_helper_sockets, heddle_helper_compare);
	close(socket);
	pthread_mutex_unlock(&heddle_helper_lock);
}

#endif
