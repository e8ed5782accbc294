/* SPDX-License-Identifier: MIT */
/* The handlers of FUSE's operations. request.c lists what is checked before each. */
#ifndef HEDDLE_FILES_OPERATIONS_H
#define HEDDLE_FILES_OPERATIONS_H

#include "qemu-device/guest/files/request.h"

typedef int handler(struct request *request);

/* names.c */
handler do_lookup, do_forget, do_readlink, do_symlink, do_mknod, do_mkdir, do_link, do_create,
    do_tmpfile, do_remove, do_rename;

/* attributes.c */
handler do_getattr, do_setattr, do_statfs, do_getxattr, do_listxattr, do_setxattr, do_removexattr;
/* Describes a node, which the guest then knows of. */
void attributes_describe_entry(struct node *node, const struct statx *status,
                               struct fuse_entry_out *entry);
/* The guest has one file system where the host has many, so their numbers must not clash. */
uint64_t attributes_inode_number(uint64_t device, uint64_t inode);

/* handles.c */
handler do_open, do_opendir, do_flush, do_release;

/* contents.c */
handler do_read, do_write, do_readdir, do_fallocate, do_lseek, do_copy_file_range, do_fsync,
    do_syncfs;

/* locks.c */
handler do_getlk, do_setlk;

#endif
