"""The longest loop-carried chain, for loops whose answer can be worked out on paper."""

import pytest

from bchost.annotate import chain
from bchost.annotate.disassembly import Instruction


# Each instruction as objdump prints it, after its latency and a * if it is on the chain.
@pytest.mark.parametrize("loop, cycles", [
    ("0* mov rax,rdx; 1* shr rax,0x1f; 1* xor rdx,rax; 3* imul rdx,r13; 1 sub rbx,0x1", 5),
    ("3 imul rax,rdx,0x3; 9 popcnt ecx,eax; 1* dec r15; 1 jne 1e100 <f+0x10>", 1),
    ("0 xor eax,eax; 3 imul rax,rax; 1* inc r8d", 1),
    ("0 xor edx,edx; 17* div r12; 1* add al,0x1; 1 sub rbx,0x1", 18),
    ("3* mul rbx; 0* mov rax,rdx; 1 inc rcx", 3),
    ("4* mov rax,QWORD PTR [rax+0x8]; 2 lea rbx,[rbx+rbx*2]", 4),
    ("6 add rax,QWORD PTR [rsi]; 2* lea rsi,[rsi+rcx*8]", 2),
    ("4* vfmadd231pd ymm0,ymm1,ymm2; 9 vmulpd ymm3,ymm1,ymm2", 4),
    ("0 vxorps xmm1,xmm1,xmm1; 4 vaddps ymm1,ymm1,ymm0; 1* paddd xmm2,xmm1", 1),
    ("4* vaddps zmm0{k1},zmm1,zmm2; 5 vaddps zmm3{k1}{z},zmm1,zmm2", 4),
    ("1* cmp rax,rbx; 1 inc rcx; 1* cmovb rax,rdx", 2),
    ("3* imul rax,rbx,0x3; 0* mov rbx,rcx; 1* lea rcx,[rax+0x1]", 2),
    ("5* mov eax,DWORD PTR [rsp+0xc]; 1* inc eax; 1* mov DWORD PTR [rsp+0xc],eax", 7),
    ("5* mov eax,DWORD PTR [rip+0x9] # 40 <n>; 1* mov DWORD PTR [rip+0x3],eax # 40 <n>", 6),
    ("7 add DWORD PTR [rdi],0x1; 1* add rdi,0x4", 1),
    ("1 nop WORD PTR [rax+rax*1+0x0]; 5 mov rax,QWORD PTR [r14]", 0),
])
def test_the_chain_and_its_length(loop, cycles):
    rows = [each.split(" ", 1) for each in loop.split("; ")]
    path = [Instruction(n, n + 1, "f", text, "") for n, (_, text) in enumerate(rows)]
    found = chain.longest(path, [int(mark.rstrip("*")) for mark, _ in rows])
    assert found.addresses == {n for n, (mark, _) in enumerate(rows) if "*" in mark}
    assert found.cycles == cycles
