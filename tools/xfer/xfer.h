/* SPDX-License-Identifier: MIT */
#ifndef HEDDLE_XFER_H
#define HEDDLE_XFER_H

int xfer_main(int argc, char **argv);

#endif
