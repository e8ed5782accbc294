/* SPDX-License-Identifier: MIT */
/*
 * Shared virtual memory. Each allocation is a buffer that the application knows only by its
 * address, so commands treat it as they do any other.
 */
#ifndef HEDDLE_RUNTIME_SVM_H
#define HEDDLE_RUNTIME_SVM_H

#include "libruntime/memory/place.h"

/* Where a pointer lies in an allocation, or just past one. If so, the caller holds that. */
bool svm_find(cl_context context, const void *pointer, struct place *place);

#endif
