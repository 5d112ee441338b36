/* Numbers as people read them. */
#pragma once

#include "store/util/timestamp.h"

struct short_text number_plain(int64_t number);               /* 1234567 */
struct short_text number_grouped(int64_t number);             /* 1,234,567 */
struct short_text number_short(int64_t number);               /* 950, 12.3K, 1.9M */
struct short_text number_bytes(int64_t bytes);                /* 950 B, 12.3 KB */
struct short_text number_dollars(double dollars);             /* $1,204.10, $0.42, <$0.01 */
struct short_text number_of(int64_t count, const char *noun); /* 1 turn, 1,200 turns */
