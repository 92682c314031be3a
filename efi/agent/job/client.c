/* The client of the running job. */
#include "efi/agent/job/client.h"

#include <string.h>

#include "efi/agent/base/clock.h"
#include "efi/agent/base/log.h"
#include "efi/agent/net/network.h"
#include "efi/agent/server/listener.h"
#include "engine/base/macros.h"

/* A client that was cut off has this long to come back before another may take the machine. */
#define GRACE_MS 5000
#define LEAST_SETTLING_MS 2
#define MOST_SETTLING_MS 500

static struct channel *channel; /* NULL once the job has been abandoned. */
static uint8_t job_id[JOB_ID_BYTES];
static uint32_t frames_made, frames_seen;
static uint64_t round_trip_ms;

void client_attach(struct channel *accepted, const struct request *request)
{
    channel = accepted;
    memcpy(job_id, request->id, sizeof job_id);
    frames_made = frames_seen = 0;
    round_trip_ms = MOST_SETTLING_MS;
}

static void wait_for_reconnect(void)
{
    uint64_t cut_ms = now_ms();
    struct request request;

    log_line("The connection was cut. The job waits for its client.");
    do {
        channel = listener_accept(&request, NO_TIME_LIMIT);
        if (memcmp(request.id, job_id, sizeof job_id) == 0) {
            frames_seen = request.frames_seen;
            return;
        }
        channel_end(channel, FRAME_LATER, "");
    } while (now_ms() - cut_ms < GRACE_MS);
    log_line("Another client wants the machine, so the job stops.");
    channel = NULL;
}

static bool exchange(enum frame kind, const char *name, const void *bytes, size_t length,
                     uint8_t *answer)
{
    uint64_t start = now_ms();

    if (!channel_send(channel, kind, name, bytes, length) || !channel_read(channel, answer, 1))
        return false;
    uint64_t taken = now_ms() - start;
    round_trip_ms = MIN(round_trip_ms, taken);
    frames_seen = frames_made;
    return true;
}

bool client_send(enum frame kind, const char *name, const void *bytes, size_t length)
{
    uint8_t answer = ANSWER_STOP;

    frames_made += kind != FRAME_ALIVE;
    while (channel) {
        /* After a cut, the frame may have arrived although its answer did not. */
        if (frames_seen == frames_made ? exchange(FRAME_ALIVE, NULL, NULL, 0, &answer)
                                       : exchange(kind, name, bytes, length, &answer))
            break;
        wait_for_reconnect();
    }
    if (channel) {
        listener_reject_pending();
        network_maintain();
    }
    return answer == ANSWER_GO_ON;
}

/* The firmware delays its acknowledgement of the client's last answer, and the client would send
 * that answer again in the middle of the case. One more frame carries the acknowledgement. The
 * client acknowledges that frame at once, which takes a round trip to arrive. */
void client_announce_pause(uint32_t seconds)
{
    if (!channel || !channel_send(channel, FRAME_PAUSE, NULL, &seconds, sizeof seconds))
        return;
    for (uint64_t start = now_ms(); now_ms() - start <= round_trip_ms + LEAST_SETTLING_MS;)
        socket_poll();
}

void client_close(enum frame kind, const char *text)
{
    if (channel)
        channel_end(channel, kind, text);
    channel = NULL;
}
