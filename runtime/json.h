//===- json.h - Read JSON into a tree -------------------------------------===//

#ifndef GPUFIX_RUNTIME_JSON_H
#define GPUFIX_RUNTIME_JSON_H

#include "status.h"
#include <stdbool.h>

// NOLINTNEXTLINE(performance-enum-size)
typedef enum json_kind {
  JSON_NULL,
  JSON_BOOLEAN,
  /// A whole number that 32 unsigned bits hold.
  JSON_COUNT,
  JSON_OTHER_NUMBER,
  JSON_STRING,
  JSON_ARRAY,
  JSON_OBJECT,
} json_kind;

typedef struct json_value {
  json_kind kind;
  /// The value of a boolean or a count, or the length of an array or object.
  uint32_t number;
  /// In UTF-8, with U+0000 as C0 80. Only an object's members have a key.
  char *key, *string;
  struct json_value *first, *next;
} json_value;

/// Reads a manifest's text. \p root is to be freed even after a failure.
gpufix_status gpufix_read_json(json_value **root, const char *text,
                               size_t bytes);
void gpufix_free_json(json_value *value);

/// Null if \p object is no object, or has no such member.
const json_value *gpufix_json_member(const json_value *object, const char *key);

#endif // GPUFIX_RUNTIME_JSON_H
