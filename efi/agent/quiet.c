/* Keeping the network out of a measurement. */
#include "efi/agent/quiet.h"

#include "efi/agent/card.h"
#include "efi/agent/network.h"
#include "efi/agent/say.h"
#include "efi/agent/stopwatch.h"
#include "efi/base/firmware.h"

#define PULSE_MS 2000
/* A card that was shut down needs seconds to get its link back. */
#define PULSE_MS_WITH_CARD_OFF 30000
#define SPARE_SECONDS 15
#define SPARE_SECONDS_WITH_CARD_OFF 60

static bool shuts_card_down, is_quiet, is_card_down;
static EFI_TPL level_before;
static uint64_t begun_ms;

bool quiet_choose(bool wants_card_off)
{
    shuts_card_down = wants_card_off;
    if (wants_card_off) {
        shuts_card_down = quiet_begin();
        quiet_end();
    }
    return shuts_card_down;
}

unsigned quiet_spare_seconds(bool is_card_off)
{
    return is_card_off ? SPARE_SECONDS_WITH_CARD_OFF : SPARE_SECONDS;
}

bool quiet_begin(void)
{
    level_before = boot_services->RaiseTPL(TPL_CALLBACK);
    is_quiet = true;
    is_card_down = shuts_card_down && card_shut_down(network_card);
    begun_ms = now_ms();
    return is_card_down == shuts_card_down;
}

void quiet_end(void)
{
    if (!is_quiet)
        return;
    if (is_card_down && !card_restart(network_card))
        say("The network card did not start again. Reset the machine, and avoid network = off.");
    is_quiet = is_card_down = false;
    boot_services->RestoreTPL(level_before);
}

bool quiet_is_overdue(void)
{
    return is_quiet && now_ms() - begun_ms > (shuts_card_down ? PULSE_MS_WITH_CARD_OFF : PULSE_MS);
}
