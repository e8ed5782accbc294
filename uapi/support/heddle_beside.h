/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Heddle's parts find one another by relative paths, so that the installed
 * tree can move. For user space.
 */
#ifndef HEDDLE_BESIDE_H
#define HEDDLE_BESIDE_H

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The folder of the program or library that includes this header. */
static char heddle_own_folder[PATH_MAX];

/*
 * At load time, and before other constructors: a library may have been loaded
 * by a relative name, and the current directory may change.
 */
__attribute__((constructor(101))) static void heddle_find_own_folder(void)
{
	struct link_map *map = NULL;
	Dl_info unused;

	dladdr1(heddle_own_folder, &unused, (void **)&map, RTLD_DL_LINKMAP);
	if (realpath(map && *map->l_name ? map->l_name : "/proc/self/exe", heddle_own_folder))
		*strrchr(heddle_own_folder, '/') = '\0';
}

/* Writes the path of @name in that folder, and returns it. */
static inline char *heddle_beside(char path[PATH_MAX], const char *name)
{
	if (snprintf(path, PATH_MAX, "%s/%s", heddle_own_folder, name) >= PATH_MAX)
		path[0] = '\0';
	return path;
}

/* The same for the runtime, which is in lib/ as libOpenCL.so.1 and in lib/heddle/ as the ICD. */
static inline char *heddle_beside_runtime(char path[PATH_MAX], const char *name)
{
	if (access(heddle_beside(path, name), F_OK) != 0 &&
	    snprintf(path, PATH_MAX, "%s/heddle/%s", heddle_own_folder, name) >= PATH_MAX)
		path[0] = '\0';
	return path;
}

#endif
