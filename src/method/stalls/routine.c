#include "method/stalls/routine.h"

#include <elf.h>

static int compare_addresses(const void *address, const void *instruction)
{
	return COMPARE(*(const uint64_t *)address,
		       ((const struct instruction *)instruction)->address);
}

size_t routine_find(const struct routine *routine, uint64_t address)
{
	const struct instruction *found =
		routine->code.count ? bsearch(&address, routine->code.at, routine->code.count,
					      sizeof(*found), compare_addresses)
				    : NULL;

	return found ? (size_t)(found - routine->code.at) : SIZE_MAX;
}

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>

#include "base/text.h"

/* In cycles, as most CPUs of the last ten years have them. */
enum { LATENCY_MULTIPLY = 3, LATENCY_FLOAT = 3, LATENCY_FUSED = 4, LATENCY_DIVIDE = 14 };

struct decoded {
	ZydisDecodedInstruction is;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode(const struct binary *binary, uint64_t address, struct decoded *decoded)
{
	const unsigned char *bytes = binary_bytes(binary, address, ZYDIS_MAX_INSTRUCTION_LENGTH);
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return bytes &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, ZYDIS_MAX_INSTRUCTION_LENGTH,
						   &decoded->is, decoded->operands));
}

static uint8_t number_of(ZydisRegister name)
{
	static const uint8_t perfs[] = { 0, 2, 3, 1, 7, 6, 4, 5, 16, 17, 18, 19, 20, 21, 22, 23 };
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
		return perfs[whole - ZYDIS_REGISTER_RAX];
	if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
		return (uint8_t)(FIRST_VECTOR + whole - ZYDIS_REGISTER_ZMM0);
	if (name >= ZYDIS_REGISTER_K1 && name <= ZYDIS_REGISTER_K7)
		return MASKS;
	return NO_REGISTER;
}

static struct linear address_of(const struct decoded *decoded, const ZydisDecodedOperandMem *memory,
				uint64_t address)
{
	uint64_t next = memory->base == ZYDIS_REGISTER_RIP ? address + decoded->is.length : 0;

	return (struct linear){ number_of(memory->base), number_of(memory->index), memory->scale,
				(int64_t)(next + (uint64_t)memory->disp.value) };
}

/* Registers do not give the address of a gather, nor of a thread's own variable. */
static void take_memory(struct instruction *own, const struct decoded *decoded,
			const ZydisDecodedOperand *operand)
{
	struct linear sum = address_of(decoded, &operand->mem, own->address);

	if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
		own->reads |= linear_reads(sum);
		own->result = sum;
		own->is_linear = true;
		return;
	}
	own->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
	own->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
	own->operand = sum;
	own->has_operand = operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
			   operand->mem.segment != ZYDIS_REGISTER_FS &&
			   operand->mem.segment != ZYDIS_REGISTER_GS;
}

static void take_operands(struct instruction *own, const struct decoded *decoded)
{
	const ZydisAccessedFlags *flags = decoded->is.cpu_flags;

	for (const ZydisDecodedOperand *each = decoded->operands;
	     each < decoded->operands + decoded->is.operand_count; each++) {
		uint64_t mask = each->type == ZYDIS_OPERAND_TYPE_REGISTER
					? bit(number_of(each->reg.value))
					: 0;

		own->reads |= each->actions & (ZYDIS_OPERAND_ACTION_MASK_READ |
					       ZYDIS_OPERAND_ACTION_CONDWRITE)
				      ? mask
				      : 0;
		own->writes |= each->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? mask : 0;
		if (each->type == ZYDIS_OPERAND_TYPE_MEMORY && !own->has_operand)
			take_memory(own, decoded, each);
		if (each->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && each->imm.is_relative)
			own->target = own->address + decoded->is.length + each->imm.value.u;
	}
	own->reads |= flags && flags->tested ? bit(FLAGS) : 0;
	own->writes |= flags && flags->modified ? bit(FLAGS) : 0;
}

/* For an instruction whose first operand is a register, and that has none in memory. */
static void take_arithmetic(struct instruction *own, const struct decoded *decoded)
{
	ZydisMnemonic name = decoded->is.mnemonic;
	const ZydisDecodedOperand *last = &decoded->operands[decoded->is.operand_count_visible - 1];
	uint8_t first = number_of(decoded->operands->reg.value),
		other = last->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(last->reg.value)
								  : NO_REGISTER;
	int64_t constant = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? last->imm.value.s : 0,
		sign = name == ZYDIS_MNEMONIC_SUB || name == ZYDIS_MNEMONIC_DEC ? -1 : 1;

	if (name == ZYDIS_MNEMONIC_MOV || name == ZYDIS_MNEMONIC_MOVSXD ||
	    name == ZYDIS_MNEMONIC_MOVZX || name == ZYDIS_MNEMONIC_MOVSX ||
	    name == ZYDIS_MNEMONIC_AND)
		own->result = (struct linear){ other, NO_REGISTER, 0, constant };
	else if (name == ZYDIS_MNEMONIC_ADD || name == ZYDIS_MNEMONIC_SUB)
		own->result = (struct linear){ first, other, sign, sign * constant };
	else if (name == ZYDIS_MNEMONIC_INC || name == ZYDIS_MNEMONIC_DEC)
		own->result = (struct linear){ first, NO_REGISTER, 0, sign };
	else if (name == ZYDIS_MNEMONIC_SHL && other == NO_REGISTER)
		own->result = (struct linear){ NO_REGISTER, first, 1U << (constant & 31), 0 };
	else
		return;
	own->is_linear = own->trait != TRAIT_MASKS;
}

