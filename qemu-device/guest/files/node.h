/* SPDX-License-Identifier: MIT */
/* The host's inodes that the guest knows of. */
#ifndef HEDDLE_FILES_NODE_H
#define HEDDLE_FILES_NODE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

struct node_key {
    uint64_t mount, device, inode;
    /* Linux allows a folder only one name, so what a graft shows has nodes of its own. */
    uint64_t is_grafted;
};

/* If this is the same, a file has not changed, as far as its times can tell. */
struct version {
    struct statx_timestamp changed, modified;
    uint64_t size;
};

struct node {
    uint64_t id; /* FUSE's; never used again */
    struct node_key key;
    struct statx_timestamp born; /* tells it from a later inode of the same number */
    mode_t type;
    bool is_sealed; /* when it was last found: see heddle_seal.h */

    uint64_t lookups; /* that the guest has yet to forget */
    unsigned holds;   /* by its children, its handles and the request at hand */
    unsigned anchors; /* holds that also keep `fd` open */
    int fd;           /* an O_PATH descriptor, or -1 if it had to make room */
    GList in_use;     /* its place among those with a descriptor, by last use */
    GSList *open_fds; /* of its handles */

    /* Where it was last seen. The parent is NULL for the root, and for one that is lost. */
    struct node *parent;
    char *name;

    /* view.c: a bit for each grant that names this node, or a path through it. */
    uint32_t writable, read_only, on_the_way, pinned;
    bool is_hidden;

    /* caching.c */
    struct version promised, cached;
    int64_t promised_until;
    bool cache_is_suspect, was_locked;
    /* When the guest last got a page of it, and when it was last made to drop them all. */
    int64_t pages_given, pages_dropped;

    /* locks.c */
    GSList *lockers;
    int wal_fd; /* wal.c's; 0 if there is none */
};

/* Returns the root, which is held for good; or NULL, with errno set. */
struct node *nodes_init(void);
/* NULL unless the guest may use that id. */
struct node *node_by_id(uint64_t id);
void nodes_for_each(GHFunc visit, void *context);

/*
 * These return a node that is held, and its status; or NULL, with errno set. A node that is new
 * gets `parent` and `name`. The second takes over an O_PATH descriptor.
 */
struct node *node_find(struct node *parent, const char *name, struct statx *status);
struct node *node_adopt(struct node *parent, const char *name, int fd, bool is_grafted,
                        struct statx *status);
void node_move(struct node *node, struct node *parent, const char *name);

void node_hold(struct node *node);
void node_release(struct node *node);
void node_forget(struct node *node, uint64_t lookups);

/* Its O_PATH descriptor, good until the next request; or -1, with errno set. */
int node_fd(struct node *node);
/* These return 0 or a descriptor, or else a negative errno. */
int node_status(struct node *node, struct statx *status);
int node_open(struct node *node, int flags);

/* A path that leads to a descriptor's own inode, even if that is a symbolic link. */
struct fd_path {
    char text[12];
};

struct fd_path fd_path(int fd);

/* Counts a descriptor that is no node's. False if the limit leaves no room for it. */
bool descriptor_reserve(void);
void descriptor_close(int fd);
/* Closes nodes' descriptors until a request has room for its own. */
void descriptors_trim(void);

#endif
