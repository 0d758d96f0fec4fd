//===- json.c - Read JSON into a tree -------------------------------------===//
//
// This takes all of RFC 8259, so that a manifest may gain fields of any shape.
//
//===----------------------------------------------------------------------===//

#include "json.h"
#include <stdlib.h>
#include <string.h>

enum { MAX_JSON_DEPTH = 64, END_OF_TEXT = -1 };

typedef struct scanner {
  const char *begin, *at, *end;
} scanner;

static int peek(const scanner *in) {
  return in->at == in->end ? END_OF_TEXT : (unsigned char)*in->at;
}

static bool consume(scanner *in, const char *word) {
  size_t length = strlen(word);
  if ((size_t)(in->end - in->at) < length || memcmp(in->at, word, length) != 0)
    return false;
  in->at += length;
  return true;
}

/// Passes one character if it is in \p set, and gives its place there, or -1.
static int consume_one(scanner *in, const char *set) {
  const char *found = peek(in) > 0 ? strchr(set, peek(in)) : NULL;
  if (!found)
    return -1;
  ++in->at;
  return (int)(found - set);
}

static bool consume_run(scanner *in, const char *set) {
  const char *start = in->at;
  while (consume_one(in, set) >= 0)
    ;
  return in->at != start;
}

static void skip_space(scanner *in) { consume_run(in, " \t\r\n"); }

static bool consume_token(scanner *in, const char *token) {
  skip_space(in);
  return consume(in, token);
}

static gpufix_status expected(const scanner *in, const char *what) {
  return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                     "the manifest is %s: expected %s at byte %td",
                     in->at == in->end ? "cut short" : "not JSON", what,
                     in->at - in->begin);
}

static bool scan_code_unit(scanner *in, uint32_t *unit) {
  *unit = 0;
  for (int i = 0; i != 4; ++i) {
    int digit = consume_one(in, "0123456789abcdefABCDEF");
    if (digit < 0)
      return false;
    *unit = (*unit * 16) + (digit < 16 ? digit : digit - 6);
  }
  return true;
}

