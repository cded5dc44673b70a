#include "symbols/instructions.h"

#include <elf.h>
#include <string.h>

static uint32_t word_at(const unsigned char *bytes)
{
	return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
	       (uint32_t)bytes[3] << 24;
}

static uint64_t sign_extended(uint64_t value, unsigned bits)
{
	uint64_t sign = 1ULL << (bits - 1);

	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* Of an opcode with a ModRM byte, which is given, and what that byte calls for. */
static int x86_length(const unsigned char *modrm, bool has_next_byte)
{
	int mode = *modrm >> 6, has_index = mode != 3 && (*modrm & 7) == 4;
	int base = modrm[has_index && has_next_byte] & 7;

	return 2 + has_index + (mode == 1 ? 1 : mode == 2 || (!mode && base == 5) ? 4 : 0);
}

/* A direct call is e8 and a distance. An indirect one is ff /2, of 2 to 7 bytes. */
static struct call x86_call(const struct binary *binary, uint64_t address)
{
	enum { LONGEST = 7 };
	const unsigned char *start = binary_bytes(binary, address - LONGEST, LONGEST);

	if (!start)
		return (struct call){ false, 0 };

	const unsigned char *end = start + LONGEST;
	uint64_t target = address + sign_extended(word_at(end - 4), 32);

	if (end[-5] == 0xe8 && binary_offset(binary, target))
		return (struct call){ true, target };
	for (const unsigned char *at = start; at + 2 <= end; at++)
		if (at[0] == 0xff && (at[1] >> 3 & 7) == 2 &&
		    x86_length(at + 1, at + 2 < end) == end - at)
			return (struct call){ true, 0 };
	return (struct call){ false, 0 };
}

/* bl, or blr with or without a signed pointer. */
static struct call arm_call(const struct binary *binary, uint64_t address)
{
	const unsigned char *bytes = binary_bytes(binary, address - 4, 4);
	uint32_t word = bytes ? word_at(bytes) : 0;

	if (word >> 26 == 0x25)
		return (struct call){ true, address - 4 + 4 * sign_extended(word, 26) };
	return (struct call){ (word & 0xfefff000) == 0xd63f0000, 0 };
}

struct call call_before(const struct binary *binary, uint64_t address)
{
	if (binary->machine == EM_X86_64)
		return x86_call(binary, address);
	return binary->machine == EM_AARCH64 ? arm_call(binary, address)
					     : (struct call){ false, 0 };
}

/*
 * The prologue pushes the frame pointer and up to six registers, and subtracts the size of the
 * locals from rsp. Other instructions come in between, so these are sought by their bytes.
 */
static struct frame_extent x86_frame_extent(const unsigned char *code, size_t size)
{
	enum { PROLOGUE_BYTES = 96, PUSHED_BYTES = 48, PROBE_STEP = 4096, LONGEST = 7 };
	uint64_t locals = 0;
	bool is_fixed = true;

	for (size_t i = 0; i + LONGEST <= size; i++) {
		const unsigned char *at = code + i;
		bool may_be_locals = !locals && i < PROLOGUE_BYTES;

		if (may_be_locals && !memcmp(at, "\x48\x83\xec", 3))
			locals = at[3];
		else if (may_be_locals && !memcmp(at, "\x48\x83\xc4\x80", 4)) /* add $-128 */
			locals = 128;
		else if (may_be_locals && !memcmp(at, "\x48\x81\xec", 3))
			locals = word_at(at + 3);
		/* and $-N,%rsp; sub %reg,%rsp; mov %reg,%rsp, unless that register is rbp. */
		else if (!memcmp(at, "\x48\x83\xe4", 3) ||
			 ((at[0] & 0xfb) == 0x48 && (at[1] == 0x29 || at[1] == 0x89) &&
			  (at[2] & 0xc7) == 0xc4 && memcmp(at, "\x48\x89\xec", 3) != 0))
			is_fixed = false;
	}
	return (struct frame_extent){ locals, locals + PUSHED_BYTES,
				      is_fixed && locals != PROBE_STEP };
}

/* add x29, sp, #offset; then perhaps sub sp, sp, #locals. */
static struct frame_extent arm_frame_extent(const unsigned char *code, size_t size)
{
	uint64_t offset = 0;
	bool is_set = false, is_fixed = true;

	for (size_t i = 0; i + 4 <= size; i += 4) {
		uint32_t word = word_at(code + i);
		uint64_t immediate = (uint64_t)(word >> 10 & 0xfff) << (word >> 22 & 1 ? 12 : 0);
		bool sets = (word & 0xff8003ff) == 0x910003fd;

		if (sets || (is_set && (word & 0xff8003ff) == 0xd10003ff))
			offset += immediate;
		is_set |= sets;
		/* mov sp, xN; sub sp, sp, xN; and sp, xN, #mask. */
		is_fixed &= (word & 0xfffffc1f) != 0x9100001f &&
			    (word & 0xffe0ffff) != 0xcb2063ff && (word & 0xff80001f) != 0x9200001f;
	}
	return (struct frame_extent){ offset, offset, is_set && is_fixed };
}

struct frame_extent frame_extent_at(const struct binary *binary, uint64_t start, uint64_t address)
{
	size_t size = (size_t)(address - start) + 3;
	const unsigned char *code = start <= address ? binary_bytes(binary, start, size) : NULL;

	if (!code)
		return (struct frame_extent){ 0 };
	return (binary->machine == EM_X86_64 ? x86_frame_extent : arm_frame_extent)(code, size);
}

/* jmp *distance(%rip), perhaps after endbr64 and bnd. */
static uint64_t x86_stub_pointer(const unsigned char *bytes, uint64_t address)
{
	size_t at = memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;

	at += bytes[at] == 0xf2;
	return bytes[at] == 0xff && bytes[at + 1] == 0x25
		       ? address + at + 6 + sign_extended(word_at(bytes + at + 2), 32)
		       : 0;
}

/* adrp x16, page; ldr x17, [x16, offset]; perhaps after bti c. */
static uint64_t arm_stub_pointer(const unsigned char *bytes, uint64_t address)
{
	size_t at = word_at(bytes) == 0xd503245f ? 4 : 0;
	uint32_t adrp = word_at(bytes + at), ldr = word_at(bytes + at + 4);
	uint64_t pages = sign_extended((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);

	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return 0;
	return ((address + at) & ~0xfffULL) + (pages << 12) + 8ULL * (ldr >> 10 & 0xfff);
}

uint64_t stub_pointer(const struct binary *binary, uint64_t address)
{
	const unsigned char *bytes = binary_bytes(binary, address, 12);

	if (bytes && binary->machine == EM_X86_64)
		return x86_stub_pointer(bytes, address);
	return bytes && binary->machine == EM_AARCH64 ? arm_stub_pointer(bytes, address) : 0;
}
