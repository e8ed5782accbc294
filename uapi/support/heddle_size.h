/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Sizes as people write them, in options, presets and the environment: a
 * number, and perhaps K, M, G or T for a power of 1024. B or iB may follow, and
 * a space may come between. Case does not matter. With a unit, the number may
 * have a fraction, as in 1.5G; the size is then rounded down to whole bytes.
 */
#ifndef HEDDLE_SIZE_H
#define HEDDLE_SIZE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define HEDDLE_DIGITS "0123456789"

/* Returns the unit's power of two, or -1. The locale plays no part. */
static inline int heddle_size_unit(const char *text)
{
	static const char units[] = "kKmMgGtT";
	const char *unit = *text ? strchr(units, *text) : NULL;

	if (unit && (text[1] == 'i' || text[1] == 'I'))
		text++;
	if (unit)
		text++;
	if (*text == 'b' || *text == 'B')
		text++;
	if (*text)
		return -1;
	return unit ? 10 * (int)((unit - units) / 2 + 1) : 0;
}

/* Returns false if @text is no size, or one too large for 64 bits. */
static inline bool heddle_parse_size(const char *text, uint64_t *size)
{
	const char *point = text + strspn(text, HEDDLE_DIGITS);
	const char *decimals = point + (*point == '.');
	const char *end = decimals + strspn(decimals, HEDDLE_DIGITS);
	int shift = heddle_size_unit(end + strspn(end, " \t"));
	uint64_t whole = 0, fraction = 0;

	if (shift < 0 || (point == text && end == decimals) || (*point == '.' && !shift))
		return false;
	for (; text < point; text++) {
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *text - '0', &whole))
			return false;
	}
	while (end > decimals)
		fraction = (fraction + ((uint64_t)(*--end - '0') << shift)) / 10;
	*size = (whole << shift) + fraction;
	return whole <= UINT64_MAX >> shift;
}

#endif
