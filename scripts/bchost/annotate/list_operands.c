/* Reads one instruction a line, in hex, and writes a line of JSON with what Zydis knows of its
 * operands, or `null` if Zydis does not know it. Zydis has no Python binding in Debian, and its
 * structures change between releases. */
#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define MODE ZYDIS_MACHINE_MODE_LONG_64

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

/* One name for all widths of a register: rax for al, zmm0 for xmm0. */
static const char *whole_name(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(MODE, reg);

    return reg ? ZydisRegisterGetString(whole ? whole : reg) : "";
}

static void print_operand(const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;

    printf("{\"bits\":%u,\"hidden\":%s,\"read\":%s,\"written\":%s,\"conditional\":%s",
           operand->size, truth(operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN),
           truth(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ),
           truth(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE),
           truth(operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE));
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        printf(",\"register\":\"%s\"", whole_name(operand->reg.value));
    else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        printf(",\"number\":%lld", (long long)operand->imm.value.s);
    else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        printf(",\"address\":[\"%s\",\"%s\",\"%s\",%u,%lld]", whole_name(memory->segment),
               whole_name(memory->base), whole_name(memory->index), memory->scale,
               (long long)memory->disp.value);
    putchar('}');
}

static void print_instruction(const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands)
{
    const ZydisAccessedFlags *flags = instruction->cpu_flags;
    const char *comma = "";

    printf("{\"mnemonic\":\"%s\",\"legacy\":%s,\"flags_read\":%u,\"flags_written\":%u,"
           "\"operands\":[",
           ZydisMnemonicGetString(instruction->mnemonic),
           truth(instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY), flags->tested,
           flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    for (const ZydisDecodedOperand *at = operands; at < operands + instruction->operand_count;
         at++) {
        if (at->encoding == ZYDIS_OPERAND_ENCODING_MASK && at->reg.value == ZYDIS_REGISTER_K0)
            continue; /* This encodes that there is no mask. */
        fputs(comma, stdout);
        print_operand(at);
        comma = ",";
    }
    puts("]}");
}

static size_t parse_bytes(char *text, unsigned char bytes[ZYDIS_MAX_INSTRUCTION_LENGTH])
{
    size_t count = 0;

    for (char *end; count < ZYDIS_MAX_INSTRUCTION_LENGTH; text = end, count++) {
        bytes[count] = (unsigned char)strtoul(text, &end, 16);
        if (end == text)
            break;
    }
    return count;
}

int main(void)
{
    ZydisDecoder decoder;
    char line[128];

    ZydisDecoderInit(&decoder, MODE, ZYDIS_STACK_WIDTH_64);
    while (fgets(line, sizeof line, stdin)) {
        unsigned char bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
        size_t count = parse_bytes(line, bytes);
        ZydisDecodedInstruction instruction;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, count, &instruction, operands)))
            print_instruction(&instruction, operands);
        else
            puts("null");
    }
    return 0;
}
