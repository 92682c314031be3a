/* Who gets in. */
#include "efi/agent/door.h"

#include <string.h>

#include "efi/agent/network.h"
#include "efi/agent/status.h"
#include "efi/agent/stopwatch.h"
#include "efi/base/firmware.h"

#define CHANNELS 8
#define NAP_UNITS 10000 /* One millisecond, in the firmware's units. It rounds up to its tick. */
#define WAKEFUL_MS 100  /* How long the agent polls without a nap after a caller has come. */

static struct channel channels[CHANNELS];

/* If all channels are taken, the caller that has had the most time loses its place. */
static struct channel *make_room(void)
{
    struct channel *oldest = channels;

    for (struct channel *at = channels; at < channels + CHANNELS; at++) {
        if (!channel_is_open(at))
            return at;
        if (at->opened_ms < oldest->opened_ms)
            oldest = at;
    }
    channel_close(oldest);
    return oldest;
}

static bool take_request(struct channel *channel, struct request *request)
{
    uint8_t bytes[REQUEST_BYTES];
    char hello[STATUS_BYTES];

    status_describe(hello);
    if (!channel_send(channel, FRAME_HELLO, NULL, hello, strlen(hello)) ||
        !channel_read(channel, bytes, sizeof bytes))
        return false;
    const char *problem = request_parse(bytes, request);
    if (problem)
        channel_end(channel, FRAME_REFUSED, problem);
    return !problem;
}

/* Halts the processor until the firmware's next tick, so that an idle machine stays cool. */
static void nap(void)
{
    static EFI_EVENT timer;
    UINTN which;

    if (!timer)
        boot_services->CreateEvent(EVT_TIMER, 0, NULL, NULL, &timer);
    if (!EFI_ERROR(boot_services->SetTimer(timer, TimerRelative, NAP_UNITS)))
        boot_services->WaitForEvent(1, &timer, &which);
}

static struct channel *find_proved(struct request *request)
{
    for (struct channel *at = channels; at < channels + CHANNELS; at++)
        if (channel_is_open(at) && channel_shake_hands(at) == TLS_PROVED &&
            take_request(at, request))
            return at;
    return NULL;
}

struct channel *door_admit(struct request *request)
{
    struct channel *admitted;
    uint64_t called_ms = 0;

    while (!(admitted = find_proved(request))) {
        socket_poll();
        if (socket_has_caller()) {
            channel_open(make_room());
            called_ms = now_ms();
        } else if (now_ms() - called_ms > WAKEFUL_MS) {
            network_tend();
            nap();
        }
    }
    for (struct channel *at = channels; at < channels + CHANNELS; at++)
        if (at != admitted)
            channel_close(at);
    return admitted;
}

void door_turn_away(void)
{
    static struct socket caller;

    for (int turned = 0; turned < CHANNELS && socket_has_caller(); turned++) {
        socket_accept(&caller);
        memcpy(caller.outbox, GREETING_BUSY, sizeof GREETING_BUSY);
        socket_send(&caller, strlen(GREETING_BUSY));
        socket_close(&caller);
    }
}
