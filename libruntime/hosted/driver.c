// SPDX-License-Identifier: MIT
/* Files, and the table that the runtime calls. */
#include "libruntime/hosted/hosted.h"

#include <stdlib.h>

static int open_file(unsigned index, struct driver_file **file)
{
    struct card *card = hosted_card(index);

    if (!card)
        return -ENODEV;
    *file = calloc(1, sizeof(**file));
    if (!*file)
        return -ENOMEM;
    (*file)->card = card;
    return 0;
}

static void close_file(struct driver_file *file)
{
    pthread_mutex_lock(&file->card->lock);
    jobs_close(file);
    space_close(file);
    handles_destroy(&file->buffers, buffer_put);
    pthread_mutex_unlock(&file->card->lock);
    free(file);
}

static int get_info(struct driver_file *file, struct drm_heddle_get_info *info)
{
    struct card *card = file->card;

    pthread_mutex_lock(&card->lock);
    *info = card->info;
    info->vram_free = card->vram.free_pages * HEDDLE_PAGE_SIZE;
    pthread_mutex_unlock(&card->lock);
    return 0;
}

static int get_time(struct driver_file *file, struct drm_heddle_get_time *time)
{
    struct card *card = file->card;

    pthread_mutex_lock(&card->lock);
    int error = card_start(card);
    if (!error) {
        time->device_ns = card->hw.ops->read(&card->hw, HEDDLE_REG_TIME);
        time->host_ns = monotonic_ns();
    }
    pthread_mutex_unlock(&card->lock);
    return error;
}

static int get_preset(struct driver_file *file, union heddle_preset_words *preset)
{
    *preset = file->card->preset;
    return 0;
}

__attribute__((visibility("default"))) const struct driver heddle_hosted_driver = {
    .count_cards = hosted_count_cards,
    .open = open_file,
    .close = close_file,
    .get_info = get_info,
    .get_time = get_time,
    .get_preset = get_preset,
    .bo_create = hosted_bo_create,
    .bo_userptr = hosted_bo_userptr,
    .bo_import = hosted_bo_import,
    .bo_close = hosted_bo_close,
    .bo_map = hosted_bo_map,
    .bo_unmap = hosted_bo_unmap,
    .pins_mapped_buffers = true,
    .bo_map_managed = hosted_bo_map_managed,
    .bind = hosted_bind,
    .queue_create = hosted_queue_create,
    .queue_destroy = hosted_queue_destroy,
    .exec = hosted_exec,
    .event_wait = hosted_event_wait,
};
