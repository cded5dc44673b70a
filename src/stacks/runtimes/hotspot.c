/* The tables are those of src/hotspot/share/runtime/vmStructs.hpp in OpenJDK. */
#include "stacks/runtimes/hotspot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 4096, MOST_HEAPS = 8, MOST_HOPS = 4096, FREE_SEGMENT = 0xff };
enum { MOST_NAME_BYTES = 512, MOST_KNOWN = 1 << 16, MOST_FRAME_WORDS = 1 << 12 };

/* As TYPE::FIELD, or a type alone for its size. A field that has moved has both names. */
static const char *const names[VM_FIELD_COUNT] = {
	[VM_MAJOR_VERSION] = "Abstract_VM_Version::_vm_major_version",
	[VM_HEAPS] = "CodeCache::_heaps",
	[VM_THREADS] = "ThreadsSMRSupport::_java_thread_list",
	[VM_CALL_STUB_RETURN] = "StubRoutines::_call_stub_return_address",
	[VM_ARRAY_LENGTH] = "GrowableArrayBase::_len",
	[VM_ARRAY_DATA] = "GrowableArray<int>::_data",
	[VM_HEAP_MEMORY] = "CodeHeap::_memory",
	[VM_HEAP_MAP] = "CodeHeap::_segmap",
	[VM_HEAP_SHIFT] = "CodeHeap::_log2_segment_size",
	[VM_SPACE_LOW] = "VirtualSpace::_low",
	[VM_SPACE_HIGH] = "VirtualSpace::_high",
	[VM_BLOB_NAME] = "CodeBlob::_name",
	[VM_BLOB_FRAME_WORDS] = "CodeBlob::_frame_size",
	[VM_BLOB_METHOD] = "CompiledMethod::_method nmethod::_method",
	[VM_METHOD_CONSTANT] = "Method::_constMethod",
	[VM_METHOD_POOL] = "ConstMethod::_constants",
	[VM_METHOD_NAME] = "ConstMethod::_name_index",
	[VM_POOL_CLASS] = "ConstantPool::_pool_holder",
	[VM_CLASS_NAME] = "Klass::_name",
	[VM_SYMBOL_LENGTH] = "Symbol::_length",
	[VM_SYMBOL_BODY] = "Symbol::_body",
	[VM_LIST_LENGTH] = "ThreadsList::_length",
	[VM_LIST_THREADS] = "ThreadsList::_threads",
	[VM_THREAD_OF_SYSTEM] = "JavaThread::_osthread Thread::_osthread",
	[VM_SYSTEM_ID] = "OSThread::_thread_id",
	[VM_THREAD_MONITOR] =
		"JavaThread::_current_pending_monitor Thread::_current_pending_monitor",
	[VM_THREAD_ANCHOR] = "JavaThread::_anchor",
	[VM_ANCHOR_SP] = "JavaFrameAnchor::_last_Java_sp",
	[VM_ANCHOR_PC] = "JavaFrameAnchor::_last_Java_pc",
	[VM_ANCHOR_FP] = "JavaFrameAnchor::_last_Java_fp",
	[VM_BLOCK_SIZE] = "HeapBlock",
	[VM_POOL_SIZE] = "ConstantPool",
};

struct text {
	char at[64];
};

static struct text text_at(struct remote *remote, uint64_t pointer)
{
	struct text text = { "" };

	remote_copy(remote, remote_word(remote, pointer), text.at, sizeof(text.at) - 1);
	return text;
}

static uint64_t exported(struct remote *remote, const char *name)
{
	return remote_word(remote, remote->find(remote, name).address);
}

/* Returns a bit for the field that has that name, if any. */
static uint64_t take(struct hotspot_vm *vm, const char *name, uint64_t value)
{
	for (enum vm_field field = 0; field < VM_FIELD_COUNT; field++) {
		if (!span_is_any(span_of(name), names[field]))
			continue;
		vm->at[field] = value;
		return 1ULL << field;
	}
	return 0;
}

bool hotspot_read_fields(struct hotspot_vm *vm, struct remote *remote)
{
	uint64_t found = 0, entry = exported(remote, "gHotSpotVMStructs"),
		 stride = exported(remote, "gHotSpotVMStructEntryArrayStride"),
		 type = exported(remote, "gHotSpotVMStructEntryTypeNameOffset"),
		 field = exported(remote, "gHotSpotVMStructEntryFieldNameOffset"),
		 offset = exported(remote, "gHotSpotVMStructEntryOffsetOffset"),
		 address = exported(remote, "gHotSpotVMStructEntryAddressOffset");

	for (int left = MOST_ENTRIES; left && remote_word(remote, entry + type);
	     left--, entry += stride) {
		char name[2 * sizeof(struct text) + 2];

		snprintf(name, sizeof(name), "%s::%s", text_at(remote, entry + type).at,
			 text_at(remote, entry + field).at);
		found |= take(vm, name,
			      remote_word(remote, entry + offset) |
				      remote_word(remote, entry + address));
	}
	entry = exported(remote, "gHotSpotVMTypes");
	stride = exported(remote, "gHotSpotVMTypeEntryArrayStride");
	type = exported(remote, "gHotSpotVMTypeEntryTypeNameOffset");
	offset = exported(remote, "gHotSpotVMTypeEntrySizeOffset");
	for (int left = MOST_ENTRIES; left && remote_word(remote, entry + type);
	     left--, entry += stride)
		found |= take(vm, text_at(remote, entry + type).at,
			      remote_word(remote, entry + offset));
	return found == (1ULL << VM_FIELD_COUNT) - 1;
}

