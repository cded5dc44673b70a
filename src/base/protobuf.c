#include "base/protobuf.h"

#include <string.h>

enum { TYPE_NUMBER = 0, TYPE_BYTES = 2, TYPE_BITS = 3, MORE = 0x80 };

void protobuf_item(struct bytes *list, uint64_t number)
{
	for (; number >= MORE; number >>= 7)
		*APPEND(*list) = (uint8_t)(number | MORE);
	*APPEND(*list) = (uint8_t)number;
}

void protobuf_number(struct bytes *message, unsigned field, uint64_t number)
{
	protobuf_item(message, field << TYPE_BITS | TYPE_NUMBER);
	protobuf_item(message, number);
}

void protobuf_text(struct bytes *message, unsigned field, struct span text)
{
	protobuf_item(message, field << TYPE_BITS | TYPE_BYTES);
	protobuf_item(message, text.length);
	RESERVE(*message, message->count + text.length);
	if (text.length)
		memcpy(message->at + message->count, text.at, text.length);
	message->count += text.length;
}

void protobuf_message(struct bytes *message, unsigned field, struct bytes *inner)
{
	protobuf_text(message, field, (struct span){ (const char *)inner->at, inner->count });
	free(inner->at);
	*inner = (struct bytes){ 0 };
}
