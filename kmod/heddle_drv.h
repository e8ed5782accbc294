/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef HEDDLE_DRV_H
#define HEDDLE_DRV_H

extern const struct drm_driver heddle_drm_driver;
extern struct pci_driver heddle_pci_driver;

/* For work that may drop the last reference to a card, and so cannot run on the card's own. */
extern struct workqueue_struct *heddle_cleanup_wq;

#endif
