/* The menu that the image shows before and between runs. */
#ifndef EFI_APP_MENU_H
#define EFI_APP_MENU_H

#include "engine/catalog/cores.h"

enum choice {
    CHOICE_DEFAULT,
    CHOICE_SELECTION,
    CHOICE_REPORT,
    CHOICE_POWER_OFF,
    CHOICE_RESTART,
    CHOICE_LEAVE,
};

/* Each program that firmware starts is measured into the TPM, and BitLocker checks the total. */
#define BITLOCKER_WARNING "Windows may then ask for its BitLocker recovery key"

struct menu {
    struct cores *cores;
    const char *default_action; /* What Enter does, in words; NULL if the plan is unusable. */
    const char *notice;         /* Shown above the choices, unless it is NULL. */
    unsigned countdown;         /* Seconds until the default action starts; 0 waits for a key. */
    bool is_unattended;         /* A key that stops the countdown may have been noise. */
    char select[200];           /* After CHOICE_SELECTION, the kernels that the user chose. */
    char cpu[40];               /* The cores that the user chose; empty if the plan decides. */
};

/* Returns true if some kernel in the image belongs to that group. */
bool has_group(const char *name);
/* Shows the menu until the user chooses to run something or to leave. */
enum choice menu_ask(struct menu *menu);

#endif
