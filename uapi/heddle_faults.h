/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The faults that a card can be made to have. In QEMU, they are values of its "inject" property. */
#ifndef HEDDLE_FAULTS_H
#define HEDDLE_FAULTS_H

#define HEDDLE_INJECT_PROPERTY		"inject"

/* X(NAME, name, description) */
#define HEDDLE_INJECTION_LIST(X)								\
	X(LOST_INTERRUPT,     "lost-interrupt",	    "the next job ends without an interrupt")	\
	X(SPURIOUS_INTERRUPT, "spurious-interrupt", "every vector fires for no reason")		\
	X(DMA_ERROR,	      "dma-error",	    "a job's next access to host memory fails")	\
	X(ENGINE_HANG,	      "engine-hang",	    "the next command stalls until it is aborted") \
	X(FIRMWARE_CRASH,     "firmware-crash",	    "the firmware crashes")			\
	X(FIRMWARE_HANG,      "firmware-hang",	    "the firmware stalls until it is reloaded")	\
	X(CARD_HANG,	      "card-hang",	    "the card stalls until it is reset")	\
	X(AER_CORRECTABLE,    "aer-correctable",    "the link reports a bad packet")		\
	X(AER_NONFATAL,	      "aer-nonfatal",	    "the link reports a completion timeout")	\
	X(AER_FATAL,	      "aer-fatal",	    "the link reports a protocol error")	\
	X(SURPRISE_REMOVAL,   "surprise-removal",   "the card is pulled out of its slot")

#define HEDDLE_INJECTION_ENUMERATOR(id, name, description) HEDDLE_INJECT_##id,
#define HEDDLE_INJECTION_NAME(id, name, description) (name),

enum heddle_injection {
	HEDDLE_INJECTION_LIST(HEDDLE_INJECTION_ENUMERATOR)
	HEDDLE_INJECTION_COUNT
};

#endif
