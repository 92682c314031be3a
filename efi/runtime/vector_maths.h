/* What glibc's libmvec needs. With -Ofast, compilers call it for sin() and the like in loops. */
#ifndef EFI_RUNTIME_VECTOR_MATHS_H
#define EFI_RUNTIME_VECTOR_MATHS_H

#pragma GCC visibility push(hidden)
/* Tells libmvec what this core has. Its ifuncs must be resolved after this. */
void bc_describe_core_to_libmvec(void);
#pragma GCC visibility pop

#endif
