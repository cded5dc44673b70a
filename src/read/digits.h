/*
 * Finding and reading the counts of a line many bytes at a time, with no branch on their text. The
 * 16 bytes before a text and the 64 after it must be readable, as they are in a chunk.
 */
#ifndef READ_DIGITS_H
#define READ_DIGITS_H

#include "read/number.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Any number of that many digits is a double. */
enum { WINDOW = 64, MOST_DIGITS = 15 };

/* 16 bytes, of which that many at the end have all bits set. */
static inline const char *last_bytes_mask(size_t length)
{
	static const uint64_t ramp[4] = { 0, 0, UINT64_MAX, UINT64_MAX };

	return (const char *)ramp + length;
}

#ifdef __SSE2__

static inline __m128i bytes_at(const char *text)
{
	return _mm_loadu_si128((const void *)text);
}

/* A bit for each byte of the window that is the separator, a blank, a control or not ASCII. */
static inline uint64_t find_stops(const char *text, char separator)
{
	uint64_t plain = 0;

#pragma GCC unroll 4
	for (int i = 0; i < WINDOW; i += 16)
		plain |= (uint64_t)_mm_movemask_epi8(_mm_andnot_si128(
				 _mm_cmpeq_epi8(bytes_at(text + i), _mm_set1_epi8(separator)),
				 _mm_cmpgt_epi8(bytes_at(text + i), _mm_set1_epi8(' '))))
			 << i;
	return ~plain;
}

/* How many bytes come before the separator; 16 if that is more. */
static inline size_t short_cell(const char *text, char separator)
{
	return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(
					       bytes_at(text), _mm_set1_epi8(separator))) |
				       1 << 16);
}

static inline uint64_t same_of_32(const char *a, const char *b)
{
	return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes_at(a), bytes_at(b))) |
	       (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes_at(a + 16), bytes_at(b + 16)))
		       << 16;
}

/* Of fewer than WINDOW. */
static inline bool same_bytes(const char *a, const char *b, size_t length)
{
	uint64_t same = same_of_32(a, b) | (length > 32 ? same_of_32(a + 32, b + 32) << 32 : 0);

	return (size_t)__builtin_ctzll(~same | 1ULL << 63) >= length;
}

static inline __m128i digits_of(struct span text)
{
	return _mm_and_si128(_mm_xor_si128(bytes_at(span_end(text) - 16), _mm_set1_epi8('0')),
			     bytes_at(last_bytes_mask(text.length)));
}

static inline __m128i groups_of_four(__m128i digits)
{
	return _mm_madd_epi16(_mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(2561)), 8),
			      _mm_set1_epi32(1 << 16 | 100));
}

/* Of up to MOST_DIGITS bytes each. Returns false unless all are digits. */
static inline bool two_counts(struct span first, struct span second, double counts[2])
{
	__m128i a = digits_of(first), b = digits_of(second);
	__m128i eights = _mm_madd_epi16(_mm_packs_epi32(groups_of_four(a), groups_of_four(b)),
					_mm_set1_epi32(1 << 16 | 10000));
	__m128d high = _mm_cvtepi32_pd(_mm_shuffle_epi32(eights, _MM_SHUFFLE(0, 0, 2, 0))),
		low = _mm_cvtepi32_pd(_mm_shuffle_epi32(eights, _MM_SHUFFLE(0, 0, 3, 1)));

	_mm_storeu_pd(counts, _mm_add_pd(_mm_mul_pd(high, _mm_set1_pd(1e8)), low));
	return !_mm_movemask_epi8(_mm_adds_epu8(_mm_max_epu8(a, b), _mm_set1_epi8(0x76)));
}

#else

static inline uint64_t find_stops(const char *text, char separator)
{
	uint64_t stops = 0;

	for (int i = 0; i < WINDOW; i += 8) {
		uint64_t word = word_at(text + i), low = word & EACH_BYTE(0x7f);
		uint64_t plain = ((low ^ EACH_BYTE(separator)) + EACH_BYTE(0x7f)) &
				 (low + EACH_BYTE(0x80 - '!')) & ~word;

		stops |= (~plain & EACH_BYTE(0x80)) * 0x0002040810204081ULL >> 56 << i;
	}
	return stops;
}

static inline size_t short_cell(const char *text, char separator)
{
	return span_cut(&(struct span){ text, 16 }, separator).length;
}

static inline bool same_bytes(const char *a, const char *b, size_t length)
{
	return span_equal((struct span){ a, length }, (struct span){ b, length });
}

static inline bool one_count(struct span text, double *count)
{
	const char *start = span_end(text) - 16, *mask = last_bytes_mask(text.length);
	uint64_t high = (word_at(start) ^ EACH_BYTE('0')) & word_at(mask),
		 low = (word_at(start + 8) ^ EACH_BYTE('0')) & word_at(mask + 8);

	*count = (double)(int64_t)(digits_value(high) * 100000000 + digits_value(low));
	return !(non_digits(high) | non_digits(low));
}

static inline bool two_counts(struct span first, struct span second, double counts[2])
{
	return one_count(first, &counts[0]) && one_count(second, &counts[1]);
}

#endif
#endif
