/* Writes the wire format of Protocol Buffers: each call appends one field to a message. */
#ifndef BASE_PROTOBUF_H
#define BASE_PROTOBUF_H

#include "base/base64.h"
#include "base/span.h"

void protobuf_number(struct bytes *message, unsigned field, uint64_t number);
void protobuf_text(struct bytes *message, unsigned field, struct span text);
/* It frees the inner one, and leaves it empty. */
void protobuf_message(struct bytes *message, unsigned field, struct bytes *inner);
/* One item of a packed list, which is then appended like a message. */
void protobuf_item(struct bytes *list, uint64_t number);

#endif
