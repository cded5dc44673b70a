#include "collect/connection.h"

#include <arpa/inet.h>
#include <stdio.h>

void endpoint_print(struct endpoint end, struct connection *connection)
{
	bool is_mapped =
		     end.is_v6 && !end.words[0] && !end.words[1] && end.words[2] == htonl(0xffff),
	     is_v6 = end.is_v6 && !is_mapped;
	char text[INET6_ADDRSTRLEN] = "";

	inet_ntop(is_v6 ? AF_INET6 : AF_INET, is_mapped ? end.words + 3 : end.words, text,
		  sizeof(text));
	snprintf(connection->address, sizeof(connection->address), is_v6 ? "[%s]:%u" : "%s:%u",
		 text, end.port);
}
