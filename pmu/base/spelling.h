/* Letter case, and how far a misspelt word is from a known one. */
#ifndef PMU_BASE_SPELLING_H
#define PMU_BASE_SPELLING_H

/* These change the case of an ASCII letter, and return any other character as it is. */
char lower_case(char letter);
char upper_case(char letter);

/* Returns how many edits turn one word into the other, ignoring letter case. An edit inserts,
 * removes or replaces a character, or swaps two neighbours, so "cylces" is one edit from "cycles".
 * Only the first 255 characters of each word are compared. */
unsigned edit_distance(const char *a, const char *b);

#endif
