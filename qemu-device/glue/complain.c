/*
 * Heddle GPU: telling a driver's author what the driver did wrong
 *
 * Each complaint is one line on standard error. The guest decides how many
 * there are, so they are rationed. That is done by kind, so that a mistake in
 * a loop does not hide the one after it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "qemu/timer.h"
#include "heddle.h"

#define PERIOD_MS 5000
#define LINES_PER_KIND 3

/* Sentences are of one kind if they differ only in their numbers. */
static uint32_t kind_of(const char *sentence)
{
    uint32_t hash = 0;
    bool in_number = false;

    for (const char *c = sentence; *c; c++) {
        in_number = g_ascii_isdigit(*c) || (in_number && g_ascii_isalpha(*c));
        if (!in_number) {
            hash = hash * 31 + *c;
        }
    }
    return hash;
}

/* Takes one of the lines that a kind has left, and says how many that was. */
static unsigned take_line(HeddleComplaints *log, uint32_t kind)
{
    int64_t now = qemu_clock_get_ms(QEMU_CLOCK_REALTIME);
    unsigned i = 0;

    QEMU_LOCK_GUARD(&log->lock);
    if (now >= log->period_end) {
        log->period_end = now + PERIOD_MS;
        log->kind_count = 0;
    }
    while (i < log->kind_count && log->kinds[i] != kind) {
        i++;
    }
    if (i == HEDDLE_COMPLAINT_KINDS) {
        return 0;
    }
    if (i == log->kind_count) {
        log->kinds[log->kind_count++] = kind;
        log->lines_left[i] = LINES_PER_KIND;
    }
    return log->lines_left[i] ? log->lines_left[i]-- : 0;
}

void heddle_complain(HeddleState *s, const char *format, ...)
{
    PCIDevice *pdev = &s->parent_obj;
    char sentence[HEDDLE_MAX_COMPLAINT];
    unsigned lines;
    va_list values;

    va_start(values, format);
    vsnprintf(sentence, sizeof(sentence), format, values);
    va_end(values);

    lines = take_line(&s->complaints, kind_of(sentence));
    if (lines) {
        /* Not error_report(): `heddle run` knows the line by its start. */
        fprintf(stderr, "heddle card 0000:%02x:%02x.%x: %s%s\n",
                pci_dev_bus_num(pdev), PCI_SLOT(pdev->devfn),
                PCI_FUNC(pdev->devfn), sentence,
                lines > 1 ? "" : " (more like this are left out for a while)");
    }
}
