/* The members of struct services for a program that runs on Linux. */
#ifndef LINUX_INSIDE_SERVICES_H
#define LINUX_INSIDE_SERVICES_H

#include "engine/port/services.h"

#pragma GCC visibility push(hidden)
__attribute__((noreturn)) void bc_linux_leave(void);
void *bc_linux_alloc(size_t bytes, size_t align, uint64_t *page_bytes);
void *bc_linux_alloc_area(size_t bytes);
void *bc_linux_display(enum bc_caching caching, size_t *bytes);
void bc_linux_read_meter(void);
void bc_linux_read_usage(struct usage *usage);
uint64_t bc_linux_read_timer(void);
int bc_linux_open_counters(bool has_started_threads);
#pragma GCC visibility pop

#endif
