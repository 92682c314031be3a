/* The cores on which one case runs. */
#ifndef ENGINE_PORT_TEAM_H
#define ENGINE_PORT_TEAM_H

#define MAX_THREADS 512

/* Thread N runs on cpus[N]. The engine itself runs on the first, and the others are helpers. */
struct team {
    unsigned size;
    unsigned cpus[MAX_THREADS];
};

#endif
