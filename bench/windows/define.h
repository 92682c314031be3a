/* Defining what code built for Windows imports. scripts/bchost/windows/ adds the same prefix to the
 * names that such code needs. All are weak, so that a user's definition wins. */
#ifndef WINDOWS_DEFINE_H
#define WINDOWS_DEFINE_H

#define DATA(type, name) __attribute__((weak)) type bc_windows_##name
#define DEFINE(type, name, ...) __attribute__((weak, ms_abi)) type bc_windows_##name(__VA_ARGS__)

/* Each passes its arguments on to a function of the C library, in that library's convention. */
#define PASS_1(type, name, function, A) \
    DEFINE(type, name, A a)             \
    {                                   \
        return (type)function(a);       \
    }
#define PASS_2(type, name, function, A, B) \
    DEFINE(type, name, A a, B b)           \
    {                                      \
        return (type)function(a, b);       \
    }
#define PASS_3(type, name, function, A, B, C) \
    DEFINE(type, name, A a, B b, C c)         \
    {                                         \
        return (type)function(a, b, c);       \
    }

#endif
