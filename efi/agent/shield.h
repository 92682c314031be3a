/* Lets Debian's build of BearSSL run in firmware. That code keeps data below the stack pointer,
 * where an interrupt would overwrite it, and it reads its stack canary through FS. */
#ifndef EFI_AGENT_SHIELD_H
#define EFI_AGENT_SHIELD_H

/* Turns interrupts off and points FS at a canary. Firmware must not be called until the shield is
 * lowered again. */
void shield_raise(void);
void shield_lower(void);

#endif