/* Empty unless it could be a name. */
static struct span symbol_text(const struct hotspot_vm *vm, struct remote *remote, uint64_t symbol,
			       char *buffer)
{
	size_t length = (size_t)remote_number(remote, symbol + vm->at[VM_SYMBOL_LENGTH], 2);

	length = length <= MOST_NAME_BYTES ? length : 0;
	remote_copy(remote, symbol + vm->at[VM_SYMBOL_BODY], buffer, length);
	for (size_t i = 0; i < length; i++)
		length = (unsigned char)buffer[i] <= ' ' ? 0 : length;
	return (struct span){ buffer, length };
}

/* The module is the class, as "com.app.Cache", and the function "Cache.get". A lambda's class has
 * an address after a plus. */
static uint32_t locate(const struct hotspot_vm *vm, struct remote *remote, uint64_t class_symbol,
		       uint64_t method_symbol)
{
	char buffers[2][MOST_NAME_BYTES], name[2 * MOST_NAME_BYTES + 2];
	struct span rest = symbol_text(vm, remote, class_symbol, buffers[0]),
		    whole = span_cut(&rest, '+'),
		    method = symbol_text(vm, remote, method_symbol, buffers[1]);
	size_t package = 0;

	for (size_t i = 0; i < whole.length; i++) {
		package = buffers[0][i] == '/' ? i + 1 : package;
		buffers[0][i] = (char)(buffers[0][i] == '/' ? '.' : buffers[0][i]);
	}
	if (!whole.length || !method.length)
		return NO_NAME;
	snprintf(name, sizeof(name), "%.*s.%.*s", (int)(whole.length - package), whole.at + package,
		 (int)method.length, method.at);
	return remote_location(remote, whole, span_of(name), 0, owner_of_java(whole));
}

uint32_t hotspot_method(struct hotspot_vm *vm, struct remote *remote, uint64_t method)
{
	const uint64_t *at = vm->at;
	uint64_t constant = remote_word(remote, method + at[VM_METHOD_CONSTANT]),
		 pool = remote_word(remote, constant + at[VM_METHOD_POOL]),
		 symbols[] = { remote_word(remote, remote_word(remote, pool + at[VM_POOL_CLASS]) +
							   at[VM_CLASS_NAME]),
			       remote_word(
				       remote,
				       pool + at[VM_POOL_SIZE] +
					       sizeof(pool) *
						       remote_number(remote,
								     constant + at[VM_METHOD_NAME],
								     2)) };

	if (!symbols[0] || !symbols[1])
		return NO_NAME;
	if (vm->methods.count == MOST_KNOWN) {
		keys_free(&vm->methods);
		vm->methods = (struct keys){ 0 };
		vm->locations.count = 0;
	}

	uint32_t number = keys_add(&vm->methods, hash_bytes(symbols, sizeof(symbols)));

	if (number == vm->locations.count)
		*APPEND(vm->locations) = locate(vm, remote, symbols[0], symbols[1]);
	return vm->locations.at[number];
}

/* A heap's map has a byte for each segment, which says how far to go back towards the first of its
 * block. */
static uint64_t blob_in_heap(const uint64_t *at, struct remote *remote, uint64_t heap, uint64_t pc)
{
	uint64_t memory = heap + at[VM_HEAP_MEMORY],
		 low = remote_word(remote, memory + at[VM_SPACE_LOW]),
		 map = remote_word(remote, heap + at[VM_HEAP_MAP] + at[VM_SPACE_LOW]),
		 shift = remote_number(remote, heap + at[VM_HEAP_SHIFT], 1) & 31,
		 segment = (pc - low) >> shift;

	if (pc < low || pc >= remote_word(remote, memory + at[VM_SPACE_HIGH]))
		return 0;
	for (int left = MOST_HOPS; left; left--) {
		uint64_t back = remote_number(remote, map + segment, 1);

		if (!back || back == FREE_SEGMENT || back > segment)
			return back ? 0 : low + (segment << shift) + at[VM_BLOCK_SIZE];
		segment -= back;
	}
	return 0;
}

struct blob hotspot_blob(struct hotspot_vm *vm, struct remote *remote, uint64_t pc)
{
	const uint64_t *at = vm->at;
	uint64_t heaps = remote_word(remote, at[VM_HEAPS]),
		 count = remote_number(remote, heaps + at[VM_ARRAY_LENGTH], 4), address = 0;

	for (uint64_t i = 0; i < MIN(count, MOST_HEAPS) && !address; i++)
		address = blob_in_heap(
			at, remote,
			remote_word(remote,
				    remote_word(remote, heaps + at[VM_ARRAY_DATA]) + i * sizeof(i)),
			pc);
	if (!address)
		return (struct blob){ BLOB_NONE, 0, NO_NAME };

	struct text name = text_at(remote, address + at[VM_BLOB_NAME]);
	uint64_t words = remote_number(remote, address + at[VM_BLOB_FRAME_WORDS], 4);
	struct blob blob = { strcmp(name.at, "Interpreter") ? BLOB_STUB : BLOB_INTERPRETER,
			     words < MOST_FRAME_WORDS ? (uint32_t)(words * sizeof(words)) : 0,
			     NO_NAME };

	if (strstr(name.at, "nmethod")) {
		blob.location = hotspot_method(vm, remote,
					       remote_word(remote, address + at[VM_BLOB_METHOD]));
		blob.kind = blob.location == NO_NAME ? BLOB_NONE : BLOB_METHOD;
	}
	return blob;
}

void hotspot_free(struct hotspot_vm *vm)
{
	keys_free(&vm->methods);
	free(vm->locations.at);
}
