/* Accepting and authenticating clients. */
#include "efi/agent/server/listener.h"

#include <string.h>

#include "efi/agent/base/clock.h"
#include "efi/agent/net/network.h"
#include "efi/agent/server/status.h"
#include "efi/base/firmware.h"

#define CHANNELS 8
#define SLEEP_UNITS                                                                             \
    10000                /* One millisecond, in the firmware's units. It rounds up to its tick. \
                          */
#define BUSY_POLL_MS 100 /* How long the agent polls without sleeping after a new connection. */

static struct channel channels[CHANNELS];

/* If all channels are taken, the oldest connection is closed. */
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
static void sleep_one_tick(void)
{
    static EFI_EVENT timer;
    UINTN which;

    if (!timer)
        boot_services->CreateEvent(EVT_TIMER, 0, NULL, NULL, &timer);
    if (!EFI_ERROR(boot_services->SetTimer(timer, TimerRelative, SLEEP_UNITS)))
        boot_services->WaitForEvent(1, &timer, &which);
}

static struct channel *find_authenticated(struct request *request)
{
    for (struct channel *at = channels; at < channels + CHANNELS; at++)
        if (channel_is_open(at) && channel_handshake(at) == TLS_AUTHENTICATED &&
            take_request(at, request))
            return at;
    return NULL;
}

struct channel *listener_accept(struct request *request, uint64_t until_ms)
{
    struct channel *accepted;
    uint64_t connected_ms = 0;

    while (!(accepted = find_authenticated(request))) {
        socket_poll();
        if (socket_has_pending()) {
            channel_open(make_room());
            connected_ms = now_ms();
        } else if (now_ms() - connected_ms > BUSY_POLL_MS) {
            if (now_ms() > until_ms)
                return NULL;
            network_maintain();
            sleep_one_tick();
        }
    }
    for (struct channel *at = channels; at < channels + CHANNELS; at++)
        if (at != accepted)
            channel_close(at);
    return accepted;
}

void listener_reject_pending(void)
{
    static struct socket peer;

    for (int rejected = 0; rejected < CHANNELS && socket_has_pending(); rejected++) {
        socket_accept(&peer);
        memcpy(peer.send_buffer, GREETING_BUSY, sizeof GREETING_BUSY);
        socket_send(&peer, strlen(GREETING_BUSY));
        socket_close(&peer);
    }
}
