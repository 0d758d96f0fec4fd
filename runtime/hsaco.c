//===- hsaco.c - A kernel's parameters, from an AMD code object -----------===//
//
// HIP has no call that tells them. They are in an ELF note, as MessagePack:
//
//   {"amdhsa.kernels": [{".name": "k", ".args": [{".size": 8, ...}]}]}
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include <elf.h>
#include <string.h>

enum { NOTE_AMDGPU_METADATA = 32 };

/// It is empty after anything that cannot be read.
typedef struct packed {
  const uint8_t *at, *end;
} packed;

typedef struct packed_item {
  /// An integer's value, a string's length, or how many items an array or a map
  /// holds.
  uint64_t number;
  const uint8_t *string;
  bool is_list;
} packed_item;

static const uint8_t *pass_bytes(packed *in, uint64_t bytes) {
  const uint8_t *start = bytes <= (size_t)(in->end - in->at) ? in->at : NULL;
  in->at = start ? start + bytes : in->end;
  return start;
}

static uint64_t unpack_number(packed *in, int bytes) {
  const uint8_t *start = pass_bytes(in, bytes);
  uint64_t number = 0;
  for (int i = 0; start && i != bytes; ++i)
    number = number << 8 | start[i];
  return number;
}

/// Passes an item, but not the items that it holds.
static packed_item unpack(packed *in) {
  uint8_t tag = unpack_number(in, 1);
  packed_item item = {.number = tag};
  if (tag >= 0x80 && tag <= 0x9f) {
    item = (packed_item){(tag & 15U) << (tag < 0x90), NULL, true};
  } else if (tag >= 0xdc && tag <= 0xdf) {
    item = (packed_item){unpack_number(in, 2 << (tag & 1)) << (tag >= 0xde),
                         NULL, true};
  } else if ((tag >= 0xa0 && tag <= 0xbf) || (tag >= 0xd9 && tag <= 0xdb)) {
    item.number = tag < 0xd9 ? tag & 31U : unpack_number(in, 1 << (tag - 0xd9));
    item.string = pass_bytes(in, item.number);
  } else if (tag >= 0xcc && tag <= 0xd3) {
    item.number = unpack_number(in, 1 << (tag & 3));
  } else if (tag >= 0xc4 && tag < 0xe0) {
    // The metadata has no floats, blobs or extensions.
    in->at = in->end;
  }
  return item;
}

static void pass_whole(packed *in) {
  for (uint64_t left = 1; left && in->at != in->end; --left) {
    packed_item item = unpack(in);
    left += item.is_list ? item.number : 0;
  }
}

static bool string_starts(packed_item item, const char *prefix) {
  return item.string && item.number >= strlen(prefix) &&
         memcmp(item.string, prefix, strlen(prefix)) == 0;
}

static bool string_is(packed_item item, const char *text) {
  return item.number == strlen(text) && string_starts(item, text);
}

/// Unpacks the value of \p key in the map at \p in, and stops after it. Gives
/// zeros if there is none.
static packed_item unpack_member(packed *in, const char *key) {
  for (uint64_t left = unpack(in).number / 2; left && in->at != in->end;
       --left, pass_whole(in))
    if (string_is(unpack(in), key))
      return unpack(in);
  return (packed_item){0};
}

static packed_item peek_member(packed map, const char *key) {
  return unpack_member(&map, key);
}

/// The driver has loaded \p elf, so its headers are sound.
static packed find_metadata(const uint8_t *elf) {
  Elf64_Ehdr header;
  memcpy(&header, elf, sizeof header);
  for (size_t i = 0; i != header.e_phnum; ++i) {
    Elf64_Phdr part;
    memcpy(&part, elf + header.e_phoff + (i * sizeof part), sizeof part);
    if (part.p_type != PT_NOTE)
      continue;
    packed notes = {elf + part.p_offset, elf + part.p_offset + part.p_filesz};
    for (const uint8_t *at; (at = pass_bytes(&notes, sizeof(Elf64_Nhdr)));) {
      Elf64_Nhdr note;
      memcpy(&note, at, sizeof note);
      pass_bytes(&notes, (note.n_namesz + 3UL) & ~3UL);
      at = pass_bytes(&notes, (note.n_descsz + 3UL) & ~3UL);
      if (at && note.n_type == NOTE_AMDGPU_METADATA)
        return (packed){at, at + note.n_descsz};
    }
  }
  return (packed){elf, elf};
}

bool gpufix_get_hsaco_parameters(parameter_sizes *found,
                                 const loaded_kernel *kernel) {
  if (strncmp(kernel->image, ELFMAG, SELFMAG) != 0)
    return false;
  packed in = find_metadata(kernel->image);
  uint64_t left = unpack_member(&in, "amdhsa.kernels").number;
  for (; left && in.at != in.end; --left, pass_whole(&in))
    if (string_is(peek_member(in, ".name"), kernel->symbol))
      break;
  if (!left || in.at == in.end)
    return false;
  for (left = unpack_member(&in, ".args").number; left && in.at != in.end;
       --left, pass_whole(&in))
    if (!string_starts(peek_member(in, ".value_kind"), "hidden_"))
      gpufix_add_parameter(found, peek_member(in, ".size").number);
  return !left;
}
