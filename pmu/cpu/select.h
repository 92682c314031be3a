/* The bits of an event select, the register that tells a general counter what to count. */
#ifndef PMU_CPU_SELECT_H
#define PMU_CPU_SELECT_H

#include "pmu/base/bits.h"

/* CODE(0xd1, 0x08) is the select for event 0xd1 with unit mask 0x08. AMD's event numbers have
 * twelve bits, of which the top four go in bits 35:32. */
#define CODE(event, umask) \
    ((uint64_t)((event)&0xf00) << 24 | (uint64_t)(umask) << 8 | (uint64_t)((event)&0xff))
#define CMASK(n) ((uint64_t)(n) << 24)
#define UMASK2(n) ((uint64_t)(n) << 40)
#define SELECT_CODE UINT64_C(0xffff)
#define SELECT_UMASK UINT64_C(0xff00)
#define SELECT_USER BIT(16)
#define SELECT_RING0 BIT(17)
#define SELECT_EDGE BIT(18)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ANY_THREAD BIT(21)
#define SELECT_ENABLE BIT(22)
#define SELECT_INVERT BIT(23)
#define SELECT_IN_TX BIT(32)
#define SELECT_IN_TX_CHECKPOINT BIT(33)
#define SELECT_EQUAL BIT(36)
#define SELECT_AMD_EVENT_HIGH CODE(0xf00, 0)

/* A set of counters is a bitmap laid out like Intel's GLOBAL_CTRL register, on any processor: bit i
 * is general counter i, and bit 32 + i is fixed counter i. A counter's bit is called its place. */
#define FIRST_FIXED 32
#define FIXED(index) BIT(FIRST_FIXED + (index))
#define ANY_GENERAL UINT64_C(0xffff)

#endif
