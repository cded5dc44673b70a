/* HotSpot's own table of where its fields are, and the code and methods that are found by it. */
#ifndef STACKS_RUNTIMES_HOTSPOT_H
#define STACKS_RUNTIMES_HOTSPOT_H

#include "stacks/runtimes/remote.h"

enum vm_field {
	/* The addresses of static ones. */
	VM_MAJOR_VERSION,
	VM_HEAPS,
	VM_THREADS,
	VM_CALL_STUB_RETURN,
	/* Offsets. */
	VM_ARRAY_LENGTH,
	VM_ARRAY_DATA,
	VM_HEAP_MEMORY,
	VM_HEAP_MAP,
	VM_HEAP_SHIFT,
	VM_SPACE_LOW,
	VM_SPACE_HIGH,
	VM_BLOB_NAME,
	VM_BLOB_FRAME_WORDS,
	VM_BLOB_METHOD,
	VM_METHOD_CONSTANT,
	VM_METHOD_POOL,
	VM_METHOD_NAME,
	VM_POOL_CLASS,
	VM_CLASS_NAME,
	VM_SYMBOL_LENGTH,
	VM_SYMBOL_BODY,
	VM_LIST_LENGTH,
	VM_LIST_THREADS,
	VM_THREAD_OF_SYSTEM,
	VM_SYSTEM_ID,
	VM_THREAD_MONITOR,
	VM_THREAD_ANCHOR,
	VM_ANCHOR_SP,
	VM_ANCHOR_PC,
	VM_ANCHOR_FP,
	/* The sizes of types. */
	VM_BLOCK_SIZE,
	VM_POOL_SIZE,
	VM_FIELD_COUNT
};

enum blob_kind { BLOB_NONE, BLOB_INTERPRETER, BLOB_METHOD, BLOB_STUB };

struct blob {
	enum blob_kind kind;
	uint32_t frame_bytes; /* with the return address; 0 if it has no fixed size */
	uint32_t location; /* of a compiled method */
};

/* Zeroed, it has been told nothing. */
struct hotspot_vm {
	uint64_t at[VM_FIELD_COUNT];
	struct keys methods; /* by a hash of their names' addresses */
	VECTOR(uint32_t) locations;
};

/* Returns whether the table has every field. */
bool hotspot_read_fields(struct hotspot_vm *vm, struct remote *remote);
/* The generated code that holds an address. */
struct blob hotspot_blob(struct hotspot_vm *vm, struct remote *remote, uint64_t pc);
/* NO_NAME if that is no method. */
uint32_t hotspot_method(struct hotspot_vm *vm, struct remote *remote, uint64_t method);
void hotspot_free(struct hotspot_vm *vm);

#endif
