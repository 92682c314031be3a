/* What the code around a kernel asks of the system under it, which is Linux or the image. */
#ifndef ENGINE_PORT_SERVICES_H
#define ENGINE_PORT_SERVICES_H

#include <barecycle.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "engine/port/usage.h"

/* The image gives a program the address of its services in this entry of the auxiliary vector. */
#define AT_BARECYCLE 0x6263

struct services {
    /* Ends the entry and goes back to the engine. */
    __attribute__((noreturn)) void (*leave)(void);
    /* Zeroed, touched, and ending at a guard; NULL if there is no room. `*page_bytes` is the page
     * size wanted, and becomes the one used. `bytes` is a multiple of `align`. */
    void *(*alloc)(size_t bytes, size_t align, uint64_t *page_bytes);
    /* Zeroed and ending at a guard, but perhaps not touched yet. */
    void *(*alloc_area)(size_t bytes);
    /* The frame buffer and its size, or NULL. */
    void *(*display)(enum bc_caching caching, size_t *bytes);
    /* Brings the report's totals of traffic up to date. */
    void (*read_meter)(void);
    /* The running totals of the calling thread, which runs a kernel's body. It is called before and
     * after each timed stretch, and changes no vector register and not errno. */
    void (*read_usage)(struct usage *usage);
    /* A number that the system's timer interrupt changes. NULL if no timer interrupts a kernel. */
    uint64_t (*read_timer)(void);

    /* Starts counting on one of several threads of the body, which may have started threads of its
     * own already. Returns that thread's value of order.perf_fd. */
    int (*open_counters)(bool has_started_threads);

    /* Only in the image, from main(). A new thread will find its number so many bytes from its
     * thread pointer. */
    __attribute__((noreturn)) void (*finish_loading)(ptrdiff_t thread_offset);
};

#endif