static char *append_utf8(char *out, uint32_t code) {
  static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
  int rest = (code == 0 || code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (char)(leads[rest] | code >> (6 * rest));
  while (rest--)
    *out++ = (char)(0x80 | (code >> (6 * rest) & 0x3f));
  return out;
}

/// Reads what follows a backslash.
static bool scan_escape(scanner *in, uint32_t *code) {
  int simple = consume_one(in, "\"\\/bfnrt");
  if (simple >= 0) {
    *code = (unsigned char)"\"\\/\b\f\n\r\t"[simple];
    return true;
  }
  if (!consume(in, "u") || !scan_code_unit(in, code))
    return false;
  scanner ahead = *in;
  uint32_t low = 0;
  if ((*code & ~0x3ffU) == 0xd800 && consume(&ahead, "\\u") &&
      scan_code_unit(&ahead, &low) && (low & ~0x3ffU) == 0xdc00) {
    *code = 0x10000 + ((*code & 0x3ff) << 10) + (low & 0x3ff);
    *in = ahead;
  }
  return true;
}

static gpufix_status scan_string(scanner *in, char **string) {
  if (!consume_token(in, "\""))
    return expected(in, "a string");
  // No escape is shorter than what it stands for.
  size_t length = 0, left = in->end - in->at;
  while (length < left && in->at[length] != '"')
    length += in->at[length] == '\\' ? 2 : 1;
  char *out = *string = calloc(length + 1, 1);
  if (!out)
    return gpufix_out_of_memory();
  while (!consume(in, "\"")) {
    uint32_t code = 0;
    if (peek(in) < ' ')
      return expected(in, "the end of the string");
    if (!consume(in, "\\"))
      *out++ = *in->at++;
    else if (scan_escape(in, &code))
      out = append_utf8(out, code);
    else
      return expected(in, "an escape");
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status scan_number(scanner *in, json_value *value) {
  static const char digits[] = "0123456789";
  const char *start = in->at;
  bool is_negative = consume(in, "-");
  if (!consume(in, "0") && !consume_run(in, digits))
    return expected(in, "a value");
  const char *whole_end = in->at;
  if (consume(in, ".") && !consume_run(in, digits))
    return expected(in, "a digit");
  if (consume_one(in, "eE") >= 0) {
    consume_one(in, "+-");
    if (!consume_run(in, digits))
      return expected(in, "a digit");
  }
  uint64_t number = is_negative || in->at != whole_end ? UINT64_MAX : 0;
  for (; start != whole_end && number <= UINT32_MAX; ++start)
    number = (number * 10) + (*start - '0');
  value->kind = number <= UINT32_MAX ? JSON_COUNT : JSON_OTHER_NUMBER;
  value->number = (uint32_t)number;
  return GPUFIX_SUCCESS;
}

static gpufix_status scan_value(scanner *in, json_value *value, int depth);

/// Reads what follows the bracket that opens \p list.
static gpufix_status scan_list(scanner *in, json_value *list, int depth) {
  bool has_keys = list->kind == JSON_OBJECT;
  const char *closer = has_keys ? "}" : "]";
  if (depth == MAX_JSON_DEPTH)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the manifest is nested more than %d deep at byte %td",
                       MAX_JSON_DEPTH, in->at - in->begin);
  for (json_value **link = &list->first; !consume_token(in, closer);
       link = &(*link)->next) {
    if (list->number++ && !consume(in, ","))
      return expected(in, has_keys ? "',' or '}'" : "',' or ']'");
    *link = calloc(1, sizeof **link);
    if (!*link)
      return gpufix_out_of_memory();
    if (has_keys) {
      CHECK(scan_string(in, &(*link)->key));
      if (!consume_token(in, ":"))
        return expected(in, "':'");
    }
    CHECK(scan_value(in, *link, depth + 1));
  }
  return GPUFIX_SUCCESS;
}

static gpufix_status scan_value(scanner *in, json_value *value, int depth) {
  skip_space(in);
  int bracket = consume_one(in, "[{");
  if (bracket >= 0) {
    value->kind = bracket ? JSON_OBJECT : JSON_ARRAY;
    return scan_list(in, value, depth);
  }
  if (peek(in) == '"') {
    value->kind = JSON_STRING;
    return scan_string(in, &value->string);
  }
  value->number = consume(in, "true");
  if (value->number || consume(in, "false")) {
    value->kind = JSON_BOOLEAN;
    return GPUFIX_SUCCESS;
  }
  return consume(in, "null") ? GPUFIX_SUCCESS : scan_number(in, value);
}

gpufix_status gpufix_read_json(json_value **root, const char *text,
                               size_t bytes) {
  scanner in = {text, text, text + bytes};
  *root = calloc(1, sizeof **root);
  if (!*root)
    return gpufix_out_of_memory();
  // Some editors start a file with a byte order mark.
  if (consume(&in, "\xff\xfe") || consume(&in, "\xfe\xff"))
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the manifest is in UTF-16; give it in UTF-8");
  consume(&in, "\xef\xbb\xbf");
  CHECK(scan_value(&in, *root, 0));
  skip_space(&in);
  return in.at == in.end ? GPUFIX_SUCCESS : expected(&in, "the end");
}

void gpufix_free_json(json_value *value) {
  while (value) {
    json_value *next = value->next;
    gpufix_free_json(value->first);
    free(value->key);
    free(value->string);
    free(value);
    value = next;
  }
}

const json_value *gpufix_json_member(const json_value *object,
                                     const char *key) {
  const json_value *member = object->kind == JSON_OBJECT ? object->first : NULL;
  while (member && strcmp(member->key, key) != 0)
    member = member->next;
  return member;
}
