/* SPDX-License-Identifier: MIT */
/* Preset files, and --link. Both become text to append to the card's options. */
#ifndef HEDDLE_TOOL_PRESET_FILE_H
#define HEDDLE_TOOL_PRESET_FILE_H

struct preset_file {
    char *options;
    /* It is a property of the device, not an option. Zero if the file leaves it out. */
    unsigned compute_units;
};

/* Takes a built-in name or a path. Returns NULL, or a complaint that the caller owns. */
char *preset_file_load(struct preset_file *preset, const char *name);

/* NULL if the text is no link. */
char *preset_link_options(const char *link);

#endif
