/* SPDX-License-Identifier: MIT */
/* The bytes behind a memory object and all that is made from it, on every card of a context. */
#ifndef HEDDLE_RUNTIME_STORAGE_H
#define HEDDLE_RUNTIME_STORAGE_H

#include "libruntime/objects/context.h"

#include <sys/types.h>

/* What a command does to a range. Writing alone means that it replaces every byte. */
enum access {
    USE_READ = 1,
    USE_WRITE = 2,
    USE_READ_WRITE = USE_READ | USE_WRITE,
};

struct storage;

/* The flags and the pointer are those of clCreateBuffer. Returns NULL if there is no room. */
struct storage *storage_create(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr);
/*
 * Shared virtual memory, which every card has at the address of some pages that it takes from the
 * process. If it is fine-grained the bytes lie in those pages, and otherwise in VRAM.
 */
struct storage *storage_create_shared(cl_context context, size_t size, bool is_fine_grained);
/* Those pages, or NULL. */
char *storage_shared_pages(const struct storage *storage);
void storage_destroy(struct storage *storage);

/* A command that may write it has been made. */
void storage_note_write(struct storage *storage);
/* Whether it still holds just what it was made with. */
bool storage_is_pristine(const struct storage *storage);
void storage_mark_pristine(struct storage *storage);

/* Where the bytes lie if they are in host memory, which all cards share; otherwise NULL. */
char *storage_in_host(const struct storage *storage);
/* A card's copy, which is allocated at first use. NULL if there is no room for it. */
const struct block *storage_block(struct storage *storage, struct port *port);
/* Where the CPU reaches a card's copy, or NULL. */
char *storage_map(struct storage *storage, struct port *port);

/* Whether storage_acquire() might have to copy. Never waits. */
bool storage_is_stale(struct storage *storage, const struct port *port, size_t offset, size_t size);
/*
 * Brings a range of a card's copy up to date. Writing makes the other cards' copies stale. Returns
 * how many bytes it copied, or -1.
 */
ssize_t storage_acquire(struct storage *storage, struct port *port, size_t offset, size_t size,
                        enum access access);

#endif
