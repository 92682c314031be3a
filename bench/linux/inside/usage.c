/* The time that a thread spends off its core, and the processor time of the threads that it has
 * started, from Linux's clock for each thread. */
#include "linux/inside/usage.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdalign.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>

#include "engine/base/lock.h"
#include "engine/base/macros.h"
#include "engine/base/ticks.h"
#include "engine/inside/self.h"
#include "engine/port/mailbox.h"
#include "linux/inside/services.h"

#define NS_PER_SECOND 1000000000
/* A system call would disturb a short sample, so Linux is asked no more often than this. */
#define REFRESH_NS 100000
/* The two clocks are not read at one instant, and the rate of one is only measured. */
#define TOLERANCE_NS 2000
#define TOLERANCE_DIVISOR 1000

static const struct order *const order = &bc_mailbox.order;
static int proc_folder;
static pthread_key_t end_key;

static PER_THREAD struct started_thread {
    struct started_thread *next;
    clockid_t clock;
} this_thread;

/* For each thread of the body, the threads that it has started, and theirs. */
static struct descendants {
    alignas(PRIVATE_BYTES) atomic_bool lock;
    struct started_thread *_Atomic live;
    _Atomic uint64_t ended_ns;
} descendants[MAX_THREADS];

static PER_THREAD struct {
    uint64_t preempted, waiting, started_ns;
    uint64_t refresh_ticks;           /* REFRESH_NS, or 0 before the first call. */
    uint64_t called_at, refreshed_at; /* Equal if the last call asked Linux. */
    uint64_t processor_ns;
    bool has_waited; /* In the last interval. It then makes system calls of its own. */
    int schedstat;
    struct switches {
        long voluntary, involuntary;
        uint64_t run_delay_ns;
    } switches;
} own;

/* The C library's wrappers may change errno and vector registers. */
static long system_call(long number, long first, long second, long third)
{
    register long fourth __asm__("r10") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {0};

    system_call(SYS_clock_gettime, clock, (long)&time, 0);
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static uint64_t to_ticks(uint64_t ns)
{
    return ns / NS_PER_SECOND * order->tsc_hz + ns % NS_PER_SECOND * order->tsc_hz / NS_PER_SECOND;
}

static void end_thread(void *argument)
{
    struct descendants *all = argument;

    lock_take(&all->lock);
    all->ended_ns += read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (all->live == &this_thread)
        all->live = this_thread.next;
    for (struct started_thread *at = all->live; at; at = at->next)
        if (at->next == &this_thread)
            at->next = this_thread.next;
    lock_release(&all->lock);
}

void bc_usage_prepare(void)
{
    proc_folder = open("/proc", O_PATH | O_CLOEXEC);
    pthread_key_create(&end_key, end_thread); /* This runs after thread_local destructors. */
}

void bc_usage_begin_thread(unsigned body)
{
    struct descendants *all = &descendants[body];

    pthread_getcpuclockid(pthread_self(), &this_thread.clock);
    pthread_setspecific(end_key, all);
    lock_take(&all->lock);
    this_thread.next = all->live;
    all->live = &this_thread;
    lock_release(&all->lock);
}

void bc_usage_follow_process(pid_t process)
{
    clock_getcpuclockid(process, &this_thread.clock);
    descendants[0].live = &this_thread;
}

void bc_usage_end_process(const struct rusage *usage)
{
    descendants[0].live = NULL;
    descendants[0].ended_ns =
        (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * NS_PER_SECOND +
        (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec + 2) * 1000;
}

static uint64_t time_of(struct descendants *all)
{
    lock_take(&all->lock);
    uint64_t ns = all->ended_ns;
    for (const struct started_thread *at = all->live; at; at = at->next)
        ns += read_clock(at->clock);
    lock_release(&all->lock);
    return ns;
}

/* The second number in schedstat is how long the thread has been ready without running. Returns 0
 * if Linux keeps no such file. */
static uint64_t read_run_delay(void)
{
    char text[64] = "";
    long length = system_call(SYS_pread64, own.schedstat, (long)text, sizeof text), at = 0;
    uint64_t ns = 0;

    while (at < length && text[at++] != ' ')
        continue;
    for (; at < length && text[at] != ' '; at++)
        ns = 10 * ns + (uint64_t)(text[at] - '0');
    return ns;
}

static struct switches read_switches(void)
{
    struct rusage usage = {0};

    system_call(SYS_getrusage, RUSAGE_THREAD, (long)&usage, 0);
    return (struct switches){usage.ru_nvcsw, usage.ru_nivcsw, read_run_delay()};
}

/* Divides the ticks that were spent off the core. The delay in waking up is a part of waiting. */
static void add_time_off_core(uint64_t ticks)
{
    struct switches before = own.switches, now = read_switches();
    uint64_t preempted = ticks;

    own.has_waited = now.voluntary != before.voluntary;
    if (own.has_waited && now.involuntary == before.involuntary)
        preempted = 0;
    else if (own.has_waited)
        preempted = MIN(ticks, to_ticks(now.run_delay_ns - before.run_delay_ns));
    own.preempted += preempted;
    own.waiting += ticks - preempted;
    own.switches = now;
}

/* Linux often preempts a thread as one of these system calls returns. That is no part of a sample,
 * so an interval ends before them and the next begins after them. */
static void refresh(uint64_t now, struct descendants *all)
{
    uint64_t processor_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t elapsed = now - own.refreshed_at, since_call = now - own.called_at;
    uint64_t running = to_ticks(processor_ns - own.processor_ns);
    bool was_off_core = elapsed > running + to_ticks(TOLERANCE_NS) + elapsed / TOLERANCE_DIVISOR;
    /* After several short samples, nothing tells which of them was interrupted. */
    bool is_attributable = since_call == elapsed || since_call >= own.refresh_ticks;
    bool has_live_threads = all->live != NULL;

    own.started_ns = time_of(all);
    own.has_waited = false;
    if (was_off_core)
        add_time_off_core(is_attributable ? MIN(elapsed - running, since_call) : 0);
    if (was_off_core || has_live_threads)
        processor_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    own.processor_ns = processor_ns;
    own.called_at = own.refreshed_at = read_ticks();
}

static void begin(void)
{
    own.refresh_ticks = to_ticks(REFRESH_NS);
    own.schedstat = (int)system_call(SYS_openat, proc_folder, (long)"thread-self/schedstat",
                                     O_RDONLY | O_CLOEXEC);
    own.switches = read_switches();
    own.processor_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    own.called_at = own.refreshed_at = read_ticks();
}

/* The counters follow started threads by themselves, and stop while a thread is off its core. */
void bc_linux_read_usage(struct usage *usage)
{
    struct descendants *all = &descendants[bc_self.thread];

    if (!own.refresh_ticks)
        begin();

    uint64_t now = read_ticks();
    if (now - own.refreshed_at >= own.refresh_ticks || own.has_waited || all->live ||
        all->ended_ns > own.started_ns)
        refresh(now, all);
    else
        own.called_at = now;
    *usage = (struct usage){own.preempted, own.waiting, to_ticks(own.started_ns), {0}};
}

/* The coarse clock moves only at a timer interrupt, and reading it needs no system call. */
uint64_t bc_linux_read_timer(void)
{
    struct timespec time = {0};

    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (uint64_t)time.tv_nsec;
}
