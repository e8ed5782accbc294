/* SPDX-License-Identifier: MIT */
/*
 * The client's files. The helper opens none of them, and asks the client instead. All that it
 * learns is noted in the job's dependencies, which the program cache checks again.
 */
#ifndef HEDDLE_HELPER_FILES_H
#define HEDDLE_HELPER_FILES_H

#include "compiler/helper/job.h"

/* Before each build: says which job the functions below work for, and its client's directory. */
void files_begin(struct job *job, const char *directory);
const char *files_directory(void);

/* These return an errno. The contents lie in `storage`, which the caller frees. */
int files_stat(const char *path, struct file_facts *facts);
int files_read(const char *path, struct file_facts *facts, struct buffer *storage,
               struct compiler_blob *contents);

#endif