static bool has_equal_inputs(const struct decoded *decoded)
{
	const ZydisDecodedOperand *end = decoded->operands + decoded->is.operand_count_visible;

	return decoded->is.operand_count_visible > 1 &&
	       end[-1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       end[-2].type == ZYDIS_OPERAND_TYPE_REGISTER &&
	       end[-1].reg.value == end[-2].reg.value;
}

static enum flow flow_of(const ZydisDecodedInstruction *is)
{
	switch (is->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_SYSCALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		return FLOW_ON;
	}
}

static enum trait trait_of(const char *name)
{
	static const char *const names[] = { [TRAIT_SPINS] = "pause rdtsc rdtscp",
					     [TRAIT_LOCKED] = "mfence",
					     [TRAIT_DIVIDES] = "*div* *sqrt[sp][sd] fsqrt fprem*",
					     [TRAIT_COMPARES] = "cmp test",
					     [TRAIT_MASKS] = "and",
					     [TRAIT_PADS] = "nop endbr64 int3" };

	for (enum trait trait = TRAIT_SPINS; trait <= TRAIT_PADS; trait++)
		if (text_matches_any(names[trait], name) && !strstr(name, "rsqrt"))
			return trait;
	return TRAIT_NONE;
}

static bool is_locked(const struct decoded *decoded)
{
	return decoded->is.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
	       (decoded->is.mnemonic == ZYDIS_MNEMONIC_XCHG &&
		decoded->operands->type == ZYDIS_OPERAND_TYPE_MEMORY);
}

/* Without that of a load. A move between registers is only renamed, unless it extends. */
static uint8_t latency_of(enum trait trait, const char *name)
{
	if (trait == TRAIT_DIVIDES)
		return LATENCY_DIVIDE;
	if (text_matches_any("vfm* vfnm*", name))
		return LATENCY_FUSED;
	if (text_matches_any("*mul* crc32", name))
		return LATENCY_MULTIPLY;
	if (text_matches_any("*add[sp][sd] *sub[sp][sd] *cvt* fadd* fsub*", name))
		return LATENCY_FLOAT;
	return !text_matches_any("mov* vmov*", name) || text_matches_any("mov[sz]x*", name);
}

/* What follows from its name, which is slow to match. */
struct mnemonic {
	bool is_known;
	bool cancels; /* with equal inputs it gives 0, which the CPU knows without waiting for them
		       */
	uint8_t trait, latency;
};

static struct mnemonic mnemonic_of(ZydisMnemonic number)
{
	static struct mnemonic known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
	const char *name = ZydisMnemonicGetString(number);

	if (!known[number].is_known)
		known[number] = (struct mnemonic){ true, text_matches_any("*xor* sub", name),
						   (uint8_t)trait_of(name),
						   latency_of(trait_of(name), name) };
	return known[number];
}

static struct instruction instruction_of(const struct decoded *decoded, uint64_t address)
{
	struct mnemonic mnemonic = mnemonic_of(decoded->is.mnemonic);
	struct linear none = { NO_REGISTER, NO_REGISTER, 0, 0 };
	struct instruction own = { address,
				   .operand = none,
				   .result = none,
				   .flow = (uint8_t)flow_of(&decoded->is),
				   .trait = is_locked(decoded) ? TRAIT_LOCKED : mnemonic.trait,
				   .latency = mnemonic.latency };

	if (own.trait == TRAIT_PADS)
		return own;
	take_operands(&own, decoded);
	if (mnemonic.cancels && has_equal_inputs(decoded)) {
		own.reads = 0;
		own.is_linear = true;
	} else if (decoded->is.operand_count_visible &&
		   decoded->operands->type == ZYDIS_OPERAND_TYPE_REGISTER && !own.loads) {
		take_arithmetic(&own, decoded);
	} else if (decoded->is.mnemonic == ZYDIS_MNEMONIC_CDQE) {
		own.result.base = number_of(ZYDIS_REGISTER_RAX);
		own.is_linear = true;
	}
	own.target = own.flow == FLOW_CALL ? 0 : own.target;
	return own;
}

struct routine routine_decode(const struct binary *binary, uint64_t start, uint64_t end)
{
	struct routine routine = { .binary = binary };
	struct decoded decoded;

	for (uint64_t at = start;
	     binary->machine == EM_X86_64 && at < end && decode(binary, at, &decoded);
	     at += decoded.is.length)
		*APPEND(routine.code) = instruction_of(&decoded, at);
	return routine;
}

char *routine_text(const struct routine *routine, size_t number)
{
	uint64_t address = routine->code.at[number].address;
	struct decoded decoded;
	ZydisFormatter formatter;
	char text[160] = "";

	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
				  (ZyanUPointer)ZYDIS_PADDING_DISABLED);
	if (decode(routine->binary, address, &decoded))
		ZydisFormatterFormatInstruction(
			&formatter, &decoded.is, decoded.operands, decoded.is.operand_count_visible,
			text, sizeof(text), address - routine->binary->bias, NULL);
	return xstrdup(text);
}

#else

struct routine routine_decode(const struct binary *binary, uint64_t start, uint64_t end)
{
	(void)start, (void)end;
	return (struct routine){ .binary = binary };
}

char *routine_text(const struct routine *routine, size_t number)
{
	(void)routine, (void)number;
	return xstrdup("");
}

#endif
